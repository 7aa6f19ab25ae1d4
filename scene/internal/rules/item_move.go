package rules

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxItems counts rulers, and the parts of models that are apart.
	maxItems = 1000
	// What is let go within stickGap metres of another item sticks to it, and within dockGap of a screen or a turntable goes on that.
	stickGap, dockGap = 0.1, 0.4
	// A slide is slideLift metres before its screen, and a note noteLift before a flat item.
	slideLift, noteLift = 0.01, 0.004
	// turnTicks is how long a turntable takes to go round.
	turnTicks = 30 * TicksPerSecond
	// showHeight is where a new item floats, in metres above its player's feet.
	showHeight = 1.3
	// righting is the share of the way to level that a falling item turns in a tick.
	righting = 0.15
)

// items moves what people added. Physics does not: a model under review must stay where it was put, and never roll off the table.
type items struct {
	*room
	holds  *holds
	bodies *bodies
}

// frameOf returns that of an item, of a body, or of the world for 0.
func (is *items) frameOf(id view.ThingID) (frame, bool) {
	if it := is.items.byID(id); it != nil {
		return it.frame, it.kind() != view.RulerItem
	} else if b := is.bodies.byID(id); b != nil {
		return frame{worldfile.Pose{Position: b.position, Rotation: is.bodies.solid(b).Rotation}, 1}, true
	}
	return frame{worldfile.Pose{Rotation: vec.Identity()}, 1}, id == 0
}

// put adds an item, or replaces the one with its id.
func (is *items) put(it *item) {
	is.remove(it.id)
	i, _ := is.items.index(it.id)
	is.items = slices.Insert(is.items, i, it)
}

func (is *items) remove(id view.ThingID) {
	if i, found := is.items.index(id); found {
		is.holds.free(&is.items[i].thing)
		is.items = slices.Delete(is.items, i, i+1)
	}
}

// attach makes an item follow another thing from where it is now, or nothing if that is 0.
func (is *items) attach(it *item, on view.ThingID) {
	it.kept.On, it.kept.Seat, it.kept.OnBody = uint32(on), nil, ""
	if on == 0 {
		if it.frame.size != it.ownSize() {
			it.resize(it.ownSize())
			it.place(it.position, it.frame.Rotation)
		}
		return
	}
	base, _ := is.frameOf(on)
	it.kept.Seat = exact(worldfile.Pose{Position: base.local(it.frame.Position), Rotation: base.Rotation.Inverse().Mul(it.frame.Rotation).Unit()})
	if b := is.bodies.byID(on); b != nil {
		it.kept.OnBody = b.name
	}
}

// follow moves an item with what it is on, or leaves it floating if that has gone.
func (is *items) follow(it *item) {
	base, seat := is.items.byID(it.on()), poseOf(it.kept.GetSeat())
	f, found := is.frameOf(it.on())
	if !found || base != nil && !it.fits(base) || base == nil && it.kind() != view.NoteItem {
		is.attach(it, 0)
		return
	}
	if base != nil && base.kind() == view.ScreenItem && it.kind() != view.NoteItem {
		it.resize(vec.Mul(f.size, min(base.half.X/max(it.half.X, 0.01), base.half.Y/max(it.half.Y, 0.01))))
	}
	it.frame.Pose = worldfile.Pose{Position: f.world(seat.Position).Clamp(-furthest/2, furthest/2), Rotation: f.Rotation.Mul(seat.Rotation).Unit()}
	it.position = it.frame.world(it.centre)
}

// seat puts an item on a screen or a turntable.
func (is *items) seat(it, base *item) {
	if base.kind() == view.ScreenItem {
		it.place(base.frame.world(vec.Vec{Z: slideLift / base.frame.size}), base.frame.Rotation)
	} else {
		it.place(base.position.Add(up(it.extent(up(1)))), it.frame.Rotation)
	}
	is.attach(it, base.id)
	is.follow(it)
}

// stick puts a note on a thing. On a flat one it lies flat.
func (is *items) stick(note *item, on view.ThingID) {
	if base := is.items.byID(on); base != nil && base.flat() {
		at := base.frame.local(note.position)
		at.Z = noteLift / base.frame.size
		note.place(base.frame.world(at), base.frame.Rotation)
	}
	is.attach(note, on)
}

// nearest returns what an item that has been let go would go on, or 0.
func (is *items) nearest(it *item) (id view.ThingID) {
	least, at := dockGap, it.position
	if it.kind() == view.NoteItem {
		least = stickGap
		for i := range is.bodies.all {
			if b := &is.bodies.all[i]; at.Sub(b.position).Len()-b.radius < least {
				id, least = b.id, at.Sub(b.position).Len()-b.radius
			}
		}
	}
	for _, base := range is.items {
		if !base.solid() || !it.fits(base) || it.kept.GetWhole() != 0 {
			continue
		}
		if base.kind() == view.TurntableItem && it.kind() == view.ModelItem {
			at.Y = max(it.position.Y-it.extent(up(1)), min(base.position.Y, it.position.Y))
		}
		if gap := base.gap(at); gap < least {
			id, least = base.id, gap
		}
	}
	return id
}

