//go:build full

package echo

import (
	"math"
	"slices"
	"testing"
)

func TestFullHarderRooms(t *testing.T) {
	played, echo := talk()
	elsewhere, at := livingRoom, samples(2.5)
	elsewhere.seed = 9
	moved, nudged := elsewhere.echo(played), slices.Clone(echo)
	for n := at; n < len(echo); n++ {
		nudged[n] = 0.95*echo[n] + 0.3*moved[n]
	}
	sides := panned(speech(1, 120, 5), func(seconds float64) float64 { return math.Copysign(1, 2.5-seconds) })
	// Notes as the effects have them: pure tones, which repeat themselves, and clicks.
	notes := make([]float64, len(echo))
	for n := range notes {
		note, since := float64(n/(rate/4)), float64(n%(rate/4))/rate
		notes[n] = 0.3 * math.Exp(-20*since) * math.Sin(2*math.Pi*(300+math.Mod(note*note*137, 1900))*since)
	}
	effects := panned(notes, aside)
	for _, c := range []struct {
		name   string
		played [2][]float64
		echo   []float64
		from   float64
	}{
		{"an overdriven speaker", played, room{seed: 3, delay: 0.03, ringing: 0.3, gain: 1, overdriven: 0.25}.echo(played), 3},
		{"a faint echo and a fast clock", played, room{seed: 4, delay: 0.25, ringing: 0.3, gain: 0.3, drift: -300}.echo(played), 3},
		{"next to no delay", played, room{seed: 5, delay: 0.01, ringing: 0.2, gain: 1}.echo(played), 3},
		{"a microphone that is moved", played, slices.Concat(echo[:at], moved[at:]), 2.8},
		{"someone who leans forward", played, nudged, 2.5},
		{"a voice from the other side", sides, livingRoom.echo(sides), 2.5},
		{"effects", effects, livingRoom.echo(effects), 3},
	} {
		heard := mixed(c.echo)
		wantLess(t, c.name, heard, cancel(New(), c.played, heard), c.from, 5)
	}
}

func TestFullSpeechIsWholeAgainSoonAfterHeadphonesArePluggedIn(t *testing.T) {
	played, echo := talk()
	near, at, from := after(2, speech(2, 200, 5)), samples(1.5), samples(3.5)
	heard := mixed(slices.Concat(echo[:at], make([]float64, len(echo)-at)), near)
	if got := intelligibility(near[from:], cancel(New(), played, heard)[from:]); !(got > 0.97) {
		t.Errorf("STOI is %.2f", got)
	}
}

func TestFullAQuietPlayerIsUnderstoodBesideLoudSpeakers(t *testing.T) {
	played, _ := talk()
	near, from := after(3, speech(6, 170, 5)), samples(3)
	heard := mixed(room{seed: 2, delay: 0.2, ringing: 0.4, gain: 6, drift: -80}.echo(played), near)
	before, now := intelligibility(near[from:], heard[from:]), intelligibility(near[from:], cancel(New(), played, heard)[from:])
	if t.Logf("STOI is %.2f, and %.2f unprocessed, with an echo %.0f dB louder", now, before, less(heard, near, 3, 5)); !(now > 0.7) {
		t.Fail()
	}
}

func TestFullAnEchoThatMovesIsSoonGoneAgain(t *testing.T) {
	played, echo := talk()
	at := samples(2.5)
	heard := mixed(slices.Concat(echo[:at], after(0.2, echo)[at:]))
	wantLess(t, "200 ms more delay", heard, cancel(New(), played, heard), 2.8, 5)
}

func TestFullNothingComesBackWhenAMicrophoneIsOpenedAgain(t *testing.T) {
	played, echo := talk()
	c, heard, at := New(), mixed(echo), samples(2.5)
	cancel(c, [2][]float64{played[0][:at], played[1][:at]}, heard[:at])
	c.Restart()
	// The speakers went on for a while, of which the microphone caught nothing.
	heard = heard[at+samples(0.07):]
	wantLess(t, "after a restart", heard, cancel(c, [2][]float64{played[0][at:], played[1][at:]}, heard), 0.05, 2)
}
