package room_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// playing returns three relays 18 ms apart, with a player at each and the arbiter in the middle.
func playing(t *testing.T) *cluster {
	c := newCluster(t, 1, oneBall(t), 0, 18, 36).start()
	for _, r := range c.relays {
		c.join(r)
	}
	c.run(6 * second)
	if c.arbiter() != c.relays[1] {
		t.Fatalf("the arbiter is not in the middle: %v", c.players[0].status)
	}
	for _, p := range c.players {
		p.forget()
	}
	return c
}

func TestTheArbiterMovesToThePlayersUnnoticed(t *testing.T) {
	c := playing(t)
	for _, p := range c.players[1:] {
		p.Send(&pb.ClientMessage{Body: &pb.ClientMessage_Goodbye{Goodbye: new(pb.Goodbye)}})
	}
	c.run(4 * second)
	if p := c.players[0]; c.arbiter() != c.relays[0] || p.snapshots+p.late != 0 || p.longestGap > 30*ms || p.received == 0 {
		t.Errorf("arbiter %s, %d reloads, %d late of %d, a gap of %d µs", p.status.GetArbiter(), p.snapshots, p.late, p.received, p.longestGap)
	}
	c.agree()
}

func TestPlayResumesSoonAfterACrash(t *testing.T) {
	for name, test := range map[string]struct {
		victim int
		// The store elects a leader for storeDown. own and others are the longest that the victim's player, and any other, may go without frames.
		storeDown, own, others int64
	}{
		"of the arbiter":                     {1, 0, 1500 * ms, 1500 * ms},
		"of the arbiter, that led the store": {1, 9 * second, 11 * second, 11 * second},
		"of another relay":                   {0, 0, 700 * ms, 15 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			c := playing(t)
			victim := c.relays[test.victim]
			c.storeDownUntil = c.now + test.storeDown
			victim.crash()
			c.run(test.storeDown + 3*second)
			for _, p := range c.players {
				t.Logf("%s went %d ms without frames", p.name, p.longestGap/ms)
				if p.home == victim && p.longestGap > test.own || p.home != victim && (p.longestGap > test.others || p.snapshots > 0) {
					t.Errorf("%s had a gap of %d ms and %d reloads", p.name, p.longestGap/ms, p.snapshots)
				}
			}
			c.agree()
		})
	}
}

func TestAnotherRelaysCrashCostsOnlyItsOwnPlayers(t *testing.T) {
	c := playing(t)
	c.storeDownUntil = c.now + 9*second
	c.relays[0].crash()
	c.run(3 * second)
	for _, p := range c.players[1:] {
		if p.longestGap > 15*ms || p.snapshots > 0 {
			t.Errorf("%s had a gap of %d ms and %d reloads", p.name, p.longestGap/ms, p.snapshots)
		}
	}
	c.agree()
}

func TestAMinorityStopsSaysWhyAndRejoins(t *testing.T) {
	c := playing(t)
	c.relays[1].side = 1
	if c.run(1500 * ms); c.players[1].status.GetStalled() == "" {
		t.Error("after 1.5 s, the player who is cut off has not been told")
	}
	c.run(2500 * ms)
	if p := c.players[1]; !strings.Contains(p.status.GetStalled(), "reaches 1 of 3") || c.now-p.framedAt < 2*second {
		t.Errorf("the player who is cut off has the status %v, and had a frame %d ms ago", p.status, (c.now-p.framedAt)/ms)
	}
	if p := c.players[0]; p.status.GetStalled() != "" || !p.sees(c.players[1]).Away {
		t.Errorf("the majority has the status %v, and sees %v", p.status, p.sees(c.players[1]))
	}
	c.rejoin()
	c.agree()
}

func TestWithTwoRelaysTheArbiterCarriesOn(t *testing.T) {
	c := newCluster(t, 1, oneBall(t), 0, 10).start()
	p := c.join(c.relays[0])
	c.run(4 * second)
	p.forget()
	c.relays[1].crash()
	c.run(4 * second)
	if p.longestGap > 15*ms {
		t.Errorf("a gap of %d ms", p.longestGap/ms)
	}
	c.agree()
}

func TestADrainingArbiterHandsOverWithNoRewind(t *testing.T) {
	c := playing(t)
	c.relays[1].stop()
	c.run(3 * second)
	if p := c.players[0]; c.relays[1].room != nil || p.longestGap > 60*ms || p.snapshots > 0 {
		t.Errorf("a gap of %d ms and %d reloads", p.longestGap/ms, p.snapshots)
	}
	c.agree()
}

