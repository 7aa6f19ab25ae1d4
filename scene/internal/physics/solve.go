package physics

import "github.com/tandem-vr/tandem/scene/internal/vec"

const (
	// passes is how often the solver visits each contact. Fewer make heaps springy.
	passes = 6
	// cornerPasses is how much more often it visits those of bodies that are not balls.
	cornerPasses = 16
	// A pass skips the bodies whose speed the last one changed by less than settled, in m/s.
	settled = 1e-4
	// Overlaps beyond slop, in metres, lose partShare of their depth, and at most
	// partLimit metres, in each of two passes. This moves bodies and gives them no speed.
	slop       = 0.005
	partShare  = 0.3
	partLimit  = 0.03
	loadGrowth = 1.5
)

// remembered is a contact of the last step. Those of one body are a chain.
type remembered struct {
	key  key
	push float32
	grip [3]float32
	next int32
}

func (w *World) recall(c *contact) {
	for at := c.a.memory; at != 0; {
		m := &w.memory[at-1]
		if m.key == c.key {
			c.loaded, c.push, c.before = true, float64(m.push), float64(m.push)
			c.grip = vec.From(m.grip)
			return
		}
		at = m.next
	}
}

// remember keeps the impulses for the next step to start from. Applying an impact's again would add
// energy, so a kept impulse is at most loadGrowth times the last one, plus the two bodies' weight.
func (w *World) remember() {
	for i := range w.contacts {
		if c := &w.contacts[i]; c.push+c.sprung > 0 {
			weight := vec.Mul(c.a.acceleration.Len(), c.a.form.Mass) + vec.Mul(c.b.acceleration.Len(), c.b.form.Mass)
			load := min(c.push, vec.Mul(c.before, loadGrowth)+vec.Mul(weight, w.dt))
			w.keep(c.a, remembered{key: c.key, push: float32(load), grip: c.grip.View()})
		}
	}
}

func (w *World) keep(b *Body, m remembered) {
	if b.remembered == maxRemembered {
		return
	}
	b.remembered++
	m.next = b.memory
	w.memory = append(w.memory, m)
	b.memory = int32(len(w.memory))
}

// solve stops contacts from closing, by sequential impulses.
func (w *World) solve() {
	contacts := w.contacts
	w.corners = w.corners[:0]
	for i := range contacts {
		c := &contacts[i]
		if c.isCorner() {
			w.corners = append(w.corners, corner{contact: c})
		}
		if w.prepare(c); c.loaded {
			c.grip = c.grip.AddScaled(c.normal, -c.grip.Dot(c.normal)).Limit(vec.Mul(c.friction, c.push+c.sprung))
			c.apply(c.grip.AddScaled(c.normal, c.push))
		}
	}
	for pass := range uint8(passes) {
		for i := range contacts {
			if c := &contacts[i]; c.a.unsettled >= pass || c.b.unsettled >= pass {
				c.relax(pass)
			}
		}
	}
	w.solveCorners()
	w.deep = w.deep[:0]
	for i := range contacts {
		c := &contacts[i]
		w.settle(c)
		if c.part() {
			w.deep = append(w.deep, c)
		}
	}
	for _, c := range w.deep {
		c.part()
	}
}

// corner is a contact of a moving body that is no ball, and the twist with which it has resisted rolling so far.
type corner struct {
	*contact
	twist vec.Vec
}

func (c *contact) isCorner() bool {
	return !c.central && c.sprung == 0 && (c.a.perMass > 0 && !c.a.form.round || c.b.perMass > 0 && !c.b.form.round)
}

// solveCorners gives more passes to the bodies that stand on several contacts at once, which would
// otherwise rock. It resists their rolling too: to do that after the solver would leave them creeping.
func (w *World) solveCorners() {
	for pass := uint8(passes); pass < passes+cornerPasses; pass++ {
		for i := range w.corners {
			if c := &w.corners[i]; pass == passes || c.a.unsettled >= pass || c.b.unsettled >= pass {
				w.scenery.Work += cornerWork
				c.twist = c.resistRolling(c.push, c.twist)
				c.relax(pass)
			}
		}
	}
}

func (w *World) solveAlone(c *contact) {
	c.push, c.grip = 0, vec.Vec{}
	w.bounce(c)
	w.prepare(c)
	c.relax(0)
	w.settle(c)
	c.part()
}

func (w *World) prepare(c *contact) {
	w.weigh(c)
	c.closing = 0
	if room := c.gap + c.a.shift.Sub(c.b.shift).Dot(c.normal); room > 0 {
		c.closing = room / w.dt
	}
}

// relax corrects the contact's impulses for the velocities as they now are.
func (c *contact) relax(pass uint8) {
	parting := c.parting()
	push := c.push - vec.Mul(parting+c.closing, c.pushMass)
	if push < 0 {
		push = 0
	}
	var grip vec.Vec
	if load := push + c.sprung; load > 0 {
		slip := c.velocity().AddScaled(c.normal, -parting)
		grip = c.grip.AddScaled(slip, -c.gripMass).Limit(vec.Mul(c.friction, load))
	} else if c.push == 0 {
		return
	}
	change := grip.Sub(c.grip).AddScaled(c.normal, push-c.push)
	c.apply(change)
	c.push, c.grip = push, grip
	if least := vec.Mul(settled, c.pushMass); change.LenSqr() > vec.Mul(least, least) {
		if c.a.perMass > 0 {
			c.a.unsettled = pass + 1
		}
		if c.b.perMass > 0 {
			c.b.unsettled = pass + 1
		}
	}
}

// settle applies what follows from the contact's final load.
func (w *World) settle(c *contact) {
	a, b := c.a, c.b
	c.gap += vec.Mul(c.parting(), w.dt)
	load := c.push + c.sprung
	if load == 0 {
		return
	}
	// What leans on something is not in free flight, and its path does not curve.
	a.curve, b.curve = vec.Vec{}, vec.Vec{}
	if a.form.Rolling+b.form.Rolling > 0 && !c.isCorner() {
		c.resistRolling(load, vec.Vec{})
	}
}

// resistRolling corrects the twist that the contact has given so far, and returns it.
func (c *contact) resistRolling(load float64, given vec.Vec) (twist vec.Vec) {
	a, b := c.a, c.b
	rolling, perInertia := c.lesser(a.form.Rolling, b.form.Rolling), a.perInertia+b.perInertia
	if rolling > 0 && perInertia > 0 {
		most := vec.Mul(vec.Mul(rolling, load), c.lesser(a.form.rollRadius, b.form.rollRadius))
		twist = given.AddScaled(b.Spin.Sub(a.Spin), 1/perInertia).Limit(most)
		a.Spin, b.Spin = a.Spin.AddScaled(twist.Sub(given), a.perInertia), b.Spin.AddScaled(twist.Sub(given), -b.perInertia)
	}
	return twist
}

// part moves the two apart if they would end the step overlapping, and reports whether it did.
func (c *contact) part() bool {
	a, b := c.a, c.b
	depth := -slop - c.gap - a.shift.Sub(b.shift).Dot(c.normal)
	if depth > 0 {
		by := c.normal.Scale(min(vec.Mul(depth, partShare), partLimit) / (a.perMass + b.perMass))
		a.shift, b.shift = a.shift.AddScaled(by, a.perMass), b.shift.AddScaled(by, -b.perMass)
	}
	return depth > 0
}
