package route

import (
	"bytes"
	"maps"
	"math"

	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/repair"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

const (
	// MaxMessage holds the largest frame, and a full relay's attendance.
	MaxMessage = 128 << 10
	// maxCheckpoint is the largest that goes as datagrams, which have no congestion control.
	maxCheckpoint = 32 << 10

	// packetBytes is for a packet's fragments. With its header and DTLS's, a datagram stays under 1,200 bytes.
	packetBytes = 1080
	// fragmentBytes is for a fragment's data and its route, which takes up to siteBytes for each site.
	fragmentBytes, siteBytes = packetBytes - 50, 9
	maxFragments             = MaxMessage/(fragmentBytes-siteBytes*MaxSites) + 1

	// maxPartial bounds the messages that wait for a fragment, and maxRuns the sources that are remembered.
	maxPartial = 256
	maxRuns    = 16 * MaxSites
)

// Message is what a Router carries.
type Message struct {
	// Site is the receiver, or "" for all the others. In a message that has arrived, it is the sender.
	Site string
	// Room, if set, leaves out the sites that do not listen to it.
	Room string
	Kind rpb.Kind
	// Within is the longest path by which it could be on time.
	Within int64
	Data   []byte
}

// ForEnvelope returns how an encoded envelope travels, or false if it needs a connection that loses nothing.
func ForEnvelope(to string, e *rpb.Envelope, data []byte) (Message, bool) {
	m := Message{Site: to, Data: data, Within: within(int64(max(e.GetEntry().GetFrame().GetDelayUs(), e.GetPrefix().GetDelayUs(), e.GetSubmit().GetDelayUs())))}
	if stream := e.GetStream(); stream != nil {
		// An update may hold an input, which must not be lost.
		if m.Room = e.GetRoom(); len(stream.GetUpdates()) == 0 {
			m.Kind = rpb.Kind_KIND_STREAM
		}
	}
	return m, e.GetViews() == nil && e.GetVideo() == nil && (e.GetCheckpoint() == nil || len(data) <= maxCheckpoint)
}

// within is what a delay leaves for one leg, to an input at the lucky end of its tick. With no delay, sooner is always better.
func within(delay int64) int64 {
	if delay == 0 {
		return math.MaxInt64
	}
	return (delay + order.Tick) / 2000 * 1000
}

func isRepaired(kind rpb.Kind) bool {
	return kind == rpb.Kind_KIND_UNSPECIFIED || kind == rpb.Kind_KIND_ADVERT
}

func isLive(kind rpb.Kind) bool {
	return kind == rpb.Kind_KIND_UNSPECIFIED || kind == rpb.Kind_KIND_STREAM
}

func valid(f *rpb.Fragment) bool {
	return len(f.GetSites()) <= MaxSites && len(f.GetNext()) == len(f.GetSites()) && f.GetIndex() < f.GetCount() && f.GetCount() <= maxFragments && len(f.GetData()) > 0
}

// inbox drops the fragments that have come before, and joins the rest into messages.
type inbox struct {
	sources map[uint64]*source
	partial map[messageID]*partial
}

type source struct {
	repair.Window
	heardAt int64
}

type messageID struct{ run, first uint64 }

type partial struct {
	pieces [][]byte
	have   int
	since  int64
}

func newInbox() inbox { return inbox{map[uint64]*source{}, map[messageID]*partial{}} }

func (b inbox) isNew(now int64, f *rpb.Fragment) bool {
	s := b.sources[f.GetRun()]
	if s == nil {
		if len(b.sources) >= maxRuns {
			clear(b.sources)
		}
		s = new(source)
		b.sources[f.GetRun()] = s
	}
	s.heardAt = now
	return s.Add(f.GetSequence())
}

// assemble returns nil until it has all of a message.
func (b inbox) assemble(now int64, f *rpb.Fragment) []byte {
	if f.GetCount() == 1 {
		return f.GetData()
	}
	id := messageID{f.GetRun(), f.GetSequence() - uint64(f.GetIndex())}
	p := b.partial[id]
	if p == nil || len(p.pieces) != int(f.GetCount()) {
		if len(b.partial) >= maxPartial {
			clear(b.partial)
		}
		p = &partial{pieces: make([][]byte, f.GetCount()), since: now}
		b.partial[id] = p
	}
	if p.pieces[f.GetIndex()], p.have = f.GetData(), p.have+1; p.have < len(p.pieces) {
		return nil
	}
	delete(b.partial, id)
	return bytes.Join(p.pieces, nil)
}

func (b inbox) forget(now int64) {
	maps.DeleteFunc(b.partial, func(_ messageID, p *partial) bool { return now-p.since > repairFor })
	maps.DeleteFunc(b.sources, func(_ uint64, s *source) bool { return now-s.heardAt > forgetAfter })
}
