// Package voice is all that a player says and hears in a room: the microphone without its echo,
// Opus both ways, a jitter buffer for each speaker, and the world's sounds.
package voice

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

// Mode says when the microphone is heard.
type Mode uint8

const (
	// Muted keeps the microphone closed.
	Muted Mode = iota
	PushToTalk
	Open
)

// Room is the part of a client that voice needs.
type Room interface {
	Me() view.PlayerID
	View(*view.View)
	Listen(client.Listener) (stop func())
	SendSpeech(opus []byte, captured time.Time, loudness float32)
}

// State is what a screen shows.
type State struct {
	Mode Mode
	// Level is the microphone's, from 0 at -60 dB to 1 at full scale.
	Level    float32
	Speaking bool
	// Device is the chosen microphone; empty is the system's default.
	Device string
	// Problem says why the player cannot hear or speak, or empty.
	Problem string
}

// Microphone is the state as a panel shows it, for controls with this push-to-talk button.
func (s State) Microphone(button string) panel.Microphone {
	return panel.Microphone{Mode: int(s.Mode), Level: s.Level, Speaking: s.Speaking, Problem: s.Problem, TalkButton: button}
}

// Voice outlives rooms. It is safe for any number of goroutines.
type Voice struct {
	mixer   *sound.Mixer
	changed chan struct{}
	close   func()
	// mouth has its own lock, so that encoding never holds up a screen.
	mouth mouth

	mu       sync.Mutex
	state    State
	pushed   bool
	diverted bool
	// keepsEcho turns echo cancellation off.
	keepsEcho bool
	// fedAt is when a microphone last gave samples, or was unmuted.
	fedAt   time.Time
	devices []string
	// listDevices asks the microphone's goroutine for a new list.
	listDevices bool
	visit       *visit
}

// New returns a voice that is muted.
func New(mixer *sound.Mixer) *Voice {
	v := &Voice{mixer: mixer, changed: make(chan struct{}, 1)}
	v.state.Problem = microphoneProblem
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		v.tendMicrophone(ctx)
	}()
	v.close = func() {
		cancel()
		select {
		case <-done:
		case <-time.After(closePatience):
		}
	}
	return v
}

// Enter starts to speak into a room and to hear it. head returns the player's
// own undelayed head, relative to their body, or in the world if they have none.
func (v *Voice) Enter(room Room, head func() view.Pose) { v.swap(newVisit(v.mixer, room, head)) }

// Leave ends what Enter began.
func (v *Voice) Leave() { v.swap(nil) }

func (v *Voice) swap(next *visit) {
	var last *visit
	v.change(func() { last, v.visit = v.visit, next })
	if last != nil {
		last.end()
	}
}

// Close leaves the room and closes the microphone.
func (v *Voice) Close() {
	v.Leave()
	v.close()
}

// SetMode chooses when the microphone is heard.
func (v *Voice) SetMode(mode Mode) {
	v.change(func() {
		if v.state.Mode == Muted {
			v.fedAt = time.Now()
		}
		v.state.Mode = mode
	})
}

// SetDevice chooses a microphone by one of the names from Devices, or the default by none.
func (v *Voice) SetDevice(name string) { v.change(func() { v.state.Device = name }) }

// CancelEcho says whether what the speakers play is taken out of this computer's microphone, as it is at first.
func (v *Voice) CancelEcho(on bool) { v.change(func() { v.keepsEcho = !on }) }

// Push says whether the push-to-talk button is held.
func (v *Voice) Push(held bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.pushed = held
}

// Devices names the microphones as last seen, and has them looked for again. It does not wait.
func (v *Voice) Devices() (names []string) {
	v.change(func() { names, v.listDevices = v.devices, true })
	return names
}

// State returns how things are now.
func (v *Voice) State() State {
	v.mu.Lock()
	state := v.state
	if v.diverted {
		state.Problem = ""
	}
	if state.Problem == "" && v.silent() {
		state.Problem = "You cannot be heard: waiting for the microphone."
	}
	v.mu.Unlock()
	state.Problem = strings.TrimSpace(v.mixer.Problem() + " " + state.Problem)
	if state.Mode != Muted {
		state.Level, state.Speaking = v.mouth.meter(time.Now())
	}
	return state
}

// SetVolume sets how loud a player of this room is, from 0 to 2.
func (v *Voice) SetVolume(player view.PlayerID, volume float32) {
	if here := v.here(); here != nil {
		here.mu.Lock()
		defer here.mu.Unlock()
		here.volumes[player] = min(max(volume, 0), 2)
	}
}

// Volume returns how loud a player is: 1 unless it was set.
func (v *Voice) Volume(player view.PlayerID) float32 {
	if here := v.here(); here != nil {
		here.mu.Lock()
		defer here.mu.Unlock()
		return here.volumeOf(player)
	}
	return 1
}

// Divert gives the speakers and the microphone to a headset until stop is called.
// See [sound.Mixer.Divert] for play.
func (v *Voice) Divert(play func(pcm []byte)) (stop func()) {
	v.change(func() { v.diverted = true })
	undivert := v.mixer.Divert(play)
	return sync.OnceFunc(func() {
		undivert()
		v.change(func() { v.diverted = false })
	})
}

// Feed takes what a microphone has just captured: 16-bit little-endian mono at 48 kHz.
func (v *Voice) Feed(pcm []byte) {
	v.mu.Lock()
	mode, pushed, here := v.state.Mode, v.pushed, v.visit
	v.fedAt = time.Now()
	v.mu.Unlock()
	if mode == Muted {
		return
	}
	var send func([]byte, time.Time, float32)
	if here != nil {
		send = here.room.SendSpeech
	}
	v.mouth.feed(pcm, time.Now(), mode == Open || pushed, send)
}

func (v *Voice) here() *visit {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.visit
}

func (v *Voice) change(edit func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	edit()
	select {
	case v.changed <- struct{}{}:
	default:
	}
}
