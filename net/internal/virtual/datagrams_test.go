package virtual

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

// joinOver seats a player behind a last hop.
func (r *room) joinOver(hop emulate.LastHop, options client.Options) *client.Client {
	options.Name, options.Machine.Dialer, options.Machine.Answerer = "ana", r.network.Path(func() time.Duration { return 0 }).Dial, r.network.Answer
	c, err := client.Join(emulate.WithLastHop(r.Context(), hop), r.relay.Invite(), options)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { _ = c.Close() })
	return c
}

func TestAvatarsNeverGoBackWhenPosesAreLostAndReordered(t *testing.T) {
	inRoom(t, relay.Config{Pinned: true}, func(r *room) {
		// Jitter of 40 ms puts some poses behind the next two, and some past their time.
		ana, ben := r.join(1, ms, 40*ms, 0), r.joinOver(emulate.LastHop{Delay: 30 * ms, Loss: 0.02}, client.Options{})
		var told, seen []float32
		var telling sync.Mutex
		ben.Listen(client.Listener{Pose: func(_ view.PlayerID, rig view.Rig) {
			telling.Lock()
			defer telling.Unlock()
			told = append(told, rig.Head.Position.X())
		}})
		time.Sleep(time.Second)
		const each = 0.005
		var v view.View
		var rig view.Rig
		for range 600 {
			rig.Head.Position[0] += each
			ana.SendPose(rig)
			time.Sleep(time.Second / 60)
			if ben.View(&v); v.Player(ana.Me()).Posed {
				seen = append(seen, v.Player(ana.Me()).Rig.Head.Position.X())
			}
		}
		var longest float32
		for i := range seen[1:] {
			longest = max(longest, seen[i+1]-seen[i])
		}
		telling.Lock()
		defer telling.Unlock()
		if !slices.IsSorted(told) || !slices.IsSorted(seen) || len(told) < 540 || longest > 4.5*each || ana.Status().Transport != client.Datagram {
			r.Errorf("of %d poses, in order: told %v, seen %v; the longest step was %g m", len(told), slices.IsSorted(told), slices.IsSorted(seen), longest)
		}
	})
}
