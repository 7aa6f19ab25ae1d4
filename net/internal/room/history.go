package room

import (
	"cmp"

	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// keptFrames are kept even when a checkpoint covers them, for those who missed some.
	keptFrames = 500
	// maxFrames is how far the order may run ahead of its checkpoint.
	maxFrames = 6000
)

// history is a checkpoint and every entry since. With it, a relay can succeed
// as arbiter or seat a joiner without having simulated anything.
type history struct {
	// base is nil until this relay has a history. It holds no world.
	base *rpb.Checkpoint
	// records run without a gap up to last, from no later than just after base.
	records []record
	last    *pb.Frame
	roster  *roster
}

type record struct {
	entry *rpb.Entry
	// encoded is the frame as a ServerMessage, made when a client first needs it.
	encoded []byte
}

func (h *history) reset(base *rpb.Checkpoint) {
	*h = history{base: withWorld(base, nil), last: base.GetLast(), roster: newRoster(base.GetRoster())}
}

func (h *history) extend(entry *rpb.Entry) {
	h.records, h.last = append(h.records, record{entry: entry}), entry.GetFrame()
	h.roster.apply(entry)
}

// at returns nil for a tick that is not kept.
func (h *history) at(tick uint64) *record {
	back := h.last.GetTick() - tick
	if tick > h.last.GetTick() || back >= uint64(len(h.records)) {
		return nil
	}
	return &h.records[len(h.records)-1-int(back)]
}

// sinceBase returns the entries after the checkpoint.
func (h *history) sinceBase() []*rpb.Entry {
	var entries []*rpb.Entry
	for _, rec := range h.records[len(h.records)-h.backlog():] {
		entries = append(entries, rec.entry)
	}
	return entries
}

func (h *history) backlog() int { return int(h.last.GetTick() - h.base.GetLast().GetTick()) }

// rebase takes a later checkpoint of this same history, and ignores any other.
func (h *history) rebase(base *rpb.Checkpoint) {
	rec := h.at(base.GetLast().GetTick())
	if rec == nil || compare(rec.entry.GetFrame(), base.GetLast()) != 0 || base.GetLast().GetTick() < h.base.GetLast().GetTick() {
		return
	}
	h.base = withWorld(base, nil)
	if extra := len(h.records) - max(keptFrames, h.backlog()); extra > 0 {
		clear(h.records[:extra])
		h.records = h.records[extra:]
	}
}

func (r *record) frame() []byte {
	if r.encoded == nil {
		r.encoded = wire.Encode(&pb.ServerMessage{Frames: []*pb.Frame{r.entry.GetFrame()}})
	}
	return r.encoded
}

// compare orders frames by (epoch, tick).
func compare(a, b *pb.Frame) int {
	return cmp.Or(cmp.Compare(a.GetEpoch(), b.GetEpoch()), cmp.Compare(a.GetTick(), b.GetTick()))
}

// withWorld returns a shallow copy of a checkpoint, with no entries.
func withWorld(c *rpb.Checkpoint, world []byte) *rpb.Checkpoint {
	return &rpb.Checkpoint{
		Version: c.GetVersion(), Spec: c.GetSpec(), Last: c.GetLast(), Roster: c.GetRoster(),
		RulesVersion: c.GetRulesVersion(), State: c.GetState(), Arrangement: c.GetArrangement(), World: world,
	}
}
