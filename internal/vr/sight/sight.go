// Package sight puts together what a headset draws, for OpenXR and the page alike.
// It takes the sights that come over the bridge, or moments made on the same machine.
package sight

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/feeds"
	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

var wholeSheet = image.Rect(0, 0, drawlist.SheetSize, drawlist.SheetSize)

// maxDirty is how many changed parts of the sheet are kept apart.
const maxDirty = 64

// Moment is a sight that has not been encoded.
type Moment struct {
	Stage *view.Stage
	// View has avatars among its instances.
	View *view.View
	// Eye is where in the world the player's head is.
	Eye     mgl32.Vec3
	Overlay *pb.Overlay
	// Files has the files that the view names.
	Files asset.Source
	// Video, unless nil, has its shared screens and cameras.
	Video video.Source
}

// Scene is one frame's content, all of it placed in the world.
type Scene struct {
	// Without a stage the picture is dark.
	Stage *view.Stage
	// Origin is where tracking space lies.
	Origin    view.Pose
	Instances []view.Instance
	Quads     []drawlist.Quad
	// Held says what is fixed to a controller, for whoever draws with a newer pose than the scene was composed for.
	Held []Held
	// Patches have changed on the sheet. Their rows have no gaps.
	Patches           []*image.RGBA
	Vignette, Seconds float32
}

// Held is a pose relative to a controller: that of the instance with an ID or, if that is 0, of one of the quads.
type Held struct {
	Anchor pb.Anchor
	view.Pose
	ID   uint32
	Quad int
}

// Reader keeps what is to be drawn. Times are on any steady clock.
type Reader struct {
	stage  *view.Stage
	reader *wire.Reader
	view   view.View
	// gallery, unless nil, shows the items of sights. Those of a moment are shown already.
	gallery *gallery.Gallery
	files   *files
	video   *videos
	feeds   *feeds.Viewer

	// The overlay came at a time, and glides for a span from where its origin and its quads were then.
	overlay  *pb.Overlay
	at, span time.Duration
	origin   view.Pose
	quads    map[uint32]view.Pose

	// The sheet gathers patches while no frames are drawn.
	sheet *image.RGBA
	dirty []image.Rectangle
}

// Connect has the items of sights drawn, from files and video that are asked for with send. That is called on other goroutines.
func (s *Reader) Connect(send func(*pb.FromBridge), newDecoder func() feeds.Decoder) {
	s.Disconnect()
	s.files = &files{send: send, under: map[uint32]*transfer{}}
	s.video = &videos{send: send, feeds: map[video.Feed]*arriving{}}
	s.gallery, s.feeds = gallery.New(s.files), feeds.NewViewer(s.video, "", newDecoder)
	s.gallery.SetFeeds(s.feeds)
}

// Disconnect ends the work that Connect began.
func (s *Reader) Disconnect() {
	if s.gallery != nil {
		s.gallery.Close()
	}
	s.gallery, s.files, s.video, s.feeds = nil, nil, nil, nil
}

// Take takes a piece of a file.
func (s *Reader) Take(piece *pb.FilePiece) {
	if s.files != nil {
		s.files.take(piece)
	}
}

// TakeVideo takes a piece of a screen's or a camera's update.
func (s *Reader) TakeVideo(piece *pb.VideoPiece) error {
	if s.files == nil {
		return nil
	}
	s.files.take(nil)
	return s.video.take(piece)
}

// Enter begins a stage.
func (s *Reader) Enter(stage *view.Stage) {
	s.stage, s.reader, s.overlay = stage, wire.NewReader(stage), nil
}

// Show takes a moment in place of a sight. Nothing glides, since a moment is made for each frame.
func (s *Reader) Show(m Moment) {
	s.stage, s.reader, s.view, s.overlay, s.span, s.quads = m.Stage, nil, *m.View, m.Overlay, 0, nil
}

