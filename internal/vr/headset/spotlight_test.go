package headset

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/player/tools"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func TestAnInvitationShowsAnArrowAndNeverTurnsTheView(t *testing.T) {
	t.Parallel()
	invite := host(t, "tag")
	w, bo := wear(t, join(t, invite, "ana"), ""), join(t, invite, "bo")
	s := connect(t, w, &pb.Subscribe{Views: true})
	s.togglePanel()
	s.press(w, toolsTab)
	s.press(w, tools.ShowEveryone)
	await.Until(t, "bo is invited", func() bool { return bo.had(view.Spotlit) })

	origin := wire.DecodePose(s.await("a sight", func(m *pb.ToBridge) bool { return m.Sight != nil }).Sight.Overlay.Origin)
	left := origin.Position.Add(origin.Rotation.Rotate(mgl32.Vec3{-50, 1.6, 0}))
	if err := bo.Send(&pb.Input{Action: &pb.Input_Spotlight{Spotlight: &pb.Spotlight{Position: scene.Millis(left)}}}); err != nil {
		t.Fatal(err)
	}
	// Only the arrow is made of boxes that lie in the world.
	arrow := func(p *pb.Prop) bool {
		return p.Anchor == pb.Anchor_ANCHOR_UNSPECIFIED && p.Mesh == uint32(view.MeshBox)
	}
	shown := s.await("the arrow", func(m *pb.ToBridge) bool { return slices.ContainsFunc(m.GetSight().GetOverlay().GetProps(), arrow) }).Sight.Overlay
	shaft := wire.DecodePose(shown.Props[slices.IndexFunc(shown.Props, arrow)].Pose).Position
	if seen := origin.Rotation.Conjugate().Rotate(shaft.Sub(origin.Position)); seen.X() > -0.1 || seen.Z() > -1 || wire.DecodePose(shown.Origin).Rotation != origin.Rotation {
		t.Errorf("the arrow is at %v, and tracking space went from %v to %v", seen, origin, shown.Origin)
	}
	s.set(func(c *pb.Controls) {
		c.Head = wire.EncodePose(view.Pose{Position: up.Mul(1.6), Rotation: mgl32.QuatRotate(1.57, up)})
	})
	s.await("a ring takes the arrow's place", func(m *pb.ToBridge) bool {
		props := m.GetSight().GetOverlay().GetProps()
		return !slices.ContainsFunc(props, arrow) && slices.ContainsFunc(props, func(p *pb.Prop) bool { return p.Mesh == uint32(view.MeshRing) && p.Scale.X > 2.5 })
	})
}
