package room

import (
	"github.com/tandem-vr/tandem/net/internal/limit"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// staleRumble is the age past which nobody should feel a rumble.
const staleRumble = 1_000_000

var (
	notHost     = wire.Refuse(wire.Forbidden, "Only the room's host may do that.")
	onlyWatches = wire.Refuse(wire.Forbidden, "An observer sends no inputs, poses, updates or voice.")
)

// Handle takes a message that has passed CheckMessage, and that arrived at now.
// It keeps no reference to a pose.
func (r *Room) Handle(now int64, g *Guest, message *pb.ClientMessage) {
	r.begin(now)
	defer r.settle()
	if g.dropped {
		return
	}
	if g.heardAt = r.now; g.quiet {
		g.quiet = false
		r.attend()
	}
	if refusal := g.permit(message); refusal != nil {
		r.close(g, refusal)
		return
	}
	if message.GetGoodbye() != nil {
		if !g.hello.GetObserver() {
			r.leaving = append(r.leaving, goodbye{g.token, r.now})
		}
		r.close(g, left)
	} else if g.welcomed {
		r.handle(now, g, message)
	}
}

func (g *Guest) permit(message *pb.ClientMessage) *wire.Refusal {
	switch body := message.GetBody().(type) {
	case *pb.ClientMessage_Pose, *pb.ClientMessage_Voice, *pb.ClientMessage_Update:
		if g.hello.GetObserver() {
			return onlyWatches
		}
	case *pb.ClientMessage_Inputs:
		if g.hello.GetObserver() {
			return onlyWatches
		}
		for _, in := range body.Inputs.GetInputs() {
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

func (r *Room) handle(now int64, g *Guest, message *pb.ClientMessage) {
	arrival := r.roomTime(now)
	switch body := message.GetBody().(type) {
	case *pb.ClientMessage_Pose:
		r.takePose(g, arrival, body.Pose)
	case *pb.ClientMessage_Voice:
		r.takeVoice(g, body.Voice)
	case *pb.ClientMessage_Inputs:
		r.takeInputs(g, arrival, body.Inputs.GetInputs())
	case *pb.ClientMessage_Ping:
		pong := &pb.Pong{ClientUs: body.Ping.GetClientUs(), ReceivedUs: arrival}
		if r.arbiter == nil {
			pong.ErrorUs = uint32(r.estimate.Bound(r.now))
		}
		g.link.Pong(pong, arrival-now)
	case *pb.ClientMessage_Fetch:
		r.takeFetch(g, body.Fetch.GetFromTick())
	case *pb.ClientMessage_Reload:
		if !g.reloadWanted {
			if body.Reload.GetDiverged() {
				r.Counts.Divergences.Add(1)
			}
			r.Logger.Info("reloading", "player", g.player, "diverged", body.Reload.GetDiverged(), "reason", body.Reload.GetReason())
		}
		g.reloadWanted = true
		r.sendSnapshot(g)
	case *pb.ClientMessage_Report:
		if body.Report.GetFrames() > 0 && !r.restamps() {
			// A report is believed only as far as what this relay has timed itself bears it out.
			leg := min(int64(body.Report.GetFrameAgeUs()), g.oldestSent+g.uplink.Slowest()) - order.SealAge(g.longestDelay)
			g.legs = append(g.legs[max(0, len(g.legs)+1-reportWindow):], leg)
		}
		g.longestDelay, g.oldestSent = int64(r.last.GetDelayUs()), 0
	case *pb.ClientMessage_Moderate:
		r.moderate(body.Moderate)
	case *pb.ClientMessage_Conditions:
		r.wish, r.wishedAt = body.Conditions, r.now
		r.attendanceChanged()
	case *pb.ClientMessage_Update:
		r.takeUpdate(g, body.Update)
	}
}

func (r *Room) takeFetch(g *Guest, from uint64) {
	switch {
	case from >= g.next:
	case !g.fetches.Take(r.now, limit.Fetches, 1):
		r.Counts.Drop(tally.FetchRate, 1)
	case r.at(from) == nil:
		g.reloadWanted = true
		r.sendSnapshot(g)
	default:
		g.next = from
		r.flushSoon()
	}
}

func (r *Room) takeInputs(g *Guest, arrival int64, inputs []*pb.OrderedInput) {
	for _, in := range inputs {
		made := in.GetStampUs()
		if in.GetInput().GetRumble() != nil && made < arrival-staleRumble {
			in.Input = new(pb.Input)
		}
		in.Player, in.Late, in.StampUs, in.MadeUs = 0, false, arrival, made
		if !r.restamps() {
			in.StampUs = g.uplink.Clamp(made, arrival)
		}
		if in.GetSequence() > g.sequence {
			g.sequence = in.GetSequence()
			r.Counts.Inputs.Add(1)
			if in.GetStampUs() != made && !r.restamps() {
				r.Counts.Clamped.Add(1)
			}
			if r.Probe != nil {
				r.mark(machine.Ingested, machine.Kind(in.GetInput()), g.player, in.GetSequence())
			}
		}
	}
	submit := &rpb.Envelope_Submit{Submit: &rpb.Submit{Token: g.token, Inputs: inputs}}
	r.sendToArbiter(&rpb.Envelope{Body: submit})
	if r.heir != "" && r.now < r.heirUntil {
		r.send(r.heir, &rpb.Envelope{Body: submit})
	}
}