func TestRoomsSurviveARestartOfEveryRelay(t *testing.T) {
	for name, test := range map[string]struct {
		stop     func(*relay)
		mostLost uint64
	}{"killed": {(*relay).crash, 500}, "stopped": {(*relay).stop, 0}} {
		t.Run(name, func(t *testing.T) {
			c := playing(t)
			c.run(2 * second)
			for _, r := range c.relays {
				test.stop(r)
			}
			c.run(4 * second)
			last := c.newest
			c.start().run(4 * second)
			c.agree()
			kept := slices.IndexFunc(c.order(), func(f *pb.Frame) bool { return f.GetEpoch() > last.GetEpoch() })
			if lost := last.GetTick() - uint64(kept); lost > test.mostLost || c.players[0].seats != 1 {
				t.Errorf("%d frames were lost, and a player has had %d seats", lost, c.players[0].seats)
			}
		})
	}
}

func TestAnArbiterThatSleptDoesNotUndoWhatTheStoreHolds(t *testing.T) {
	c := playing(t)
	c.relays[1].side = 1
	c.players[1].link.cut()
	c.players[1].refusal = wire.Refuse(wire.Left, "")
	c.run(20 * second)
	reached := c.newest.GetTick()
	c.relays[0].crash()
	c.relays[2].crash()
	c.rejoin()
	c.relays[0].start()
	c.relays[2].start()
	c.run(8 * second)
	if c.agree(); c.newest.GetTick() < reached {
		t.Errorf("the room went back from tick %d to %d", reached, c.newest.GetTick())
	}
}

func TestAnEmptyRoomDoesNothing(t *testing.T) {
	c := playing(t)
	for _, p := range c.players {
		p.Send(&pb.ClientMessage{Body: &pb.ClientMessage_Goodbye{Goodbye: new(pb.Goodbye)}})
	}
	c.run(4 * second)
	last := c.newest
	c.run(600 * second)
	for _, r := range c.relays {
		if !r.room.Summary().Resting || c.newest != last || c.saved.GetLast().GetTick() != last.GetTick() {
			t.Errorf("%s is not at rest, or the last frame is not saved", r.name)
		}
	}
	c.join(c.relays[2])
	c.run(500 * ms)
	if c.players[3].simulator.State == nil {
		t.Error("a joiner is not in after 500 ms")
	}
	c.agree()
}

func TestASilentPlayerIsSoonAwayAndAShortStallIsNot(t *testing.T) {
	c := playing(t)
	silent, witness := c.players[0], c.players[2]
	for range 5 {
		silent.stalledUntil = c.now + 300*ms
		c.run(second)
	}
	for _, frame := range c.order() {
		if slices.ContainsFunc(frame.GetInputs(), func(in *pb.OrderedInput) bool { return in.GetInput().GetPresence() != nil }) {
			t.Fatal("stalls of 300 ms made a player away")
		}
	}
	silent.stalledUntil = c.now + 2*second
	c.run(1500 * ms)
	if !witness.sees(silent).Away {
		t.Error("a player is present after 1.5 s of silence")
	}
	c.agree()
}

func TestAnOldConnectionCannotEvictANewOne(t *testing.T) {
	c := playing(t)
	p := c.players[0]
	p.connections += 5
	p.connect(c.relays[2])
	c.run(second)
	for _, r := range c.relays {
		old := &player{cluster: c, name: p.name, hop: ms, connections: 2}
		old.connect(r)
		c.run(second)
		if old.welcomed || old.refusal == nil || old.refusal.Reason != wire.Replaced {
			t.Errorf("at %s, an old connection got %v", r.name, old.refusal)
		}
	}
	if c.agree(); p.refusal != nil || p.seats != 1 || p.link.relay != c.relays[2] {
		t.Errorf("the new connection got %v, and has had %d seats", p.refusal, p.seats)
	}
}

func TestAFullRoomRefusesUntilASeatHasLongBeenEmpty(t *testing.T) {
	c := newCluster(t, 1, oneBall(t), 0, 18, 36)
	c.spec.Size = 1
	first := c.start().join(c.relays[0])
	c.run(second)
	first.link.cut()
	first.refusal = wire.Refuse(wire.Left, "")
	early := c.join(c.relays[2])
	c.run(6 * second)
	late := c.join(c.relays[2])
	c.run(second)
	if early.refusal == nil || early.refusal.Reason != wire.Full || late.refusal != nil || late.sees(first) != nil {
		t.Errorf("one who came early got %v, and one who came late %v", early.refusal, late.refusal)
	}
}

