package headset

import (
	"image"
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/vr/sight"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

const (
	sightPeriod = time.Second / 60
	// Tracking space that moves faster than cutSpeed metres or cutSpin radians a second has
	// teleported or snap-turned. The headset then jumps, since a glide would make a player sick.
	cutSpeed, cutSpin = 25, 9
	// The vignette is at its strongest from vignetteSpeed metres a second, and takes about vignetteTime seconds to change.
	strongestVignette, vignetteSpeed, vignetteTime = 0.8, 2, 0.15
)

// composer makes the view and its overlay.
type composer struct {
	*Presenter
	labels     labels
	invitation invitation
	view       view.View

	// These are as of the last sight that was sent.
	at       time.Time
	origin   view.Pose
	vignette float32
	// gaze trails the head, in tracking space, so that the notice is not fixed to the face.
	gaze view.Pose
}

func (s *composer) sight(visit *visit, now time.Time) sight.Moment {
	v := &s.view
	visit.room.View(v)
	me := view.Player{ID: visit.room.Me()}
	if found := v.Player(me.ID); found != nil {
		me = *found
		visit.pilot.Follow(found)
	}
	state := visit.pilot.State()
	stage := visit.room.Stage()
	scene.AddAvatars(v, stage, scene.AvatarOptions{Me: me.ID, FirstPerson: true})
	s.mu.Lock()
	panel, cards, choices, hideGhosts := s.panel, s.cards, s.choices, s.hideGhosts
	tooling := s.useTools(visit, v, &me, &state, now)
	main := toolHand{side: 1 - choices.offHand(), reach: visit.tools.Reach(v), armed: visit.tools.Armed(), aimed: visit.aimed, menu: buttonNames(s.layout)[choices.offHand()][0]}
	s.mu.Unlock()

	elapsed := float32(min(max(now.Sub(s.at), time.Millisecond), 2*sightPeriod).Seconds())
	s.at = now
	overlay := s.move(view.Pose{Position: me.Position.Add(state.Space.Position), Rotation: state.Space.Rotation}, elapsed)
	if choices.Vignette {
		overlay.Vignette = s.vignette
	}
	eye := me.Position.Add(state.Rig.Head.Position)
	if state.Headset {
		overlay.Props = pointers(v, &me, &state, panel.rays, main, eye)
		if !hideGhosts {
			overlay.Props = append(overlay.Props, ghosts(stage, &me, &state)...)
		}
	}
	overlay.Props = append(overlay.Props, asProps(pb.Anchor_ANCHOR_UNSPECIFIED, s.beacons.Load().Shapes(now, v))...)
	tooling = append(tooling, s.spotlight(visit, now, view.Pose{Position: eye, Rotation: state.Rig.Head.Rotation})...)
	overlay.Props = append(overlay.Props, asProps(pb.Anchor_ANCHOR_UNSPECIFIED, tooling)...)
	overlay.Quads = s.labels.quads(v.Labels, eye, s.display.Paint)
	if !cards.wrist.Empty() && !panel.open && state.Hands[choices.offHand()].Held == 0 {
		overlay.Quads = append(overlay.Quads, quad(aims[choices.offHand()], wristPose, cards.wrist, wristScale))
	}
	overlay.Quads = append(overlay.Quads, panel.quads()...)
	if s.gaze = s.gaze.Blend(panel.head, min(3*elapsed, 1)); !cards.notice.Empty() {
		pose := belowSight(s.gaze)
		if panel.open {
			pose = panel.poseAt(middle(panelArea).Sub(image.Pt(0, (panelArea.Dy()+cards.notice.Dy())/2)))
		}
		notice := quad(pb.Anchor_ANCHOR_TRACKING_SPACE, pose, cards.notice, panelScale)
		notice.Id = math.MaxUint32
		overlay.Quads = append(overlay.Quads, notice)
	}
	feeds, _ := visit.room.(video.Source)
	return sight.Moment{Stage: stage, View: v, Eye: eye, Overlay: overlay, Files: visit.gallery, Video: feeds}
}

// move starts an overlay with where tracking space now lies, and fits the vignette to its speed.
func (s *composer) move(origin view.Pose, elapsed float32) *pb.Overlay {
	speed := origin.Position.Sub(s.origin.Position).Len() / elapsed
	spin := 2 * min(origin.Rotation.Sub(s.origin.Rotation).Len(), origin.Rotation.Add(s.origin.Rotation).Len()) / elapsed
	cut := speed > cutSpeed || spin > cutSpin
	if !cut {
		s.vignette += (strongestVignette*min(speed/vignetteSpeed, 1) - s.vignette) * min(elapsed/vignetteTime, 1)
	}
	if s.vignette < 0.01 {
		s.vignette = 0
	}
	s.origin = origin
	return &pb.Overlay{Origin: wire.EncodePose(origin), Cut: cut}
}

// The notice floats noticeDistance metres off, and noticeDrop radians below the line of sight.
const noticeDistance, noticeDrop = 1.3, 0.42

// belowSight keeps the notice out of the middle of the view, also for someone who looks down at a table.
func belowSight(head view.Pose) view.Pose {
	pitch := float32(math.Asin(float64(mgl32.Clamp(head.Rotation.Rotate(forward).Y(), -1, 1))))
	turn := mgl32.QuatRotate(pilot.Yaw(head.Rotation), up).Mul(mgl32.QuatRotate(pitch-noticeDrop, across))
	return view.Pose{Position: head.Position.Add(turn.Rotate(forward).Mul(noticeDistance)), Rotation: turn}
}

// The wrist's card leans back above the controller, where a glance finds it.
const wristScale = 0.0003

var wristPose = view.Pose{Position: mgl32.Vec3{0, 0.13, 0.02}, Rotation: mgl32.QuatRotate(-0.7, across)}
