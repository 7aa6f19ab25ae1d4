package gallery

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/scene/view"
)

type fixedFeeds map[video.Feed]*view.Picture

func (f fixedFeeds) Picture(feed video.Feed, _ view.Pose, _ mgl32.Vec2) *view.Picture { return f[feed] }
func (f fixedFeeds) Close()                                                           { clear(f) }

func TestScreensAndCamerasAreShownInTheirPlaces(t *testing.T) {
	r, screen, camera := newRoom(t), &view.Picture{Width: 1600, Height: 900}, &view.Picture{Width: 320, Height: 240}
	r.SetFeeds(fixedFeeds{{Player: 2, Kind: video.Screen}: screen, {Player: 2, Kind: video.Camera}: camera})
	share := r.place(view.Item{Kind: view.ShareItem, Half: mgl32.Vec3{0.5, 0.28125, 0}, Size: 2}, 4)
	// The player stands at the origin, and faces -z.
	head := view.Pose{Position: mgl32.Vec3{0, 1.6, 0}, Rotation: mgl32.QuatIdent()}
	find := func(picture *view.Picture, where view.Camera, eye mgl32.Vec3) (in view.Instance, facing float32) {
		var v view.View
		v.Set(&r.view)
		v.Players = []view.Player{{ID: 2, Shares: share.ID, Camera: where, Posed: true, Rig: view.Rig{Head: head}}}
		r.Show(&v, eye)
		i := slices.IndexFunc(v.Instances, func(in view.Instance) bool {
			return in.Model != nil && len(in.Model.Meshes) > 0 && in.Model.Meshes[0].Material.Picture == picture
		})
		if i >= 0 {
			in = v.Instances[i]
		}
		return in, in.Rotation.Rotate(mgl32.Vec3{0, 0, 1}).Dot(eye.Sub(in.Position).Normalize())
	}
	front, back := mgl32.Vec3{1, 1.6, -3}, mgl32.Vec3{1, 1.6, 3}
	first, _ := find(screen, view.CameraOff, front)
	if again, _ := find(screen, view.CameraOff, front); first.Scale[0] != 1 || first.Position[2] <= -4 || again.Model != first.Model {
		t.Errorf("the screen is %+v, and then %+v", first, again)
	}
	for _, eye := range []mgl32.Vec3{front, back} {
		if in, facing := find(camera, view.CameraAbove, eye); in.Position[1] < 2 || facing < 0.999 {
			t.Errorf("from %v, the camera above is at %v and faces the eye by %v", eye, in.Position, facing)
		}
	}
	if in, facing := find(camera, view.CameraAsFace, front); in.Position.Sub(head.Position).Len() > 0.3 || facing < 0.999 {
		t.Errorf("the face is at %v and faces the eye by %v", in.Position, facing)
	}
	if _, facing := find(camera, view.CameraAsFace, back); facing > 0 {
		t.Error("a face shows from behind")
	}
	for where, eye := range map[view.Camera]mgl32.Vec3{view.CameraOff: front, view.CameraAsFace: head.Position} {
		if in, _ := find(camera, where, eye); in.Model != nil {
			t.Errorf("camera %d shows from %v", where, eye)
		}
	}
}
