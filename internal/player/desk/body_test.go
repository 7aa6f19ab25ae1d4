package desk

import (
	"math"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/scene/view"
)

// recorder is a pilot whose right hand takes a ball whenever it closes, if there is one.
type recorder struct {
	ball, closed   bool
	last           pilot.Controls
	grabs, rumbles int
	throws         []float32
	reach          float32
}

func (r *recorder) Set(c pilot.Controls) {
	hand := c.Hands[view.Right]
	switch closed := hand.Trigger > 0; {
	case closed && !r.closed:
		r.grabs++
	case !closed && r.closed && r.ball:
		r.throws = append(r.throws, hand.Throw)
	}
	if hand.Primary && !r.last.Hands[view.Right].Primary {
		r.rumbles++
	}
	r.closed, r.last = hand.Trigger > 0, c
}

func (r *recorder) State() (s pilot.State) {
	if r.ball && r.closed {
		s.Hands[view.Right].Held = 1
	}
	return s
}

func (r *recorder) Reach(side view.Side, metres float32) {
	if side == view.Right {
		r.reach += metres
	}
}

// play runs a frame of 100 ms for each letter: t taps the right hand's button, p presses it,
// h holds it, q puts down, m opens a menu and r taps the rumble.
func play(r *recorder, script string) {
	b, now := Body{Sensitivity: 1}, time.Unix(0, 0)
	for _, letter := range script {
		var in Intent
		in.Buttons[RightHand] = Button{Pressed: letter == 't' || letter == 'p', Down: letter == 'p' || letter == 'h'}
		in.Buttons[PutDown].Pressed, in.Buttons[Rumble].Pressed = letter == 'q', letter == 'r'
		if letter == 'm' {
			b.Relax()
		}
		now = now.Add(100 * time.Millisecond)
		b.Drive(r, now, &in)
	}
}

func TestOneButtonGrabsCarriesAndThrows(t *testing.T) {
	const kept = -1
	for script, want := range map[string]float32{
		"t......":          kept,
		"ph.....":          kept,
		"t..t":             softest,
		"tt":               softest,
		"t.phhhhhhhhhhhh.": strongest,
		"phhhhhh.":         0,
		"t..q":             0,
		"t.phhm..":         kept,
	} {
		r := &recorder{ball: true}
		play(r, script)
		if r.grabs != 1 || want == kept && len(r.throws) > 0 || want != kept && (len(r.throws) != 1 || r.throws[0] != want) {
			t.Errorf("%s: %d grabs and throws of %v, want %v", script, r.grabs, r.throws, want)
		}
	}
}

func TestTapsInSuccessiveFramesAllCount(t *testing.T) {
	r := new(recorder)
	if play(r, "tttrrr"); r.grabs != 3 || r.rumbles != 3 {
		t.Errorf("%d grabs and %d rumbles, want 3 of each", r.grabs, r.rumbles)
	}
}

func TestHandsAimWhereTheHeadLooks(t *testing.T) {
	r, b := new(recorder), Body{Sensitivity: 1}
	b.Drive(r, time.Unix(0, 0), &Intent{Look: mgl32.Vec2{math.Pi / 2, 0}, Walk: mgl32.Vec2{1, 1}, Wheel: 2})
	for _, pose := range []view.Pose{r.last.Head, r.last.Hands[view.Left].Aim, r.last.Hands[view.Right].Aim} {
		if ahead := pose.Rotation.Rotate(mgl32.Vec3{0, 0, -1}); ahead[0] < 0.999 || mgl32.Abs(pose.Position[2]) > 1e-4 {
			t.Errorf("after a quarter turn to the right, %v faces %v", pose.Position, ahead)
		}
	}
	if pace := r.last.Hands[view.Left].Stick.Len(); pace > 1.001 || r.reach != 2*wheelReach {
		t.Errorf("a diagonal walk has pace %v, and the wheel reached %v", pace, r.reach)
	}
}

func TestNoButtonDoesTwoThings(t *testing.T) {
	seen := map[string]Action{}
	for action := range actions {
		for _, name := range append(action.Names(), "gamepad "+action.Name(true)) {
			if other, taken := seen[name]; taken && name != "gamepad " {
				t.Errorf("%s is for actions %d and %d", name, other, action)
			}
			seen[name] = action
		}
	}
}

func TestArmsHangUntilOnePointsWhereThePlayerAims(t *testing.T) {
	for _, pitch := range []float32{-1, 0, 1} {
		r, b, now := new(recorder), Body{Pitch: pitch}, time.Unix(0, 0)
		var in Intent
		if b.Drive(r, now, &in); r.last.Hands[view.Left].Lowered != 1 || r.last.Hands[view.Right].Lowered != 1 {
			t.Errorf("idle hands are %+v", r.last.Hands)
		}
		in.Buttons[Point].Down = true
		b.Drive(r, now.Add(time.Second), &in)
		hand := r.last.Hands[view.Right]
		arm := hand.Grip.Position.Sub(mgl32.Vec3{0.17, pilot.EyeHeight - 0.29, 0})
		if hand.Lowered != 0 || r.last.Hands[view.Left].Lowered != 1 || arm.Len() > 0.75 || arm.Normalize().Dot(b.Look().Rotate(forward)) < 0.85 || hand.Grip.Rotation.Rotate(forward).Dot(b.Look().Rotate(forward)) < 0.999 {
			t.Errorf("aiming %v up, the arm runs along %v to %+v", pitch, arm, hand)
		}
	}
}
