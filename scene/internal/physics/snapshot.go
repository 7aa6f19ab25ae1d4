package physics

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// The flags of a body in a snapshot.
const (
	isGhost = 1 << iota
	isDriven
	isAsleep
	hasVelocity
	hasSpin
	allFlags = 1<<iota - 1
)

// Write adds the world's whole state to a snapshot. A shape is written where it is first used.
func (w *World) Write(out *snap.Writer) {
	out.Float(w.Gravity)
	out.Len(int(w.Grip))
	out.Len(int(w.Integrator))
	out.Bool(w.FollowTravel)
	out.Bool(w.NoSleep)
	out.Bool(w.disturbed)
	out.Len(len(w.bodies))
	var forms []*form
	var last ID
	for i := range w.bodies {
		b := &w.bodies[i]
		out.Uint(uint64(b.ID - last))
		last = b.ID
		// From the end, since the many bodies of an arena come last.
		known := len(forms) - 1
		for known >= 0 && !forms[known].equal(&b.form.Shape) {
			known--
		}
		out.Len(known + 1)
		if known < 0 {
			forms = append(forms, b.form)
			b.form.write(out)
		}
		b.write(out)
		w.writeMemory(out, b)
	}
}

// ReadWorld reads what Write wrote. The caller checks the reader for a fault.
func ReadWorld(in *snap.Reader, scenery *Scenery) *World {
	w := NewWorld(scenery)
	w.Laws = Laws{
		Gravity: in.Between(-1000, 1000), Grip: Grip(in.UpTo(int(Spinning))), Integrator: Integrator(in.UpTo(int(RK4))),
		FollowTravel: in.Bool(), NoSleep: in.Bool(),
	}
	w.disturbed = in.Bool()
	count := in.Len(MaxBodies)
	w.bodies = make([]Body, 0, count)
	var forms []*form
	var last ID
	for range count {
		b := Body{ID: last + ID(in.Uint32())}
		if !in.Check(b.ID > last, "bodies are out of order") {
			break
		}
		last = b.ID
		if known := in.UpTo(len(forms)); known > 0 {
			b.setForm(forms[known-1])
		} else {
			b.setForm(newForm(readShape(in)))
			forms = append(forms, b.form)
		}
		b.read(in)
		w.readMemory(in, &b)
		w.bodies = append(w.bodies, b)
	}
	return w
}

func (s *Shape) write(out *snap.Writer) {
	for _, f := range []float64{s.Mass, s.Friction, s.Bounce, s.Drag, s.Rolling, s.Skin, s.Round} {
		out.Float(f)
	}
	out.Vec(s.Core)
	out.Len(len(s.Spheres))
	for _, sphere := range s.Spheres {
		out.Vec(sphere.Centre)
		out.Float(sphere.Radius)
	}
}

func readShape(in *snap.Reader) Shape {
	s := Shape{Mass: in.Float(), Friction: in.Float(), Bounce: in.Float(), Drag: in.Float(), Rolling: in.Float(), Skin: in.Float()}
	s.Round, s.Core = in.Float(), in.Vec()
	for range in.Len(MaxSpheres) {
		s.Spheres = append(s.Spheres, Sphere{in.Vec(), in.Float()})
	}
	return s
}

func flag(set bool, bit int) int {
	if set {
		return bit
	}
	return 0
}

// isZero is false for -0, whose sign could reach a later hash.
func isZero(v vec.Vec) bool {
	return math.Float64bits(v.X)|math.Float64bits(v.Y)|math.Float64bits(v.Z) == 0
}

func (b *Body) write(out *snap.Writer) {
	flags := flag(b.Ghost, isGhost) | flag(b.driven, isDriven) | flag(b.asleep, isAsleep) |
		flag(!isZero(b.Velocity), hasVelocity) | flag(!isZero(b.Spin), hasSpin)
	out.Len(flags)
	out.Len(int(b.still))
	out.Uint(uint64(b.Group))
	out.Vec(b.Position)
	out.Quat(b.Rotation)
	if flags&hasVelocity != 0 {
		out.Vec(b.Velocity)
	}
	if flags&hasSpin != 0 {
		out.Vec(b.Spin)
	}
	if b.skin != nil {
		for _, offset := range b.skin {
			writeShort(out, offset)
		}
	}
}

func (b *Body) read(in *snap.Reader) {
	flags := in.UpTo(allFlags)
	b.Ghost, b.driven, b.asleep = flags&isGhost != 0, flags&isDriven != 0, flags&isAsleep != 0
	b.still, b.Group = uint8(in.UpTo(sleepSteps)), in.Uint32()
	b.Position, b.Rotation = in.Vec(), in.Quat()
	if flags&hasVelocity != 0 {
		b.Velocity = in.Vec()
	}
	if flags&hasSpin != 0 {
		b.Spin = in.Vec()
	}
	if b.skin != nil {
		for i := range b.skin {
			b.skin[i] = readShort(in)
		}
	}
}

func writeShort(out *snap.Writer, v [3]float32) {
	for _, f := range v {
		out.Float32(f)
	}
}

func readShort(in *snap.Reader) [3]float32 {
	return [3]float32{in.Float32(), in.Float32(), in.Float32()}
}

func (w *World) writeMemory(out *snap.Writer, b *Body) {
	count := 0
	for at := b.memory; at != 0; at = w.memory[at-1].next {
		count++
	}
	out.Len(count)
	for at := b.memory; at != 0; at = w.memory[at-1].next {
		m := &w.memory[at-1]
		out.Uint(uint64(m.key))
		out.Float32(m.push)
		writeShort(out, m.grip)
	}
}

// readMemory links a body's contacts in the order in which they were written.
func (w *World) readMemory(in *snap.Reader, b *Body) {
	for i := range in.Len(maxRemembered) {
		m := remembered{key: key(in.Uint()), push: in.Float32(), grip: readShort(in)}
		if !in.Check(m.push >= 0, "a contact pulls") {
			return
		}
		w.memory = append(w.memory, m)
		if at := int32(len(w.memory)); i == 0 {
			b.memory = at
		} else {
			w.memory[at-2].next = at
		}
	}
}
