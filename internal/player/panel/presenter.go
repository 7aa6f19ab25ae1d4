package panel

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// InvitationTime is how long an invitation to look stays open, and ringTime how long its place is marked.
	InvitationTime, ringTime = 20 * time.Second, 4 * time.Second
	// A place is in sight within inSight radians of the line of sight.
	inSight = 0.3
	// The arrow floats arrowDistance metres ahead of the eyes. Its tip is arrowReach from the line of sight, and its barbs are arrowSize long.
	arrowDistance, arrowReach, arrowSize = 1.2, 0.3, 0.06
)

// MayInvite says whether the player may invite everyone to look at something.
func (r Room) MayInvite() bool { return r.Me != 0 && (r.Status.Host || r.Player(r.Me).Presenting) }

// present is the host's button that makes a player the presenter, or ends that.
func (p Pages) present(player view.Player) []Button {
	if !p.Moderates() {
		return nil
	}
	button := p.moderation("present/", "Present", Plain, player.ID, pb.Moderation_MODERATION_PRESENT)
	if player.Presenting {
		button.Label, button.Look, button.Press = "End turn", Primary, func() { p.Moderate(0, pb.Moderation_MODERATION_PRESENT) }
	}
	return []Button{button}
}

// watchPresenter tells of each new presenter.
func (n *Notices) watchPresenter(now time.Time, r Room) {
	if r.View == nil {
		return
	}
	var presenter view.Player
	if i := slices.IndexFunc(r.View.Players, func(p view.Player) bool { return p.Presenting }); i >= 0 {
		presenter = r.View.Players[i]
	}
	switch was := n.presenter; {
	case presenter.ID == was:
	case presenter.ID != 0 && presenter.ID == r.Me:
		n.Add(now, "You are the presenter: everyone hears you, however far away.", palette.Blue)
	case was != 0 && was == r.Me:
		n.Add(now, "You are no longer the presenter.", palette.Blue)
	case presenter.ID != 0:
		n.Add(now, presenter.Name+" is the presenter.", presenter.Colour)
	}
	n.presenter = presenter.ID
}

func (r Room) describeInvitation(e view.Event) Line {
	what, from := "at "+cmp.Or(e.Text, "something"), r.Player(e.Player)
	if e.Player == r.Me {
		return Line{Text: "You invited everyone to look " + what + ".", Colour: palette.Muted}
	}
	return Line{Text: from.Name + " invites you to look " + what + ".", Colour: from.Colour}
}

// Invitation is a Spotlit event, from when it came. The zero value has lapsed.
type Invitation struct {
	view.Event
	Began time.Time
}

// Open says whether it is another's, and can still be accepted.
func (i Invitation) Open(now time.Time, me view.PlayerID) bool {
	return i.Kind == view.Spotlit && i.Player != me && now.Sub(i.Began) < InvitationTime
}

// Place follows its thing, while that is there.
func (i Invitation) Place(v *view.View) mgl32.Vec3 {
	if thing := v.Thing(i.Thing); thing != nil {
		return thing.Position
	}
	return i.Position
}

// Ring marks its place for the first moments, facing the eye, at the same size from anywhere.
func (i Invitation) Ring(now time.Time, v *view.View, eye mgl32.Vec3) (shapes []view.Instance) {
	t := float32(now.Sub(i.Began)) / float32(ringTime)
	towards := eye.Sub(i.Place(v))
	if i.Kind != view.Spotlit || t >= 1 || towards.Len() < 0.1 {
		return nil
	}
	// It floats a little short of it, so that neither the thing nor its wall cuts it.
	pose := view.Pose{Position: eye.Sub(towards.Mul(0.75)), Rotation: mgl32.QuatBetweenVectors(mgl32.Vec3{0, 1, 0}, towards).Normalize()}
	// White within green shows against any wall.
	for band, colour := range [...]color.NRGBA{palette.White, palette.White, palette.Accent} {
		size := (1 + 0.06*float32(band)) * towards.Len() * (0.06 + 0.008*float32(math.Sin(20*float64(t))))
		shapes = append(shapes, view.Instance{
			Pose: pose, Scale: mgl32.Vec3{size, size, size}, Colour: palette.Fade(colour, min(4*(1-t), 0.95)), Mesh: view.MeshRing, Finish: view.Glowing,
		})
	}
	return shapes
}

// Arrow shows a head, in the world, which way to turn. It is nil once the place is in sight.
func (i Invitation) Arrow(v *view.View, head view.Pose) (shapes []view.Instance) {
	seen := head.Rotation.Conjugate().Rotate(i.Place(v).Sub(head.Position))
	if -seen.Z() >= seen.Len()*float32(math.Cos(inSight)) {
		return nil
	}
	if seen.Z() > 0 {
		// What is behind is reached by turning round, and not by looking over one's head.
		seen[1] = 0
	}
	way := float32(math.Atan2(float64(seen.Y()), float64(seen.X())))
	along := func(angle float32) mgl32.Quat { return mgl32.QuatRotate(angle, mgl32.Vec3{0, 0, 1}) }
	tip := along(way).Rotate(mgl32.Vec3{arrowReach, 0, -arrowDistance})
	for _, stroke := range [...]struct{ angle, length float32 }{{0, 2 * arrowSize}, {0.7, arrowSize}, {-0.7, arrowSize}} {
		turn := along(way + stroke.angle)
		middle := tip.Sub(turn.Rotate(mgl32.Vec3{stroke.length / 2}))
		shapes = append(shapes, view.Instance{
			Pose:  view.Pose{Position: head.Position.Add(head.Rotation.Rotate(middle)), Rotation: head.Rotation.Mul(turn)},
			Scale: mgl32.Vec3{stroke.length/2 + 0.005, 0.007, 0.002}, Colour: palette.Accent, Mesh: view.MeshBox, Finish: view.Glowing,
		})
	}
	return shapes
}
