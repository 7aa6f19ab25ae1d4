package room

import (
	"github.com/tandem-vr/tandem/net/internal/limit"
	"github.com/tandem-vr/tandem/net/internal/pace"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxUnsaved bounds the places in a client's inputs that wait for a save. One is noted at a ping.
	maxUnsaved = 64
	nearWithin = 2_000
)

var (
	notInside    = wire.Refuse(wire.SeatLost, "Files are for those who are in the room, at this relay.")
	tooManyFiles = wire.Refuse(wire.Busy, "You have asked for too many files at once.")
	notAdder     = wire.Refuse(wire.Forbidden, "Only the host, and those whom the host allows, can add files to this room.")
	observerAdds = wire.Refuse(wire.Forbidden, "An observer adds no files.")
)

// Transfer is what a client's requests for files, and its video, go by.
type Transfer struct {
	// Sender is the same through all of the client's connections.
	Sender string
	// Player is 0 for an observer. Left is closed when this connection to the room ends.
	Player view.PlayerID
	Left   <-chan struct{}
	// Pacer is for what is sent to it.
	Pacer *pace.Pacer
	// Near means that a round trip has taken under nearWithin. A client on loopback is then on this machine, and not at the end of a tunnel.
	Near bool
	// CannotAdd is nil if it may store files.
	CannotAdd *wire.Refusal
}

// Transfer counts a request for files from the client that has a secret.
func (r *Room) Transfer(now int64, secret []byte) (Transfer, *wire.Refusal) {
	g := r.fanout.tokens[string(hash(secret))]
	if g == nil || !g.welcomed {
		return Transfer{}, notInside
	}
	if !g.fileRequests.Take(now, limit.FileRequests, 1) {
		r.Counts.Drop(tally.RequestRate, 1)
		return Transfer{}, tooManyFiles
	}
	t := Transfer{Sender: string(g.token), Player: view.PlayerID(g.player), Left: g.left, Pacer: g.down.files, Near: g.near}
	if g.hello.GetObserver() {
		t.CannotAdd = observerAdds
	} else if !r.log.roster.mayAdd(r.log.roster.seats[g.player]) {
		t.CannotAdd = notAdder
	}
	return t, nil
}

// Archive is a file of ink or chat that the arbiter's relay must store, and the input that then says so.
type Archive struct {
	Epoch  uint64
	File   []byte
	Stored *pb.Input
}

// Archived takes an archive whose file has been stored.
func (r *Room) Archived(now int64, archive *Archive) {
	r.begin(now)
	defer r.settle()
	if a := r.failover.arbiter; a != nil && archive.Epoch == r.term.GetEpoch() {
		a.archived = archive.Stored
	}
}

// Saved takes a checkpoint that the store now has.
func (r *Room) Saved(checkpoint *rpb.Checkpoint) {
	if last := checkpoint.GetLast(); r.failover.arbiter != nil && last.GetEpoch() == r.term.GetEpoch() {
		r.log.saved = last.GetTick()
	}
}

// saving works out how many of a client's inputs are in a saved checkpoint.
type saving struct {
	saved   uint64
	unsaved []orderedBy
}

// orderedBy says that a client's inputs up to sequence were in the order by a tick.
type orderedBy struct{ sequence, tick uint64 }

// advance returns the player's last input that is known to be saved.
func (s *saving) advance(log *replication, player uint32) uint64 {
	// Only then is this relay's history known to be the one that the arbiter saves.
	if !log.synced() || log.last.GetEpoch() != log.term.GetEpoch() {
		return s.saved
	}
	for ; len(s.unsaved) > 0 && s.unsaved[0].tick <= log.saved; s.unsaved = s.unsaved[1:] {
		s.saved = s.unsaved[0].sequence
	}
	sequence, waiting := log.roster.seats[player].GetSequence(), len(s.unsaved)
	if sequence > s.saved && waiting < maxUnsaved && (waiting == 0 || sequence > s.unsaved[waiting-1].sequence) {
		s.unsaved = append(s.unsaved, orderedBy{sequence, log.last.GetTick()})
	}
	return s.saved
}
