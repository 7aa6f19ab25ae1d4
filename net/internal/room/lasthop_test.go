package room_test

import (
	"testing"

	"github.com/tandem-vr/tandem/net/internal/order"
)

func (p *player) onDatagrams() bool { return p.session.Status(p.now).Datagrams }

func TestTwoPercentLossWithFourMillisecondsToSpareMakesAlmostNothingLate(t *testing.T) {
	const hop, spare = 15 * ms, 4 * ms
	late := func(onWebSocket bool, span int64) float64 {
		c := newCluster(t, 1, oneBall(t), 0)
		c.spec.DelayUs, c.spec.Pinned = uint32(order.Needed(hop+spare)-5*ms), true
		c.start()
		for range 4 {
			p := c.join(c.relays[0])
			p.hop, p.trouble.Loss, p.onWebSocket = hop, 0.02, onWebSocket
		}
		c.run(5 * second)
		for _, p := range c.players {
			p.forget()
		}
		c.run(span)
		late, received := 0, 0
		for _, p := range c.players {
			late, received = late+p.late, received+p.received
		}
		t.Logf("on the WebSocket %v: %d of %d were late; %d bytes a second crossed each hop", onWebSocket, late, received, int64(c.players[0].sent)*second/span)
		if !onWebSocket {
			c.agree()
		}
		return float64(late) / float64(received)
	}
	if datagrams, webSocket := late(false, 60*second), late(true, 5*second); !(datagrams <= 0.0005) || !(webSocket > 0.02) {
		t.Fail()
	}
}

func TestAPlayerWhoseUDPIsBlockedOrStopsPlaysOnAndComesBackToIt(t *testing.T) {
	c := newCluster(t, 1, oneBall(t), 0).start()
	blocked, cut := c.join(c.relays[0]), c.join(c.relays[0])
	blocked.blocksUDP = true
	c.run(2 * second)
	if blocked.onDatagrams() || !cut.onDatagrams() || blocked.late > 0 || blocked.received == 0 {
		t.Fatalf("on datagrams: %v and %v; %d of %d were late", blocked.onDatagrams(), cut.onDatagrams(), blocked.late, blocked.received)
	}
	// The relay keeps the channel through the shorter outage, and makes new offers during the longer.
	for _, test := range []struct{ outage, backWithin int64 }{{second, 300 * ms}, {20 * second, 5 * second}} {
		cut.forget()
		cut.blocksUDP = true
		if c.run(test.outage); cut.onDatagrams() || cut.longestGap > 300*ms {
			t.Errorf("%+v: frames paused for %d ms", test, cut.longestGap/ms)
		}
		cut.blocksUDP = false
		if c.run(test.backWithin); !cut.onDatagrams() || cut.snapshots > 0 || cut.connections != 1 {
			t.Errorf("%+v: on datagrams %v, after %d snapshots and %d connections", test, cut.onDatagrams(), cut.snapshots, cut.connections)
		}
	}
	if c.agree(); c.counts.Fallbacks.Load() != 2 || c.counts.OnDatagrams.Load() != 1 {
		t.Errorf("%d fallbacks are counted, and %d players on datagrams", c.counts.Fallbacks.Load(), c.counts.OnDatagrams.Load())
	}
}

func TestWhenEverybodyStallsFewTrialsRunAndTheLossyPlayerGetsOne(t *testing.T) {
	c := newCluster(t, 1, oneBall(t), 0).start()
	c.counts.Guests.Add(100)
	for range 12 {
		p := c.join(c.relays[0])
		p.hopJitter, p.playing = 8*ms, false
	}
	lossy := c.players[11]
	lossy.trouble.Loss = 0.02
	c.run(12 * second)
	if tried := c.counts.Trials.Load(); !lossy.onDatagrams() || c.counts.OnDatagrams.Load() != 1 || tried != 6 {
		t.Errorf("the lossy player is on datagrams: %v, of %d; %d trials are counted", lossy.onDatagrams(), c.counts.OnDatagrams.Load(), tried)
	}
}

func TestACrowdedRelaySpendsDatagramsOnlyOnLossyPaths(t *testing.T) {
	c := newCluster(t, 1, oneBall(t), 0).start()
	early := c.join(c.relays[0])
	c.run(second)
	c.counts.Guests.Add(100)
	early.forget()
	clean, jittery, lossy := c.join(c.relays[0]), c.join(c.relays[0]), c.join(c.relays[0])
	jittery.hopJitter, lossy.trouble.Loss = 20*ms, 0.02
	c.run(8 * second)
	if early.onDatagrams() || clean.onDatagrams() || !lossy.onDatagrams() || early.longestGap > 15*ms {
		t.Errorf("on datagrams: early %v, clean %v, lossy %v; frames paused for %d ms", early.onDatagrams(), clean.onDatagrams(), lossy.onDatagrams(), early.longestGap/ms)
	}
	lossy.trouble.Loss = 0
	c.run(14 * second)
	if c.agree(); lossy.onDatagrams() || jittery.onDatagrams() || c.counts.Trials.Load() != 1 {
		t.Errorf("on datagrams: mended %v, jittery %v; %d trials", lossy.onDatagrams(), jittery.onDatagrams(), c.counts.Trials.Load())
	}
}