func TestKicksMutesAndConditionsOutliveTheArbiter(t *testing.T) {
	c := playing(t)
	host := c.join(c.relays[0])
	host.host = true
	c.run(second)
	kicked, muted := c.players[2], c.players[0]
	host.Send(&pb.ClientMessage{Body: &pb.ClientMessage_Moderate{Moderate: &pb.Moderate{Player: kicked.id, Action: pb.Moderation_MODERATION_KICK}}})
	host.Send(&pb.ClientMessage{Body: &pb.ClientMessage_Moderate{Moderate: &pb.Moderate{Player: muted.id, Action: pb.Moderation_MODERATION_MUTE}}})
	host.Send(&pb.ClientMessage{Body: &pb.ClientMessage_Conditions{Conditions: &pb.Conditions{DelayUs: 120 * ms}}})
	c.relays[1].crash()
	c.run(4 * second)
	kicked.refusal = nil
	c.run(3 * second)
	if kicked.refusal == nil || kicked.refusal.Reason != wire.Kicked || host.sees(kicked) != nil {
		t.Errorf("a kicked player who came back got %v", kicked.refusal)
	}
	if s := muted.status; !slices.Equal(s.GetMuted(), []uint32{muted.id}) || !s.GetPinned() || c.newest.GetDelayUs() != 120*ms {
		t.Errorf("the status is %v, and the delay %d", s, c.newest.GetDelayUs())
	}
}

func TestTheDelayFitsThePaths(t *testing.T) {
	for name, test := range map[string]struct {
		set         uint32
		pinned      bool
		sites, hops []int64
		jitter      int64
		least, most uint32
	}{
		"auto at one site":          {0, false, []int64{0, 0}, []int64{1, 1}, 0, 20, 25},
		"auto across a continent":   {0, false, []int64{0, 1, 2}, []int64{1, 1, 1}, 0, 43, 48},
		"a set delay is not cut":    {65, false, []int64{0}, []int64{1}, 0, 65, 65},
		"a pinned one is not grown": {65, true, []int64{0, 0}, []int64{1, 80}, 0, 65, 65},
		"four players all fit":      {65, false, []int64{0, 0, 0, 0}, []int64{1, 1, 1, 60}, 0, 122, 132},
		"five leave a bad link out": {65, false, []int64{0, 0, 0, 0, 0}, []int64{1, 1, 1, 1, 60}, 0, 65, 65},
		"far apart, with jitter":    {65, false, []int64{0, 0}, []int64{20, 20}, 20, 85, 115},
		"never beyond the most":     {65, false, []int64{0}, []int64{200}, 0, 250, 250},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, 1, oneBall(t), 0, 18, 36)
			c.spec.DelayUs, c.spec.Pinned = test.set*ms, test.pinned
			c.start()
			for i, site := range test.sites {
				p := c.join(c.relays[site])
				p.hop, p.hopJitter = test.hops[i]*ms, test.jitter*ms
			}
			c.run(4 * second)
			c.players[0].forget()
			c.run(12 * second)
			if delay := c.newest.GetDelayUs(); delay < test.least*ms || delay > test.most*ms {
				t.Errorf("the delay is %d µs", delay)
			}
			if p := c.players[0]; test.jitter > 0 && p.late*100 >= p.received {
				t.Errorf("%d of %d were late", p.late, p.received)
			}
			frames := c.order()
			for i, frame := range frames[1:] {
				if step := int(frame.GetDelayUs()) - int(frames[i].GetDelayUs()); step > 2*ms || step < -ms/4 {
					t.Fatalf("the delay moved by %d µs in a tick", step)
				}
			}
		})
	}
}

func TestACrowdedRelayPairsFramesOnlyWhereTheDelayHasRoom(t *testing.T) {
	for name, test := range map[string]struct {
		crowd     int64
		set       uint32
		writes    [3]int
		mostDelay uint32
	}{
		"quiet":         {0, 65, [3]int{100, 100, 100}, 65},
		"crowded":       {400, 65, [3]int{100, 50, 100}, 65},
		"a long delay":  {400, 120, [3]int{50, 50, 50}, 120},
		"crowded, auto": {400, 0, [3]int{100, 50, 100}, 60},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, 1, oneBall(t), 0, 18, 36)
			c.spec.DelayUs = test.set * ms
			for _, r := range c.start().relays {
				r.counts.Guests.Add(test.crowd)
				c.join(r)
			}
			c.run(12 * second)
			for _, p := range c.players {
				p.forget()
			}
			c.run(4 * second)
			for i, p := range c.players {
				if each := p.writes / 4; each < test.writes[i]-2 || each > test.writes[i]+2 || p.late != 0 || p.received == 0 {
					t.Errorf("%s had %d writes a second, and %d of %d inputs late", p.name, each, p.late, p.received)
				}
			}
			if delay := c.newest.GetDelayUs(); delay > test.mostDelay*ms {
				t.Errorf("the delay is %d µs", delay)
			}
			c.agree()
		})
	}
}

func TestSealingDoesNotWaitForTheSimulation(t *testing.T) {
	c := playing(t)
	c.relays[1].simulatedAt = c.now + 5*second
	c.run(6 * second)
	if p := c.players[0]; p.longestGap > 15*ms || p.late > 0 {
		t.Errorf("a gap of %d ms, and %d late", p.longestGap/ms, p.late)
	}
	c.agree()
}
