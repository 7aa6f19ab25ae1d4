package physics

import "github.com/tandem-vr/tandem/scene/internal/vec"

// roll is solveAlone written out for the commonest case: a rigid ball on open
// ground that touches nothing else and does not bounce. It reports whether b is one.
func (w *World) roll(b *Body) bool {
	f, s := b.form, w.scenery
	if b.paired || b.held || !f.round || b.skin != nil || len(s.solids) > 0 {
		return false
	}
	radius, v, spin := f.radius, b.Velocity, b.Spin
	gap, room := b.Position.Y-radius, s.wall-radius-margin
	lying := gap < margin && gap > -slop && b.acceleration.Y <= 0 && -v.Y < bounceSpeed-vec.Mul(b.acceleration.Y, w.dt+w.dt)
	if !lying || s.wall > 0 && b.Position.AddScaled(v, w.dt).Flat().LenSqr() > vec.Mul(room, room) {
		return false
	}
	b.touched = true
	fall := 0.0
	if gap > 0 {
		fall = -gap / w.dt
	}
	if v.Y >= fall {
		return true
	}
	push := vec.Mul(fall-v.Y, f.Mass)
	v.Y = fall
	if w.Grip != Frictionless {
		turn := vec.Mul(b.perInertia, radius)
		slip := vec.New(v.X+vec.Mul(spin.Z, radius), 0, v.Z-vec.Mul(spin.X, radius))
		grip := slip.Scale(-1 / (b.perMass + vec.Mul(turn, radius))).Limit(vec.Mul(f.Friction, push))
		v, spin = v.AddScaled(grip, b.perMass), spin.AddScaled(vec.New(-grip.Z, 0, grip.X), turn)
	}
	if f.Rolling > 0 {
		spin = spin.Sub(spin.Limit(vec.Mul(vec.Mul(vec.Mul(f.Rolling, push), radius), b.perInertia)))
	}
	b.Velocity, b.Spin, b.curve = v, spin, vec.Vec{}
	return true
}
