package physics

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// A deformable ball is a rigid exoskeleton in a skin. The exoskeleton is the
// body: it has all the mass, an anchor for each point of the skin, and a hard
// core for when the skin has given all it can. The skin is a mesh of springs,
// and a further spring with a damper ties each of its points to its anchor.
//
// The points have no mass, so the forces on each must balance. A step moves each
// to where they do, and then out of whatever it is in. The force that this takes
// is the force of the springs on the exoskeleton, and on the other body.
const (
	// sag is the depth, in radii, of the dent that a ball's weight on Earth gives it.
	sag = 0.16
	// meshStiffness is a spring of the mesh as a share of an anchor's. Beyond 0.4 a step overshoots.
	meshStiffness = 0.35
	// bulge is how much of the anchors' resistance to an oval shape the air inside
	// undoes: pressed one way, a ball swells the other two. At 1 it would not recover.
	bulge = 0.85
	// A dent fades with a time constant, in seconds, of quickest with a Bounce of 1, and slowest with none.
	quickest = 0.009
	slowest  = 0.06
	// deepest is the furthest, in radii, that a point goes from its anchor.
	deepest = 0.7
)

// skin holds how far each point is from its anchor, in radii along the body's axes.
type skin [SkinPoints][3]float32

// press is something that a skin touches: a plane, or a sphere of another body.
type press struct {
	ball, other *Body
	// normal points at the ball, whose centre is distance from the surface.
	normal   vec.Vec
	distance float64
	// radius is 0 for a plane.
	radius float64
	key    key
	// next is 1 + where the ball's next press is, or 0.
	next int32
}

// Deformable reports whether the body has a skin.
func (b *Body) Deformable() bool { return b.skin != nil }

// SkinPoint returns a point of a deformable ball's skin, in radii along the body's axes.
func (b *Body) SkinPoint(i int) vec.Vec {
	return RestingSkin().Points[i].Add(b.skin.offset(i))
}

func (s *skin) offset(i int) vec.Vec { return vec.From(s[i]) }

// stiffness is that of an anchor's spring, in N/m. A cap of depth h holds a share
// h/2r of the points, which are dented by h/2 on average.
func (f *form) stiffness() float64 {
	return vec.Mul(f.Mass, 4*9.81/(SkinPoints*sag*sag)) / f.Skin
}

// meetSkins notes what each of two bodies does to the other's skin.
func (w *World) meetSkins(a, b *Body) {
	if a.skin == nil {
		a, b = b, a
	}
	w.scenery.Work += solidWork * len(b.form.Spheres)
	for i, sphere := range b.form.Spheres {
		apart := a.Position.Sub(b.Position.Add(b.arm(i)))
		distance, radius := apart.Len(), max(sphere.Radius, b.form.Skin)
		if distance >= a.form.Skin+radius || distance == 0 {
			continue
		}
		normal := apart.Scale(1 / distance)
		if b.skin == nil {
			w.addPress(press{ball: a, other: b, normal: normal, distance: distance - radius, radius: radius, key: skinKey | key(b.ID)<<16 | key(i)})
			continue
		}
		// Two skins flatten against the plane halfway through their overlap.
		dent := vec.Mul(a.form.Skin+radius-distance, 0.5)
		w.addPress(press{ball: a, other: b, normal: normal, distance: a.form.Skin - dent, key: skinKey | key(b.ID)<<16})
		w.addPress(press{ball: b, other: a, normal: normal.Neg(), distance: radius - dent, key: skinKey | key(a.ID)<<16})
	}
}

func (w *World) addPress(p press) {
	p.next = p.ball.presses
	w.presses = append(w.presses, p)
	p.ball.presses = int32(len(w.presses))
}

// squash moves a skin's points, and passes the forces on them to the bodies.
func (w *World) squash(b *Body) {
	w.touches = w.scenery.Touches(w.touches[:0], b.Position, b.form.Skin)
	for i, t := range w.touches {
		w.addPress(press{ball: b, other: &w.ground, normal: t.Normal, distance: t.Distance, key: skinKey | groundKey | key(i)})
	}
	if b.presses == 0 && *b.skin == (skin{}) {
		return
	}
	// damping is the damper's stiffness over one step, as a share of the anchor spring's.
	damping := (slowest + vec.Mul(quickest-slowest, b.form.Bounce)) / w.dt
	var points [SkinPoints]vec.Vec
	b.skin.balance(&points, damping)
	for at := b.presses; at != 0; at = w.presses[at-1].next {
		p := &w.presses[at-1]
		if dent, moment := p.dent(&points); dent != (vec.Vec{}) {
			w.transmit(p, dent, moment, vec.Mul(b.form.stiffness(), 1+damping))
		}
	}
	for i, rest := range RestingSkin().Points {
		offset := points[i].Sub(rest).Limit(deepest)
		if offset.LenSqr() < 1e-10 {
			offset = vec.Vec{}
		}
		b.skin[i] = offset.View()
	}
}

