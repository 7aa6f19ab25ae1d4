package room_test

import (
	"testing"

	"github.com/tandem-vr/tandem/net/internal/order"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// inParts is playing with an automatic delay, which is too short for whole frames.
func inParts(t *testing.T) *cluster {
	c := newCluster(t, 1, oneBall(t), 0, 18, 36)
	c.spec.DelayUs = 0
	for _, r := range c.start().relays {
		c.join(r)
	}
	if c.run(10 * second); c.newest.GetLagUs() != order.Lag || c.arbiter() != c.relays[1] {
		t.Fatalf("the last frame is %v", c.newest)
	}
	for _, p := range c.players {
		p.forget()
	}
	return c
}

func TestAGrabSealedInPartsIsPresentedOneDelayAfterItsStamp(t *testing.T) {
	c, grabs := inParts(t), 0
	c.witness = func(p *player, event view.Event) {
		if event.Stamp == 0 {
			return
		}
		grabs++
		if took := p.session.Time(c.now) - event.Stamp - int64(c.frames[frameID{c.newest.GetEpoch(), event.Tick - 1}].GetDelayUs()); took < 0 || took > 50 {
			t.Fatalf("%s was handed %v %d µs after it was due", p.name, event, took)
		}
	}
	if c.run(10 * second); grabs < 100 || c.newest.GetDelayUs() > 48*ms {
		t.Errorf("%d events, with a delay of %d µs", grabs, c.newest.GetDelayUs())
	}
	c.agree()
}

func TestFramesAreWholeWhereTheDelayAllowsOrAPlayerNeedsThat(t *testing.T) {
	c := playing(t)
	if c.run(4 * second); c.newest.GetLagUs() != 0 {
		t.Error("frames are sealed in parts at 65 ms")
	}
	c = inParts(t)
	c.tamper = func(_ *player, m *pb.ClientMessage) {
		if hello := m.GetHello(); hello != nil {
			hello.TakesPrefixes = false
		}
	}
	c.join(c.relays[0])
	if c.run(2 * second); c.newest.GetLagUs() != 0 {
		t.Error("frames are sealed in parts for a player who takes no prefixes")
	}
	c.wantDelay(53*ms, 56*ms)
	c.agree()
}

// crashInMidFrame has a player chat, and stops the arbiter once that has gone out in a prefix. It returns how often each player then reads it.
func (c *cluster) crashInMidFrame(before func()) map[*player]int {
	said := map[*player]int{}
	c.witness = func(p *player, event view.Event) {
		if event.Kind == view.Said {
			said[p]++
		}
	}
	p, chat := c.players[0], &pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: "hello"}}}
	c.run(order.Tick - (p.session.Time(c.now)-c.newest.GetStartUs())%order.Tick + ms)
	if err := p.session.Send(c.now, chat); err != nil {
		c.t.Fatal(err)
	}
	p.made = append(p.made, chat)
	p.arm()
	before()
	c.run(order.SealAge(int64(c.newest.GetDelayUs()), order.Lag) + ms)
	c.relays[1].crash()
	c.run(100 * ms)
	if said[p] != 1 {
		c.t.Fatal("the chat did not go ahead in a prefix")
	}
	return said
}

func TestASuccessorKeepsThePrefixThatPlayersHaveApplied(t *testing.T) {
	c := inParts(t)
	said := c.crashInMidFrame(func() {})
	c.run(3 * second)
	for _, p := range []*player{c.players[0], c.players[2]} {
		if p.snapshots > 0 || said[p] != 1 {
			t.Errorf("%s reloaded %d times, and read the chat %d times", p.name, p.snapshots, said[p])
		}
	}
	c.agree()
}

func TestAPrefixThatTheSuccessorNeverHadIsUndoneAndNotPresentedTwice(t *testing.T) {
	c := inParts(t)
	first, last := c.relays[0], c.relays[2]
	// The prefix reaches only the first relay, which then crashes too.
	said := c.crashInMidFrame(func() {
		c.after(21*ms, func() { last.side = 1 })
	})
	first.crash()
	c.rejoin()
	first.start()
	c.run(4 * second)
	if p := c.players[0]; p.snapshots == 0 || said[p] != 1 || said[c.players[2]] != 1 {
		t.Errorf("after %d reloads, the players read the chat %d and %d times", p.snapshots, said[p], said[c.players[2]])
	}
	c.agree()
}
