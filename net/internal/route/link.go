package route

import (
	"cmp"
	"math"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/repair"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

const (
	// A link with nothing to carry sends a probe: every busyProbe while it has a steady flow, and otherwise every idleProbe.
	busyProbe = 40_000
	idleProbe = 400_000
	// A flow is steady when steadyCount fragments come within steadyWithin, which beacons alone never do. It then counts for busyFor.
	steadyCount, steadyWithin = 40, 1_000_000
	busyFor                   = 3_000_000
	// A link is suspect after so many probes' worth of silence, and down after so many.
	suspectAfter, downAfter = 4, 12

	// reorderWithin is how long a packet that was overtaken is awaited, before it counts as lost.
	reorderWithin = 1_000
	// repairFor is how long a fragment is worth sending again. After that, the room's own repair has begun.
	repairFor = 600_000
	// maxUnjudged bounds the packets whose fate is awaited, and maxCopies the copies that wait for their time.
	maxUnjudged = 2048
	maxCopies   = 8192
	// delayWindow is how long a short round trip hides a longer path: for one to two of these.
	delayWindow = 1_000_000
)

type state uint8

const (
	down state = iota
	suspect
	up
)

// link is the way to one run of one neighbour. It measures itself from what each packet says of those in the other direction.
type link struct {
	site    uint32
	run     uint64
	address string
	state   state

	// Of the neighbour's packets: which have come, when the last and the highest did, and whether it promised more soon.
	received           repair.Window
	heardAt, highestAt int64
	peerBusy           bool

	// sequence is that of the last packet sent. unjudged are the latest, whose fate is not known.
	sequence uint64
	unjudged []sentPacket
	// waiting ascend by time. probeAt is when a packet goes even if none is due.
	waiting []scheduled
	probeAt int64
	// reportAt is when one goes to tell of a gap, whatever goes before it.
	reportAt int64

	loss repair.Loss
	// trips are the shortest round trips of this window and the last, or 0.
	trips    [2]int64
	windowAt int64

	flowSince, busyUntil int64
	flow                 int
}

// outgoing is a fragment, whose copies share it.
type outgoing struct {
	encoded []byte
	// Until it expires, it is sent again whenever none of its copies is left and none has arrived.
	expires int64
	copies  int
	arrived bool
}

type scheduled struct {
	at int64
	*outgoing
}

type sentPacket struct {
	at   int64
	held []*outgoing
}

func newLink(site uint32, run, sequence uint64) *link {
	return &link{site: site, run: run, sequence: sequence, probeAt: math.MinInt64, reportAt: math.MaxInt64, flowSince: math.MinInt64 / 2, busyUntil: math.MinInt64, windowAt: math.MinInt64 / 2}
}

// take reads a packet's header. Its report is of this relay's packets only if forThisRun.
func (l *link) take(now int64, address string, p *rpb.Packet, forThisRun bool) {
	if l.state != up {
		// What was sent into an outage says nothing of the link's loss.
		l.unjudged, l.probeAt = nil, now
	}
	l.address, l.state, l.heardAt = address, up, now
	switch sequence, highest := p.GetSequence(), l.received.Highest(); {
	case sequence == 0:
		l.probeAt = now
	case l.received.Add(sequence) && sequence > highest:
		// A gap is reported soon, so that the neighbour repairs it and begins to send copies.
		if l.highestAt, l.peerBusy = now, p.GetBusy(); sequence > highest+1 {
			l.reportAt = min(l.reportAt, now+reorderWithin)
		}
	}
	if forThisRun {
		l.judge(now, p)
	}
}

// judge settles the fate of each packet up to the highest that the neighbour has had.
// One too old for its report arrived, since the neighbour would have told of a gap sooner.
func (l *link) judge(now int64, p *rpb.Packet) {
	later := l.sequence - p.GetHighest()
	if later >= uint64(len(l.unjudged)) {
		return
	}
	reported := l.unjudged[:len(l.unjudged)-int(later)]
	reportedAt := reported[len(reported)-1].at + int64(p.GetHeldUs())
	l.observe(now, now-reportedAt)
	judged, lost := 0, 0
	for i, sent := range reported {
		arrived := p.GetMissing()>>(len(reported)-1-i)&1 == 0
		if !arrived && reportedAt-sent.at < reorderWithin {
			break
		} else if judged++; !arrived {
			lost++
		}
		for _, o := range sent.held {
			if o.copies, o.arrived = o.copies-1, o.arrived || arrived; o.copies == 0 && !o.arrived && now < o.expires {
				l.schedule(now, o)
			}
		}
	}
	l.loss.Add(now, judged-lost, lost)
	clear(reported[:judged])
	l.unjudged = l.unjudged[judged:]
}

func (l *link) observe(now, trip int64) {
	if now-l.windowAt >= delayWindow {
		l.trips, l.windowAt = [2]int64{0, l.trips[0]}, now
	}
	trip = min(max(trip, 2), math.MaxInt32)
	l.trips[0] = min(cmp.Or(l.trips[0], trip), trip)
}

// oneWay is 0 until a round trip has been timed.
func (l *link) oneWay() int64 { return min(l.trips[0], cmp.Or(l.trips[1], l.trips[0])) / 2 }

// use counts a fragment of live traffic, in either direction.
func (l *link) use(now int64) {
	if now-l.flowSince > steadyWithin {
		l.flowSince, l.flow = now, 0
	}
	if l.flow++; l.flow >= steadyCount {
		l.busyUntil, l.probeAt = now+busyFor, min(l.probeAt, now+busyProbe)
	}
}

// failsAt returns when silence takes the link to its next worse state.
func (l *link) failsAt() int64 {
	probe := int64(idleProbe)
	if l.peerBusy {
		probe = busyProbe
	}
	if l.state == up {
		return l.heardAt + suspectAfter*probe
	}
	return l.heardAt + downAfter*probe
}

// watch returns true if the link's state has changed.
func (l *link) watch(now int64) bool {
	if l.state == down || now < l.failsAt() {
		return false
	}
	if l.state--; l.state == down {
		l.waiting, l.trips, l.busyUntil = nil, [2]int64{}, now
	}
	return true
}

func (l *link) next() int64 {
	next := min(l.probeAt, l.reportAt)
	if len(l.waiting) > 0 {
		next = min(next, l.waiting[0].at)
	}
	if l.state != down {
		next = min(next, l.failsAt())
	}
	return next
}

// queue has a fragment sent now and, if it is repaired and the link is lossy, again in the next milliseconds.
func (l *link) queue(now int64, encoded []byte, kind rpb.Kind) {
	if isLive(kind) {
		l.use(now)
	}
	o, copies := &outgoing{encoded: encoded, expires: now}, 1
	if isRepaired(kind) {
		o.expires = now + repairFor
		if len(l.waiting) < maxCopies {
			copies = repair.Copies(l.loss.Share())
		}
	}
	for i := range int64(copies) {
		l.schedule(now+i*repair.CopyEvery, o)
	}
}

func (l *link) schedule(at int64, o *outgoing) {
	i := len(l.waiting)
	for i > 0 && l.waiting[i-1].at > at {
		i--
	}
	l.waiting = slices.Insert(l.waiting, i, scheduled{at, o})
	o.copies++
}

// pack returns the next packet that is due, or nil.
func (l *link) pack(now int64) *rpb.Packet {
	var held []*outgoing
	for size := 0; len(l.waiting) > 0 && l.waiting[0].at <= now; {
		o := l.waiting[0].outgoing
		// Two copies in one packet would be lost together.
		if size += len(o.encoded) + 3; len(held) > 0 && size > packetBytes || slices.Contains(held, o) {
			break
		}
		held, l.waiting[0], l.waiting = append(held, o), scheduled{}, l.waiting[1:]
	}
	if now >= l.reportAt {
		l.reportAt = math.MaxInt64
	} else if len(held) == 0 && now < l.probeAt {
		return nil
	}
	l.sequence++
	l.unjudged = append(l.unjudged[max(0, len(l.unjudged)+1-maxUnjudged):], sentPacket{now, held})
	p := &rpb.Packet{Sequence: l.sequence, PeerRun: l.run, Highest: l.received.Highest(), HeldUs: uint32(now - l.highestAt), Missing: l.received.Missing(), Busy: now < l.busyUntil}
	if l.probeAt = now + idleProbe; p.GetBusy() {
		l.probeAt = now + busyProbe
	}
	for _, o := range held {
		p.Fragments = append(p.Fragments, o.encoded)
	}
	return p
}
