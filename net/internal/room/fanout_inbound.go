package room

import (
	"github.com/tandem-vr/tandem/net/internal/limit"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/replica"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

var (
	notHost     = wire.Refuse(wire.Forbidden, "Only the room's host may do that.")
	onlyWatches = wire.Refuse(wire.Forbidden, "An observer sends no inputs, poses, updates or voice.")
)

func (g *Guest) permit(message *pb.ClientMessage) *wire.Refusal {
	switch message.GetBody().(type) {
	case *pb.ClientMessage_Pose, *pb.ClientMessage_Voice, *pb.ClientMessage_Update, *pb.ClientMessage_Inputs:
		if g.hello.GetObserver() {
			return onlyWatches
		}
		for _, in := range message.GetInputs().GetInputs() {
			if in.GetInput().GetHost() != nil && !g.host {
				return notHost
			}
		}
	case *pb.ClientMessage_Moderate, *pb.ClientMessage_Conditions:
		if !g.host {
			return notHost
		}
	}
	return nil
}

func (f *fanout) handle(now int64, g *Guest, message *pb.ClientMessage) {
	arrival := f.log.roomTime(now)
	switch body := message.GetBody().(type) {
	case *pb.ClientMessage_Pose:
		f.streams.takePose(g, arrival, body.Pose)
	case *pb.ClientMessage_Voice:
		f.streams.takeVoice(g, body.Voice)
	case *pb.ClientMessage_Inputs:
		f.takeInputs(g, arrival, body.Inputs.GetInputs())
	case *pb.ClientMessage_Ping:
		pong := &pb.Pong{ClientUs: body.Ping.GetClientUs(), ReceivedUs: arrival, SavedSequence: g.saving.advance(f.log, g.player)}
		if !f.log.leading {
			pong.ErrorUs = uint32(f.log.estimate.Bound(f.now))
		}
		g.down.pong(pong, arrival-now)
	case *pb.ClientMessage_Fetch:
		f.takeFetch(g, body.Fetch.GetFromTick())
	case *pb.ClientMessage_Reload:
		if !g.reloadWanted {
			if body.Reload.GetDiverged() {
				f.Counts.Divergences.Add(1)
			}
			f.Logger.Info("reloading", "player", g.player, "diverged", body.Reload.GetDiverged(), "reason", body.Reload.GetReason())
		}
		g.reloadWanted = true
		f.sendSnapshot(g)
	case *pb.ClientMessage_Report:
		if body.Report.GetFrames() > 0 && !f.log.restamps() {
			// A client could inflate the age to raise the room's delay, so it is capped at what this relay has timed itself.
			leg := min(int64(body.Report.GetFrameAgeUs()), g.oldestSent+g.uplink.Slowest) - order.SealAge(g.longestDelay, int64(f.log.last.GetLagUs()))
			g.transport.noteStall(int64(body.Report.GetFrameAgeUs()) - g.oldestSent - g.uplink.Path)
			g.legs = appendBounded(g.legs, leg, reportWindow)
		}
		g.longestDelay, g.oldestSent = int64(f.log.last.GetDelayUs()), 0
	case *pb.ClientMessage_Moderate:
		f.attendance.moderate(body.Moderate)
	case *pb.ClientMessage_Conditions:
		f.attendance.request(body.Conditions)
	case *pb.ClientMessage_Update:
		f.streams.takeUpdate(g, body.Update)
	}
}

func (f *fanout) takeFetch(g *Guest, from uint64) {
	switch {
	case from >= g.next:
	case !g.fetches.Take(f.now, limit.Fetches, 1):
		f.Counts.Drop(tally.FetchRate, 1)
	case f.log.at(from) == nil:
		g.reloadWanted = true
		f.sendSnapshot(g)
	default:
		g.next = from
		f.flushSoon()
	}
}

func (f *fanout) takeInputs(g *Guest, arrival int64, inputs []*pb.OrderedInput) {
	// A round trip does not show that the conditions add more of it on the way up.
	added := wire.DelaysOf(f.log.conditions(), g.player)
	lean := max(added.Up-added.Down, 0) / 2
	for _, in := range inputs {
		made := in.GetStampUs()
		if in.GetInput().GetRumble() != nil && made < arrival-added.Up-replica.StaleRumble {
			in.Input = new(pb.Input)
		}
		in.Player, in.Late, in.StampUs, in.MadeUs = 0, false, arrival, made
		if !f.log.restamps() {
			in.StampUs = g.uplink.Clamp(made, arrival-lean)
		}
		if in.GetSequence() > g.sequence {
			g.sequence = in.GetSequence()
			f.Counts.Inputs.Add(1)
			if in.GetStampUs() != made && !f.log.restamps() {
				f.Counts.Clamped.Add(1)
			}
			if f.Probe != nil {
				f.mark(machine.Ingested, machine.Kind(in.GetInput()), g.player, in.GetSequence())
			}
		}
	}
	f.submit(&rpb.Submit{Token: g.token, Inputs: inputs, DelayUs: f.log.last.GetDelayUs()})
}

func (f *fanout) takeMessage(now int64, g *Guest, message *pb.ClientMessage) {
	if g.dropped {
		return
	}
	if g.heardAt = f.now; g.quiet {
		g.quiet = false
		f.attendance.report(f.guests)
	}
	if refusal := g.permit(message); refusal != nil {
		f.close(g, refusal)
		return
	}
	if message.GetGoodbye() != nil {
		if !g.hello.GetObserver() {
			f.attendance.left(g.token)
		}
		f.close(g, left)
	} else if g.welcomed {
		f.handle(now, g, message)
	}
}
