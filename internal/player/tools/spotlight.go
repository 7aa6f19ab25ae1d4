package tools

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// ShowEveryone labels each button that invites everyone to look.
const ShowEveryone = "Show everyone"

// Spotlight invites everyone to look at a thing or, if that is 0, at whatever a ray meets. The room refuses all but hosts and the presenter.
func (k *Kit) Spotlight(v *view.View, thing view.ThingID, ray raycast.Ray) {
	hit, _ := cast(k.stage, k.items, v, ray)
	if thing != 0 {
		hit.Thing = thing
	}
	k.spotlight(hit.Thing, hit.Position)
}

func (k *Kit) spotlight(thing view.ThingID, at mgl32.Vec3) {
	if k.send != nil {
		k.send(&pb.Input{Action: &pb.Input_Spotlight{Spotlight: &pb.Spotlight{Thing: uint32(thing), Position: scene.Millis(at)}}})
	}
}

// show is on an item's card, for those who may invite.
func (a actions) show() []panel.Button {
	if !a.room.MayInvite() {
		return nil
	}
	return []panel.Button{button(ShowEveryone, func() {
		a.Close()
		a.spotlight(a.item.ID, a.aim.Position)
	})}
}