// balance finds where the springs and dampers would put each point if it touched nothing.
func (s *skin) balance(points *[SkinPoints]vec.Vec, damping float64) {
	mesh := RestingSkin()
	var pull [SkinPoints]vec.Vec
	oval := s.oval()
	for i, rest := range mesh.Points {
		points[i], pull[i] = rest.Add(s.offset(i)), s.offset(i).Scale(damping).AddScaled(oval.at(rest), bulge)
	}
	for _, spring := range mesh.springs {
		along := points[spring.b].Sub(points[spring.a])
		// The strain, from the squares of the lengths, which spares a root.
		sqr, rest := along.LenSqr(), vec.Mul(spring.length, spring.length)
		force := along.Scale(vec.Mul(meshStiffness, sqr-rest) / (sqr + rest))
		pull[spring.a], pull[spring.b] = pull[spring.a].Add(force), pull[spring.b].Sub(force)
	}
	give := 1 / (1 + damping)
	for i, rest := range mesh.Points {
		points[i] = rest.AddScaled(pull[i], give)
	}
}

// strain is a symmetric matrix that keeps volume. It turns a sphere into an oval.
type strain [3]vec.Vec

func (s *strain) at(p vec.Vec) vec.Vec { return vec.New(s[0].Dot(p), s[1].Dot(p), s[2].Dot(p)) }

// oval returns the strain that comes nearest to the skin's shape.
func (s *skin) oval() strain {
	var x, y, z vec.Vec
	for i, rest := range RestingSkin().Points {
		offset := s.offset(i)
		x, y, z = x.AddScaled(rest, offset.X), y.AddScaled(rest, offset.Y), z.AddScaled(rest, offset.Z)
	}
	const share = 1.5 / SkinPoints
	swell := (x.X + y.Y + z.Z) / 1.5
	return strain{
		vec.New(x.X+x.X-swell, x.Y+y.X, x.Z+z.X).Scale(share),
		vec.New(x.Y+y.X, y.Y+y.Y-swell, y.Z+z.Y).Scale(share),
		vec.New(x.Z+z.X, y.Z+z.Y, z.Z+z.Z-swell).Scale(share),
	}
}

// dent moves the points out of the press. It returns the sum of the moves and
// of their moments, in radii along the ball's axes.
func (p *press) dent(points *[SkinPoints]vec.Vec) (sum, moment vec.Vec) {
	normal := p.ball.Rotation.Inverse().Rotate(p.normal)
	distance, radius := p.distance/p.ball.form.Skin, p.radius/p.ball.form.Skin
	for i := range points {
		depth := -distance - points[i].Dot(normal)
		if depth <= 0 {
			continue
		}
		if radius > 0 {
			// A sphere falls away from its tangent plane. Moving along the one
			// normal keeps points from slipping round it.
			aside := points[i].Cross(normal).LenSqr()
			root := vec.Mul(radius, radius) - aside
			if root <= 0 {
				continue
			}
			if depth -= radius - math.Sqrt(root); depth <= 0 {
				continue
			}
		}
		move := normal.Scale(min(depth, deepest))
		points[i] = points[i].Add(move)
		sum, moment = sum.Add(move), moment.Add(points[i].Cross(move))
	}
	return sum, moment
}

// transmit gives the two bodies the impulse of a dent.
func (w *World) transmit(p *press, dent, moment vec.Vec, stiffness float64) {
	a, b := p.ball, p.other
	push := vec.Mul(vec.Mul(dent.Len(), a.form.Skin), vec.Mul(stiffness, w.dt))
	if b.skin != nil {
		// The other skin gives the other half.
		push = vec.Mul(push, 0.5)
	}
	c := w.newContact(a, b, p.key)
	// With an endless gap, the solver leaves the pushing to the springs.
	c.normal, c.armA, c.gap, c.sprung = p.normal, p.normal.Scale(-p.distance), furthest, push
	if p.radius == 0 && b.skin == nil {
		// Against scenery the force acts at the middle of the dent, which resists rolling.
		middle := dent.Cross(moment).Scale(a.form.Skin / dent.LenSqr())
		c.armA = c.armA.Add(a.Rotation.Rotate(middle))
	}
	c.armB = a.Position.Add(c.armA).Sub(b.Position).Sub(b.balance())
	c.apply(c.normal.Scale(push))
	for _, body := range [...]*Body{a, b} {
		body.paired, body.curve = true, vec.Vec{}
		body.acceleration = body.acceleration.AddScaled(c.normal, vec.Mul(push, body.perMass)/w.dt)
		push = -push
	}
}

// skinEnergy returns what a deformable ball's springs hold, in joules.
func (b *Body) skinEnergy() float64 {
	var sum float64
	oval := b.skin.oval()
	for i, rest := range RestingSkin().Points {
		sum += b.skin.offset(i).LenSqr() - vec.Mul(bulge, oval.at(rest).LenSqr())
	}
	for _, s := range RestingSkin().springs {
		stretch := b.SkinPoint(int(s.a)).Sub(b.SkinPoint(int(s.b))).Len() - s.length
		sum += vec.Mul(meshStiffness, vec.Mul(stretch, stretch))
	}
	return vec.Mul(vec.Mul(sum, b.form.stiffness()), vec.Mul(0.5, vec.Mul(b.form.Skin, b.form.Skin)))
}
