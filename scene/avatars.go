package scene

import (
	"github.com/tandem-vr/tandem/scene/internal/avatar"
	"github.com/tandem-vr/tandem/scene/view"
)

// AvatarOptions says whose eyes a view is seen through.
type AvatarOptions struct {
	// Me is the viewer, who gets no name tag.
	Me view.PlayerID
	// FirstPerson hides the viewer's own head and body.
	FirstPerson bool
	// Ghost, unless nil, is the viewer's undelayed rig. Its hands are drawn faintly.
	Ghost *view.Rig
}

// AddAvatars appends the avatars and name tags of a view's players to its instances and labels.
func AddAvatars(v *view.View, o AvatarOptions) {
	for i := range v.Players {
		p := &v.Players[i]
		if p.ID == o.Me && o.FirstPerson {
			avatar.DrawHands(v, p)
		} else {
			avatar.Draw(v, p)
		}
		if p.ID != o.Me {
			v.Labels = append(v.Labels, avatar.Tag(p))
		} else if o.Ghost != nil {
			avatar.DrawGhost(v, p, o.Ghost)
		}
	}
}
