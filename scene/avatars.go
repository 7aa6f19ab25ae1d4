package scene

import (
	"slices"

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
// The stage is that of the view's world, client or recording.
func AddAvatars(v *view.View, stage *view.Stage, o AvatarOptions) {
	viewer, canvas := v.Player(o.Me), avatar.On(v, stage)
	for i := range v.Players {
		p := &v.Players[i]
		if p.ID == o.Me && o.FirstPerson {
			canvas.DrawArms(p)
		} else {
			canvas.Draw(p, viewer)
		}
		if p.ID != o.Me {
			v.Labels = append(v.Labels, avatar.Tag(p))
		} else if o.Ghost != nil {
			canvas.DrawGhost(p, o.Ghost)
		}
	}
}

// WithAvatars returns a stage that ends with the meshes which AddAvatars names. They come last so that a world's own
// have the same numbers in every release, and so that followers and recordings can add them for themselves.
func WithAvatars(stage *view.Stage) *view.Stage {
	s := *stage
	s.Meshes = avatar.AppendMeshes(slices.Clip(s.Meshes))
	return &s
}

// WithoutAvatars undoes WithAvatars, which saves about 1 MB.
func WithoutAvatars(stage *view.Stage) *view.Stage {
	s := *stage
	s.Meshes = s.Meshes[:len(s.Meshes)-avatar.MeshCount]
	return &s
}