// present floats an item before a player who has a heading, in the first place that is free.
func (is *items) present(it *item, p *player, heading float64) {
	const places, spread, clearance = 21, 0.6, 0.25 // rad, m
	is.attach(it, 0)
	var first worldfile.Pose
	for n := range places {
		// Ahead, then to the right and the left in turn, then the same in two rows above.
		column, row := n%7, n/7
		way := heading + vec.Mul(spread, float64((column+1)/2*(1-column%2*2)))
		it.frame.Rotation = it.upright(way)
		ahead, height := vec.Forward(way), it.extent(up(1))
		from := p.position.Add(up(max(showHeight, height) + vec.Mul(float64(row), min(height+height+0.05, 0.6))))
		depth := it.extent(ahead) + clearance
		room, _ := is.scenery.Cast(from, ahead, 0.6+it.radius+depth+depth)
		at := is.bounded(from.AddScaled(ahead, max(room-depth, room/2)))
		at.Y = max(at.Y, is.scenery.Floor(at)+height)
		if n == 0 {
			first = worldfile.Pose{Position: at, Rotation: it.frame.Rotation}
		}
		if !slices.ContainsFunc(is.items, func(other *item) bool {
			return other != it && other.solid() && other.fixture == nil && within(other.position.Sub(at), vec.Mul(other.radius+it.radius, 0.7))
		}) {
			first = worldfile.Pose{Position: at, Rotation: it.frame.Rotation}
			break
		}
	}
	it.place(first.Position, first.Rotation)
	it.trail.restart(it.position)
}

// takeUp settles an item in a hand that has just grabbed it.
func (is *items) takeUp(it *item, p *player, miss vec.Vec) {
	is.attach(it, 0)
	h, _ := is.holds.grip(p.id, &it.thing)
	h.anchor, h.attitude = h.rotation.Inverse().Rotate(miss.Limit(it.radius)), h.rotation.Inverse().Mul(it.frame.Rotation).Unit()
}

// carry stops an item at any wall between it and its holder, where it would be lost.
func (is *items) carry(it *item) {
	const skin = 0.02 // m
	h, point := is.holds.grip(it.holders[0], &it.thing)
	eye := is.player(it.holders[0]).position.Add(up(eyeHeight))
	line := is.bounded(point.Add(h.rotation.Rotate(h.anchor))).Sub(eye)
	if length, hit := is.scenery.Cast(eye, line.Unit(), line.Len()+skin); hit {
		line = line.Unit().Scale(max(length-skin, 0))
	}
	it.place(eye.Add(line), h.rotation.Mul(h.attitude).Unit())
	it.fallSpeed = 0
}

// fall drops an item straight down, and turns it to lie on the side that is lowest, or on its back if it is flat.
func (is *items) fall(it *item) {
	top := it.frame.Rotation.Rotate(vec.Vec{Z: 1})
	if !it.flat() {
		for _, axis := range [...]vec.Vec{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: -1}} {
			if side := it.frame.Rotation.Rotate(axis); side.Y > top.Y {
				top = side
			}
		}
	}
	tilt := top.Cross(up(1))
	if top.Y < -0.99 {
		tilt = it.frame.Rotation.Rotate(vec.Vec{X: 1})
	}
	it.place(it.position, it.frame.Rotation.Turn(tilt.Scale(righting)))
	it.fallSpeed = min(it.fallSpeed+vec.Mul(max(is.file.Gravity, 0), dt), maxFall)
	// Sheets that lie in a pile each have a height of their own, so that they do not flicker through each other.
	at, lowest := it.position, is.scenery.Floor(it.position)+it.extent(up(1))+float64(2+it.id%8)/1000
	landed := at.Y-vec.Mul(it.fallSpeed, dt) <= lowest
	if at.Y = max(at.Y-vec.Mul(it.fallSpeed, dt), lowest); landed {
		it.fallSpeed = 0
	}
	it.place(at, it.frame.Rotation)
	it.resting = it.fallSpeed == 0 && within(tilt, 0.001)
}

// spin turns each turntable that has something on it.
func (is *items) spin(it *item, paused bool) {
	if !it.stopped && !paused && slices.ContainsFunc(is.items, func(other *item) bool { return other.on() == it.id }) {
		it.spun = (it.spun + 1) % turnTicks
	}
	it.frame.Rotation = it.fixture.Rotation.Mul(vec.Yaw(vec.Mul(float64(it.spun), 2*math.Pi/turnTicks)))
}

// step moves notes last, since they may be on any other item.
func (is *items) step(paused bool) {
	for _, notes := range [...]bool{false, true} {
		for _, it := range is.items {
			switch {
			case (it.kind() == view.NoteItem) != notes:
				continue
			case it.kind() == view.TurntableItem:
				is.spin(it, paused)
			case len(it.holders) > 0:
				is.carry(it)
			case it.on() != 0:
				is.follow(it)
			case it.solid() && !it.kept.GetPinned() && !it.kept.GetLocked() && !it.resting && !paused:
				is.load.bodies.spend(func() { is.fall(it) })
			}
			it.trail.record(is.tick, it.position)
		}
	}
}