// Read takes the next sight.
func (s *Reader) Read(in *pb.Sight, now time.Duration) error {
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

func (s *Reader) patch(p *pb.Patch) error {
	part := image.Rect(0, 0, int(p.GetImage().GetWidth()), int(p.GetImage().GetHeight())).Add(image.Pt(int(p.GetLeft()), int(p.GetTop())))
	if !part.In(wholeSheet) {
		return fmt.Errorf("a patch at %v is off the sheet", part)
	}
	pixels, err := wire.DecodeImage(p.GetImage())
	if err != nil {
		return err
	}
	s.Paint(&image.RGBA{Pix: pixels, Stride: 4 * part.Dx(), Rect: part})
	return nil
}

// Paint replaces the part of the sheet that is within a picture's bounds.
func (s *Reader) Paint(picture *image.RGBA) {
	if s.sheet == nil {
		s.sheet = image.NewRGBA(wholeSheet)
	}
	part := picture.Rect.Intersect(wholeSheet)
	draw.Draw(s.sheet, part, picture, part.Min, draw.Src)
	if len(s.dirty) == maxDirty {
		s.dirty = []image.Rectangle{wholeSheet}
	}
	if !part.Empty() && !slices.ContainsFunc(s.dirty, part.In) {
		s.dirty = append(s.dirty, part)
	}
}

func (s *Reader) glide(from view.Pose, to *pb.Pose, now time.Duration) view.Pose {
	if now-s.at >= s.span {
		return wire.DecodePose(to)
	}
	return from.Blend(wire.DecodePose(to), float32(now-s.at)/float32(s.span))
}

func (s *Reader) originAt(now time.Duration) view.Pose {
	return s.glide(s.origin, s.overlay.GetOrigin(), now)
}

func (s *Reader) quadAt(q *pb.Quad, now time.Duration) view.Pose {
	if from, ok := s.quads[q.GetId()]; ok {
		return s.glide(from, q.GetPose(), now)
	}
	return wire.DecodePose(q.GetPose())
}

// Compose fills a scene, given the head and the controls in tracking space.
func (s *Reader) Compose(scene *Scene, head view.Pose, controls *pb.Controls, now time.Duration) {
	*scene = Scene{Instances: scene.Instances[:0], Quads: scene.Quads[:0], Held: scene.Held[:0]}
	for _, part := range s.dirty {
		patch := image.NewRGBA(part)
		draw.Draw(patch, part, s.sheet, part.Min, draw.Src)
		scene.Patches = append(scene.Patches, patch)
	}
	s.dirty = nil
	// Until the first sight of a stage, the player's place on it is unknown.
	if s.stage == nil || s.overlay == nil {
		return
	}
	origin := s.originAt(now)
	anchors := map[pb.Anchor]view.Pose{
		pb.Anchor_ANCHOR_UNSPECIFIED:    wire.DecodePose(nil),
		pb.Anchor_ANCHOR_TRACKING_SPACE: origin,
		pb.Anchor_ANCHOR_HEAD:           pilot.Within(origin, head),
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
	// Clouds and ripples start again each day, before their clock loses precision.
	scene.Stage, scene.Origin, scene.Vignette, scene.Seconds = s.stage, origin, s.overlay.GetVignette(), float32((now % (24 * time.Hour)).Seconds())

	if s.reader != nil {
		s.reader.View(&s.view, now)
		if s.gallery != nil {
			s.feeds.Look(time.Time{}.Add(now), feeds.Headset(anchors[pb.Anchor_ANCHOR_HEAD]))
			s.gallery.Show(&s.view, anchors[pb.Anchor_ANCHOR_HEAD].Position)
		}
	}
	scene.Instances = append(scene.Instances, s.view.Instances...)
	for i, p := range s.overlay.GetProps() {
		if anchor, ok := anchors[p.GetAnchor()]; ok && int(p.GetMesh()) < len(s.stage.Meshes) {
			c, scale, id := p.GetColour(), p.GetScale(), math.MaxUint32-uint32(i)
			scene.hold(Held{Anchor: p.GetAnchor(), Pose: wire.DecodePose(p.GetPose()), ID: id})
			scene.Instances = append(scene.Instances, view.Instance{
				ID: id, Pose: pilot.Within(anchor, wire.DecodePose(p.GetPose())), Scale: mgl32.Vec3{scale.GetX(), scale.GetY(), scale.GetZ()},
				Colour: color.NRGBA{uint8(c >> 24), uint8(c >> 16), uint8(c >> 8), uint8(c)}, Mesh: view.MeshID(p.GetMesh()), Finish: view.Glowing,
			})
		}
	}
	for _, q := range s.overlay.GetQuads() {
		if anchor, ok := anchors[q.GetAnchor()]; ok {
			scene.hold(Held{Anchor: q.GetAnchor(), Pose: s.quadAt(q, now), Quad: len(scene.Quads)})
			scene.Quads = append(scene.Quads, drawlist.Quad{
				Pose: pilot.Within(anchor, s.quadAt(q, now)), Size: mgl32.Vec2{q.GetWidth(), q.GetHeight()}, OnTop: q.GetOnTop(),
				Part: image.Rect(int(q.GetLeft()), int(q.GetTop()), int(q.GetRight()), int(q.GetBottom())),
			})
		}
	}
}

func (s *Scene) hold(h Held) {
	if h.Anchor >= pb.Anchor_ANCHOR_LEFT_GRIP {
		s.Held = append(s.Held, h)
	}
}
