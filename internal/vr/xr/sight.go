package xr

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/vr/xr/openxr"
	"github.com/tandem-vr/tandem/internal/vr/xr/stereo"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// sight is what the app has said to draw. Times are on any steady clock.
type sight struct {
	stage  *view.Stage
	reader *wire.Reader
	view   view.View

	// The overlay came at a time, and glides for a span from where its origin and its quads were then.
	overlay  *pb.Overlay
	at, span time.Duration
	origin   view.Pose
	quads    map[uint32]view.Pose

	// The sheet gathers patches while no frames are drawn.
	sheet *image.RGBA
	dirty image.Rectangle
}

func (s *sight) enter(stage *view.Stage) {
	s.stage, s.reader, s.overlay = stage, wire.NewReader(stage), nil
}

func (s *sight) read(in *pb.Sight, now time.Duration) error {
	for _, p := range in.GetPatches() {
		if err := s.patch(p); err != nil {
			return err
		}
	}
	if in.GetView() != nil {
		if s.reader == nil {
			return errors.New("a view came before its stage")
		}
		if err := s.reader.Read(in.GetView(), now); err != nil {
			return err
		}
	}
	origin, quads := wire.DecodePose(in.GetOverlay().GetOrigin()), map[uint32]view.Pose{}
	if s.overlay != nil && !in.GetOverlay().GetCut() {
		origin = s.originAt(now)
		for _, q := range s.overlay.GetQuads() {
			if q.GetId() != 0 {
				quads[q.GetId()] = s.quadAt(q, now)
			}
		}
	}
	s.overlay, s.at, s.span, s.origin, s.quads = in.GetOverlay(), now, time.Duration(in.GetView().GetSpanUs())*time.Microsecond, origin, quads
	return nil
}

func (s *sight) patch(p *pb.Patch) error {
	whole := image.Rect(0, 0, stereo.SheetSize, stereo.SheetSize)
	part := image.Rect(0, 0, int(p.GetImage().GetWidth()), int(p.GetImage().GetHeight())).Add(image.Pt(int(p.GetLeft()), int(p.GetTop())))
	if !part.In(whole) {
		return fmt.Errorf("a patch at %v is off the sheet", part)
	}
	pixels, err := wire.DecodeImage(p.GetImage())
	if err != nil {
		return err
	}
	if s.sheet == nil {
		s.sheet = image.NewRGBA(whole)
	}
	draw.Draw(s.sheet, part, &image.RGBA{Pix: pixels, Stride: 4 * part.Dx(), Rect: part}, part.Min, draw.Src)
	s.dirty = s.dirty.Union(part)
	return nil
}

func (s *sight) glide(from view.Pose, to *pb.Pose, now time.Duration) view.Pose {
	if now-s.at >= s.span {
		return wire.DecodePose(to)
	}
	return from.Blend(wire.DecodePose(to), float32(now-s.at)/float32(s.span))
}

func (s *sight) originAt(now time.Duration) view.Pose {
	return s.glide(s.origin, s.overlay.GetOrigin(), now)
}

func (s *sight) quadAt(q *pb.Quad, now time.Duration) view.Pose {
	if from, ok := s.quads[q.GetId()]; ok {
		return s.glide(from, q.GetPose(), now)
	}
	return wire.DecodePose(q.GetPose())
}

// compose fills a scene, given the eyes and controls in tracking space.
func (s *sight) compose(scene *stereo.Scene, eyes [2]openxr.Eye, controls *pb.Controls, now time.Duration) {
	*scene = stereo.Scene{Instances: scene.Instances[:0], Quads: scene.Quads[:0]}
	if !s.dirty.Empty() {
		scene.Patch = image.NewRGBA(s.dirty)
		draw.Draw(scene.Patch, s.dirty, s.sheet, s.dirty.Min, draw.Src)
		s.dirty = image.Rectangle{}
	}
	// Until the first sight of a stage, the player's place on it is unknown.
	if s.stage == nil || s.overlay == nil {
		return
	}
	origin := s.originAt(now)
	anchors := map[pb.Anchor]view.Pose{
		pb.Anchor_ANCHOR_UNSPECIFIED:    wire.DecodePose(nil),
		pb.Anchor_ANCHOR_TRACKING_SPACE: origin,
		pb.Anchor_ANCHOR_HEAD:           pilot.Within(origin, eyes[0].Blend(eyes[1].Pose, 0.5)),
	}
	left, right := controls.GetLeft(), controls.GetRight()
	for anchor, pose := range map[pb.Anchor]*pb.Pose{
		pb.Anchor_ANCHOR_LEFT_GRIP: cmp.Or(left.GetGrip(), left.GetAim()), pb.Anchor_ANCHOR_LEFT_AIM: cmp.Or(left.GetAim(), left.GetGrip()),
		pb.Anchor_ANCHOR_RIGHT_GRIP: cmp.Or(right.GetGrip(), right.GetAim()), pb.Anchor_ANCHOR_RIGHT_AIM: cmp.Or(right.GetAim(), right.GetGrip()),
	} {
		if pose != nil {
			anchors[anchor] = pilot.Within(origin, wire.DecodePose(pose))
		}
	}
	for i := range eyes {
		eyes[i].Pose = pilot.Within(origin, eyes[i].Pose)
	}
	// Clouds and ripples start again each day, before their clock loses precision.
	scene.Stage, scene.Eyes, scene.Vignette, scene.Seconds = s.stage, eyes, s.overlay.GetVignette(), float32((now % (24 * time.Hour)).Seconds())

	s.reader.View(&s.view, now)
	scene.Instances = append(scene.Instances, s.view.Instances...)
	for _, p := range s.overlay.GetProps() {
		if anchor, ok := anchors[p.GetAnchor()]; ok && int(p.GetMesh()) < len(s.stage.Meshes) {
			c, scale := p.GetColour(), p.GetScale()
			scene.Instances = append(scene.Instances, view.Instance{
				Pose: pilot.Within(anchor, wire.DecodePose(p.GetPose())), Scale: mgl32.Vec3{scale.GetX(), scale.GetY(), scale.GetZ()},
				Colour: color.NRGBA{uint8(c >> 24), uint8(c >> 16), uint8(c >> 8), uint8(c)}, Mesh: view.MeshID(p.GetMesh()), Finish: view.Glowing,
			})
		}
	}
	for _, q := range s.overlay.GetQuads() {
		if anchor, ok := anchors[q.GetAnchor()]; ok {
			scene.Quads = append(scene.Quads, stereo.Quad{
				Pose: pilot.Within(anchor, s.quadAt(q, now)), Size: mgl32.Vec2{q.GetWidth(), q.GetHeight()}, OnTop: q.GetOnTop(),
				Part: image.Rect(int(q.GetLeft()), int(q.GetTop()), int(q.GetRight()), int(q.GetBottom())),
			})
		}
	}
}
