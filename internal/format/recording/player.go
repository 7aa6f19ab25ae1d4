package recording

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// The limits of a player's speed.
const (
	SlowestSpeed = 1.0 / 8
	FastestSpeed = 16
)

// playEvery is how often events and voice are handed on, however slow the window is.
const playEvery = 10 * time.Millisecond

// Player plays a file by the clock. To voice and sound it looks like a room.
// It is safe for any number of goroutines.
type Player struct {
	file    *File
	stop    context.CancelFunc
	playing sync.WaitGroup

	mu        sync.Mutex
	cursor    cursor
	pictures  pictureCursor
	movedAt   time.Time
	speed     float64
	paused    bool
	listeners []*client.Listener
}

// Playback is where a player is.
type Playback struct {
	At, Length time.Duration
	Speed      float64
	Paused     bool
	// Problem is a sentence on a part that could not be read, or empty.
	Problem string
}

// Play starts at the beginning. Closing the player leaves the file open.
func Play(file *File) (*Player, error) {
	p := &Player{file: file, cursor: cursor{file: file}, speed: 1}
	p.Seek(0)
	ctx, stop := context.WithCancel(context.Background())
	p.stop = stop
	p.playing.Go(func() {
		for {
			select {
			case <-time.After(playEvery):
				p.do(func() {})
			case <-ctx.Done():
				return
			}
		}
	})
	return p, nil
}

// Close stops playing.
func (p *Player) Close() {
	p.stop()
	p.playing.Wait()
}

// Stage is the recording's, with the meshes that this release draws avatars with.
func (p *Player) Stage() *view.Stage { return p.file.stage }

// View fills v with the moment that is being played.
func (p *Player) View(v *view.View) { p.do(func() { p.cursor.view(v) }) }

// Seek goes to a time, within the recording.
func (p *Player) Seek(at time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cursor.seek(min(max(at, 0), p.file.Length()).Microseconds())
	p.movedAt = time.Now()
}

// SetPaused pauses or plays. Playing from the end starts again.
func (p *Player) SetPaused(paused bool) {
	p.do(func() {
		if p.paused = paused; !paused && micros(p.cursor.at) >= p.file.Length() {
			p.cursor.seek(0)
		}
	})
}

// SetSpeed sets how fast it plays. Voice is heard only at 1.
func (p *Player) SetSpeed(speed float64) {
	p.do(func() { p.speed = min(max(speed, SlowestSpeed), FastestSpeed) })
}

// Playback returns where the player is now.
func (p *Player) Playback() (now Playback) {
	p.do(func() {
		now = Playback{At: micros(p.cursor.at), Length: p.file.Length(), Speed: p.speed, Paused: p.paused, Problem: p.file.Warning}
		if p.cursor.damage != nil {
			now.Problem = "A part is skipped: " + p.cursor.damage.Error() + "."
		}
	})
	return now
}

// Listen is as a client's, for Event and Voice.
func (p *Player) Listen(l client.Listener) (stop func()) {
	p.do(func() { p.listeners = append(slices.Clone(p.listeners), &l) })
	return func() {
		p.do(func() {
			p.listeners = slices.DeleteFunc(slices.Clone(p.listeners), func(other *client.Listener) bool { return other == &l })
		})
	}
}

// Me is nobody, so every voice is heard, from wherever the camera is.
func (*Player) Me() view.PlayerID { return 0 }

// SendSpeech drops what is said to a recording.
func (*Player) SendSpeech([]byte, time.Time, float32) {}

// do moves the cursor to the present, runs f under the lock, and then tells the listeners what was passed.
func (p *Player) do(f func()) {
	p.mu.Lock()
	var passed []*pb.RecordingEntry
	now := time.Now()
	if !p.paused {
		// After a suspend it goes on from where it was.
		step := time.Duration(float64(min(now.Sub(p.movedAt), time.Second)) * p.speed)
		to := min(micros(p.cursor.at)+step, p.file.Length())
		p.cursor.advance(to.Microseconds(), func(e *pb.RecordingEntry) { passed = append(passed, e) })
		p.paused = to == p.file.Length()
	}
	p.movedAt = now
	at, audible, listeners := p.cursor.at, p.speed == 1, p.listeners
	f()
	p.mu.Unlock()
	for _, entry := range passed {
		for _, l := range listeners {
			if event := entry.GetEvent(); event != nil && l.Event != nil {
				l.Event(wire.DecodeEvent(event))
			}
			if voice := entry.GetVoice(); voice != nil && l.Voice != nil && audible {
				l.Voice(client.VoicePacket{
					Player: view.PlayerID(voice.GetPlayer()), Sequence: voice.GetSequence(),
					Due: now.Add(micros(voice.GetStampUs() - at)), Opus: voice.GetOpus(),
				})
			}
		}
	}
}
