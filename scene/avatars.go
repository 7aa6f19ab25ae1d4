package scene

import (
	"math"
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
func AddAvatars(v *view.View, o AvatarOptions) {
	viewer := v.Player(o.Me)
	for i := range v.Players {
		p := &v.Players[i]
		if p.ID == o.Me && o.FirstPerson {
			avatar.DrawArms(v, p)
		} else {
			avatar.Draw(v, p, viewer)
		}
		if p.ID != o.Me {
			v.Labels = append(v.Labels, avatar.Tag(p))
		} else if o.Ghost != nil {
			avatar.DrawGhost(v, p, o.Ghost)
		}
	}
}

// WithAvatars returns a stage that has the meshes which AddAvatars names. One from another release gets them before
// its own, and a wire.Reader renumbers the instances of its views to match.
func WithAvatars(stage *view.Stage) *view.Stage {
	ours, theirs := avatar.Meshes(), stage.Meshes[avatar.First:]
	same := func(a, b view.Mesh) bool { return a.Name == b.Name && len(a.Indices) == len(b.Indices) }
	if slices.EqualFunc(ours, theirs[:min(len(ours), len(theirs))], same) || len(stage.Meshes)+len(ours) > math.MaxUint16 {
		return stage
	}
	s := *stage
	s.Meshes, s.Scenery, s.Inserted = slices.Clone(s.Meshes), slices.Clone(s.Scenery), view.MeshID(len(ours))
	renumber := func(id *view.MeshID) {
		if *id >= avatar.First {
			*id += s.Inserted
		}
	}
	for i := range s.Meshes {
		renumber(&s.Meshes[i].Far)
	}
	for i := range s.Scenery {
		renumber(&s.Scenery[i].Mesh)
	}
	s.Meshes = slices.Insert(s.Meshes, int(avatar.First), ours...)
	return &s
}

// WithoutAvatars makes a stage that has them about 1 MB smaller to store. Boxes keep their meshes' places, and WithAvatars puts them back.
func WithoutAvatars(stage *view.Stage) *view.Stage {
	s := *stage
	s.Meshes = slices.Clone(s.Meshes)
	for i := range avatar.Meshes() {
		s.Meshes[int(avatar.First)+i] = s.Meshes[view.MeshBox]
	}
	return &s
}
