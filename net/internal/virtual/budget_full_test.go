//go:build full

package virtual

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// ear notes how frames, poses and voice reach a player.
type ear struct {
	sync.Mutex
	// behind is how long after it was due each frame came, and voiceLate each packet of voice.
	behind, voiceLate []time.Duration
	poses             int
	// last is each speaker's latest packet, and gap the most that were missing in a row.
	last map[view.PlayerID]uint32
	gap  uint32
}

func (e *ear) arrived(a client.Arrival) {
	e.Lock()
	defer e.Unlock()
	for _, age := range a.Frames {
		e.behind = append(e.behind, age-a.Delay)
	}
	e.poses += len(a.Poses)
}

func (e *ear) hear(v client.VoicePacket) {
	e.Lock()
	defer e.Unlock()
	if last, known := e.last[v.Player]; known && v.Sequence > last {
		e.gap = max(e.gap, v.Sequence-last-1)
	}
	e.voiceLate, e.last[v.Player] = append(e.voiceLate, time.Since(v.Due)), v.Sequence
}

func (e *ear) take() (behind, voiceLate []time.Duration, poses int) {
	e.Lock()
	defer e.Unlock()
	behind, voiceLate, poses = e.behind, e.voiceLate, e.poses
	e.behind, e.voiceLate, e.poses = nil, nil, 0
	return behind, voiceLate, poses
}

// meet has everyone send poses at 60 Hz and change their walk twice a second, and the first few speak at 32 kbit/s.
func meet(d time.Duration, speakers int, crowd []*client.Client) {
	const step = time.Second / 300
	for beat := range int(d / step) {
		for i, c := range crowd {
			if (beat+i)%5 == 0 {
				c.SendPose(view.Rig{})
			}
			if (beat+7*i)%150 == 0 {
				_ = c.Send(&pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{}}})
			}
			if i < speakers && (beat+i)%6 == 0 {
				c.SendVoice(make([]byte, 80), time.Now())
			}
		}
		time.Sleep(step)
	}
}

func TestFullAt500KilobitsInARoomOf60TheWorldKeepsUpAndSpeechIsWhole(t *testing.T) {
	const speakers, seconds = 3, 10
	inRoom(t, relay.Config{Pinned: true, World: "../../relay/testdata/ball.toml"}, func(r *room) {
		var crowd []*client.Client
		for range 57 {
			crowd = append(crowd, r.joinOver(emulate.LastHop{}, client.Options{Simulation: pb.Simulation_SIMULATION_NONE}))
		}
		// In a crowd, it takes loss to be given datagrams.
		paths := []struct {
			ear
			transport client.Transport
			loss      float64
			player    *client.Client
		}{{transport: client.WebSocket}, {transport: client.Datagram, loss: 0.01}, {transport: client.Datagram, loss: 0.02}}
		for i := range paths {
			p := &paths[i]
			hop := emulate.LastHop{Delay: 10 * ms, DownRate: 500_000, Loss: p.loss, Seed: uint64(i)}
			p.player = r.joinOver(hop, client.Options{Arrived: p.arrived, Machine: machine.Machine{NoDatagrams: p.transport == client.WebSocket}})
			p.last = map[view.PlayerID]uint32{}
			p.player.Listen(client.Listener{Voice: p.hear})
		}
		meet(4*time.Second, speakers, crowd)
		for i := range paths {
			paths[i].take()
		}
		meet(seconds*time.Second, speakers, crowd)
		for i := range paths {
			p := &paths[i]
			behind, voiceLate, poses := p.take()
			heard := float64(len(voiceLate)) / (50 * speakers * seconds)
			r.Logf("by %s with %g%% loss: at most %v behind; %.1f%% of speech came, at most %v late and with %d missing in a row; %d poses a second",
				p.player.Status().Transport, 100*p.loss, slices.Max(behind), 100*heard, slices.Max(voiceLate), p.gap, poses/seconds)
			if p.player.Status().Transport != p.transport || slices.Max(behind) > 100*ms || heard < 0.98-p.loss || p.gap > 3 || slices.Max(voiceLate) > 100*ms || poses/seconds < 150 {
				r.Fail()
			}
		}
	})
}
