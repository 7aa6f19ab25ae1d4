package gallery

import (
	"image/color"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// A camera's picture, in metres.
const (
	// Above a head, its middle is cameraRise over the skull's. As a face, it is faceAhead of that.
	cameraRise, faceAhead = 0.5, 0.21
	cameraBorder          = 0.014
	// A face turns up to faceTurn radians towards whoever looks, so that it still shows where its player looks.
	faceTurn = 0.9
	// An eye within ownHead of a skull's middle is that player's.
	ownHead = 0.35
)

// plate is a rectangle with round corners.
type plate struct {
	half   mgl32.Vec2
	corner float32
}

var (
	plates  = [...]plate{view.CameraAbove: {mgl32.Vec2{0.32, 0.24}, 0.05}, view.CameraAsFace: {mgl32.Vec2{0.185, 0.185}, 0.185}}
	borders = [...]*view.Model{view.CameraAbove: plates[view.CameraAbove].border(), view.CameraAsFace: plates[view.CameraAsFace].border()}
)

// Feeds is the part of a viewer of screens and cameras that a gallery needs.
type Feeds interface {
	Picture(feed video.Feed, at view.Pose, half mgl32.Vec2) *view.Picture
	Close()
}

// SetFeeds has the gallery show screens and cameras, and close their viewer with itself.
func (g *Gallery) SetFeeds(feeds Feeds) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.feeds != nil {
		g.feeds.Close()
	}
	g.feeds = feeds
}

// HideCameras leaves them out while the avatars are, as before a slide that is seen flat.
func (g *Gallery) HideCameras(hide bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.noCameras = hide
}

// feedFace is a feed's picture in one of its shapes. A screen's camera is off.
type feedFace struct {
	picture *view.Picture
	camera  view.Camera
}

// feedFace returns nil until a feed's picture has come.
func (f *frame) feedFace(feed video.Feed, camera view.Camera, at view.Pose, half mgl32.Vec2) *face {
	if f.feeds == nil {
		return nil
	}
	k := feedFace{f.feeds.Picture(feed, at, half), camera}
	made := f.lastFaces[k]
	switch {
	case k.picture == nil:
		return nil
	case made != nil:
	case camera == view.CameraOff:
		made = newFace(k.picture)
	default:
		made = &face{k.picture, plates[camera].model(k.picture)}
	}
	f.faces[k] = made
	return made
}

func (f *frame) showShare(e *exhibit) {
	e.box.Colour = screenColour
	var shown *face
	if i := slices.IndexFunc(f.view.Players, func(p view.Player) bool { return p.Shares == e.ID }); i >= 0 {
		shown = f.feedFace(video.Feed{Player: f.view.Players[i].ID, Kind: video.Screen}, view.CameraOff, e.box.Pose, e.half())
	}
	if shown == nil {
		f.showCard(e, progress{problem: "No picture has come yet."}, e.above(1), 0.5*min(e.half()[0], e.half()[1]*cardWidth/cardHeight))
	}
	f.addFace(shown, e.above(1), e.half())
}

func (f *frame) showCamera(p *view.Player) {
	if f.noCameras || p.Camera != view.CameraAbove && p.Camera != view.CameraAsFace {
		return
	}
	head := scene.Head(p)
	if head.Position.Sub(f.eye).Len() < ownHead {
		return
	}
	at := cameraPose(p.Camera, head, f.eye)
	shown := f.feedFace(video.Feed{Player: p.ID, Kind: video.Camera}, p.Camera, at, plates[p.Camera].half)
	if shown == nil {
		return
	}
	lift, whole := 2*max(liftAngle*at.Position.Sub(f.eye).Len(), leastLift), mgl32.Vec3{1, 1, 1}
	f.add(borders[p.Camera], shifted(at, mgl32.Vec3{0, 0, -lift}), whole)
	if f.added[len(f.added)-1].Colour = opaque(p.Colour); p.Speaking {
		f.added[len(f.added)-1].Colour = palette.Accent
	}
	f.add(shown.model, at, whole)
}

// cameraPose turns a camera's picture to an eye.
func cameraPose(camera view.Camera, head view.Pose, eye mgl32.Vec3) view.Pose {
	up := mgl32.Vec3{0, 1, 0}
	if camera == view.CameraAbove {
		at := head.Position.Add(up.Mul(cameraRise))
		return view.Pose{Position: at, Rotation: turnedTo(eye.Sub(at), math.Pi)}
	}
	// In this frame the head faces +z, as a picture does.
	front := head.Rotation.Mul(mgl32.Quat{V: up})
	turned := view.Pose{Position: head.Position, Rotation: front.Mul(turnedTo(front.Conjugate().Rotate(eye.Sub(head.Position)), faceTurn))}
	return shifted(turned, mgl32.Vec3{0, 0, faceAhead})
}

// turnedTo turns +z towards a way, with no roll, by at most so many radians about each axis. Behind, it turns less again.
func turnedTo(way mgl32.Vec3, most float64) mgl32.Quat {
	yaw := math.Atan2(float64(way[0]), float64(way[2]))
	pitch := math.Atan2(float64(-way[1]), math.Hypot(float64(way[0]), float64(way[2])))
	if most < math.Pi {
		yaw = math.Copysign(min(math.Abs(yaw), most, math.Pi-math.Abs(yaw)), yaw)
	}
	return mgl32.QuatRotate(float32(yaw), mgl32.Vec3{0, 1, 0}).Mul(mgl32.QuatRotate(float32(min(max(pitch, -most), most)), mgl32.Vec3{1, 0, 0}))
}

// model fills the plate with the middle of a picture or, without one, with the instance's colour.
func (p plate) model(picture *view.Picture) *view.Model {
	const steps = 10
	model := newFace(picture).model
	mesh := model.Meshes[0]
	mesh.Vertices, mesh.UVs, mesh.Indices, mesh.Radius, model.Radius = nil, nil, nil, p.half.Len(), p.half.Len()
	for quarter, sign := range [...]mgl32.Vec2{{1, 1}, {-1, 1}, {-1, -1}, {1, -1}} {
		for step := range steps + 1 {
			sin, cos := math.Sincos((float64(quarter) + float64(step)/steps) * math.Pi / 2)
			x, y := sign[0]*(p.half[0]-p.corner)+p.corner*float32(cos), sign[1]*(p.half[1]-p.corner)+p.corner*float32(sin)
			if n := uint16(len(mesh.Vertices)); n >= 2 {
				mesh.Indices = append(mesh.Indices, 0, n-1, n)
			}
			mesh.Vertices = append(mesh.Vertices, view.Vertex{Position: mgl32.Vec3{x, y, 0}, Normal: mgl32.Vec3{0, 0, 1}, Colour: color.NRGBA{255, 255, 255, 255}})
			if picture != nil {
				width, height := float32(picture.Width), float32(picture.Height)
				pixels := min(width/p.half[0], height/p.half[1]) / 2
				mesh.UVs = append(mesh.UVs, mgl32.Vec2{0.5 + x*pixels/width, 0.5 - y*pixels/height})
			}
		}
	}
	return model
}

// border is a slightly larger plate, to go behind. From the back it is all that is seen.
func (p plate) border() *view.Model {
	model := plate{p.half.Add(mgl32.Vec2{cameraBorder, cameraBorder}), p.corner + cameraBorder}.model(nil)
	model.Meshes[0].Material.TwoSided = true
	return model
}
