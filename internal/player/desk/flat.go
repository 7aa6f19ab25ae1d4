package desk

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/tools"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A flat item keeps flatMargin pixels from the picture's top and sides, and barHeight from its bottom.
	flatMargin, barHeight = 8, 112
	// Seen square on, an item looks the same from any distance. From flatDistance metres, little can come between.
	flatDistance = 0.6
	// Whatever is more than flatClearance metres in front of it is left out.
	flatClearance = 0.12
)

// Facing says whether a board or a slide is flat before the player.
func (p *Player) Facing() bool { return p.facing != 0 }

// faced is the item that is flat before the player, or nil.
func (p *Player) faced() *view.Item {
	item := p.View.Item(p.facing)
	if item == nil || item.Kind != view.ScreenItem {
		return item
	}
	for i := range p.View.Items {
		if shown := &p.View.Items[i]; shown.On == item.ID && pilot.Docked(p.View, shown) {
			return shown
		}
	}
	return nil
}

// face brings an item before the player. For a slide that is its screen, so that they follow whatever is shown next.
func (p *Player) face(id view.ThingID) {
	if item := p.View.Item(id); item != nil && pilot.Docked(p.View, item) {
		id = item.On
	}
	p.facing = id
}

// faceNearest takes the flat item that is aimed at or chosen, or else the board or slide nearest to the line of sight.
func (p *Player) faceNearest() {
	best, ray, most := p.Tools.Subject(p.View), p.aimRay(), float32(-2)
	if best == nil || !tools.Flat(best) {
		best = nil
		for i := range p.View.Items {
			item := &p.View.Items[i]
			if box := p.View.Box(item.ID); box != nil && tools.Flat(item) && item.Kind != view.NoteItem {
				if ahead := box.Position.Sub(ray.From).Normalize().Dot(ray.Along); ahead > most {
					best, most = item, ahead
				}
			}
		}
	}
	if best == nil {
		p.Notices.Add(p.Now, "There is no board, picture, slide or shared screen here to look at.", palette.Muted)
		return
	}
	p.Tools.Close()
	p.face(best.ID)
}

// faceCamera fits the faced item into the picture above the bar. The body stays where it is.
func (p *Player) faceCamera() {
	item := p.faced()
	if item == nil {
		return
	}
	frame, found := p.View.Frame(item.ID)
	if !found {
		return
	}
	size := item.Half.Vec2().Mul(2 * frame.Size)
	pixelsPerMetre := max(min((p.Size[0]-2*flatMargin)/size[0], (p.Size[1]-flatMargin-barHeight)/size[1]), 1)
	distance := max(flatDistance, 0.3*frame.Size)
	offset := mgl32.Vec3{0, -(barHeight - flatMargin) / 2 / pixelsPerMetre, distance}
	p.InHead, p.Camera = true, drawlist.Camera{
		Pose:        view.Pose{Position: frame.World(item.Centre).Add(frame.Rotation.Rotate(offset)), Rotation: frame.Rotation},
		FieldOfView: 2 * float32(math.Atan(float64(p.Size[1]/2/(pixelsPerMetre*distance)))),
	}
}

// clearTheWay leaves out the avatars and things that stand in front of the faced item.
func (p *Player) clearTheWay() {
	item := p.faced()
	if item == nil {
		return
	}
	frame, _ := p.View.Frame(item.ID)
	inFront := func(at mgl32.Vec3) bool { return frame.Local(at).Z()*frame.Size > flatClearance }
	p.View.Instances = slices.DeleteFunc(p.View.Instances, func(in view.Instance) bool { return in.ID == 0 || inFront(in.Position) })
	p.View.Labels = slices.DeleteFunc(p.View.Labels, func(l view.Label) bool { return l.Player != 0 || inFront(l.Position) })
}
