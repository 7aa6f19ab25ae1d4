package desk

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A label fades out at labelRange metres, and only the nearest maxLabels are drawn.
	labelRange = 45
	maxLabels  = 24
	// Beyond nearLabel metres a label is smaller, and a name tag drops its site.
	nearLabel = 16
)

// Label is a name tag or one of the world's labels, at its place in the picture.
type Label struct {
	*view.Label
	At             mgl32.Vec2
	Opacity        float32
	Near, Speaking bool
	Site           string
	distance       float32
}

// Labels returns those to draw in a picture of a size, the nearest first.
func (p *Player) Labels(size mgl32.Vec2) (labels []Label) {
	apart := panel.Room{View: p.View}.Apart()
	for i := range p.View.Labels {
		l := Label{Label: &p.View.Labels[i]}
		l.At, l.distance = p.Camera.Project(l.Position, size)
		if l.At[1] -= 8; p.Eye == Above {
			l.distance, l.At[1] = nearLabel+1, l.At[1]-10
		}
		if l.distance <= 0.3 || l.distance >= labelRange || !inside(l.At, size, -60, -20) {
			continue
		}
		l.Opacity, l.Near = min(1, (labelRange-l.distance)/8), l.distance <= nearLabel
		if player := p.View.Player(l.Player); player != nil {
			if p.View.Shooting && p.covered(player) {
				continue
			}
			if l.Speaking = player.Speaking; l.Near && apart {
				l.Site = player.Site
			}
		}
		labels = append(labels, l)
	}
	slices.SortStableFunc(labels, func(a, b Label) int { return cmp.Compare(a.distance, b.distance) })
	return labels[:min(len(labels), maxLabels)]
}

// covered says whether scenery hides a player's head, so that their name would give them away.
func (p *Player) covered(player *view.Player) bool {
	head := mgl32.Vec3{0, pilot.EyeHeight, 0}
	if player.Posed {
		head = player.Rig.Head.Position
	}
	way := player.Position.Add(head).Sub(p.Camera.Position)
	return raycast.Ray{From: p.Camera.Position, Along: way.Normalize()}.Cast(p.Stage, way.Len()) < way.Len()
}

// inside says whether a pixel is in a picture, clear of margins at its sides and at its top and bottom.
func inside(at, size mgl32.Vec2, x, y float32) bool {
	return at[0] >= x && at[0] < size[0]-x && at[1] >= y && at[1] < size[1]-y
}

// Goals are those to point this player to. Of the marks round a lap, that is one a little ahead, and only for whoever steers.
func (p *Player) Goals() (goals []view.Goal) {
	var marks []view.Goal
	nearest := 0
	for _, goal := range p.View.Board.Goals {
		if thing := p.View.Thing(goal.Thing); thing != nil && thing.Full && !slices.Contains(thing.Holders, p.Me.ID) {
			continue // Another player is seeing to it.
		}
		if goal.Kind != view.Ride {
			goals = append(goals, goal)
		} else if marks = append(marks, goal); goal.Position.Sub(p.Me.Position).LenSqr() < marks[nearest].Position.Sub(p.Me.Position).LenSqr() {
			nearest = len(marks) - 1
		}
	}
	if !p.Me.Steers || marks == nil {
		return goals
	}
	// Marks that are far apart are the lap's zones, of which none may be skipped.
	ahead := marks[(nearest+1)%len(marks)]
	if further := marks[(nearest+2)%len(marks)]; further.Position.Sub(ahead.Position).Len() < 4*ahead.Radius {
		ahead = further
	}
	return append(goals, ahead)
}

// GoalPlace is a goal's thing, until someone has it, and then where it must go.
func (p *Player) GoalPlace(goal view.Goal) mgl32.Vec3 {
	if thing := p.View.Thing(goal.Thing); thing != nil && !slices.Contains(thing.Holders, p.Me.ID) {
		return thing.Position
	}
	return goal.Position
}

// Arrow returns the tip and direction of an arrow to a place: down onto it if it is in sight, and otherwise towards it.
func (p *Player) Arrow(place mgl32.Vec3, size mgl32.Vec2) (tip, way mgl32.Vec2, inSight bool) {
	if at, ahead := p.Camera.Project(place, size); ahead > 0 && inside(at, size, 20, 20) {
		return at.Sub(mgl32.Vec2{0, 14}), mgl32.Vec2{0, 1}, true
	}
	local := p.Camera.Rotation.Conjugate().Rotate(place.Sub(p.Camera.Position))
	y, x := math.Sincos(math.Atan2(float64(-local[1]), float64(local[0])))
	way = mgl32.Vec2{float32(x), float32(y)}
	return size.Mul(0.5).Add(way.Mul(min(size[0], size[1]) * 0.3)), way, false
}

// Ring returns a circle round a thing in a picture of a size. It is not shown for one behind the camera,
// or for an added thing that is too large for it, where it would hide the words of a page.
func (p *Player) Ring(thing *view.Thing, size mgl32.Vec2) (at mgl32.Vec2, radius float32, shown bool) {
	const least, most = 16, 90
	at, distance := p.Camera.Project(thing.Position, size)
	if distance <= 0 {
		return at, least, false
	}
	radius = thing.Radius*p.Camera.Focal(size[1])/distance + 7
	return at, mgl32.Clamp(radius, least, most), radius <= most || p.View.Item(thing.ID) == nil
}
