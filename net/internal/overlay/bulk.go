package overlay

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// A large checkpoint goes in pieces with gaps between, so that it never holds up a frame on its route.
const (
	pieceSize  = 32 << 10
	pieceEvery = 2 * time.Millisecond
	maxParcel  = 64 << 20
	maxParcels = 64
)

var errPiece = errors.New("a piece of a large message is missing")

type parcel struct {
	subject, room string
	data          []byte
}

// bulk queues parcels. A newer one takes the place of one for the same room and subject.
type bulk struct {
	wake    clock.Signal
	mu      sync.Mutex
	parcels []parcel
}

func (b *bulk) add(p parcel) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch at := slices.IndexFunc(b.parcels, func(old parcel) bool { return old.subject == p.subject && old.room == p.room }); {
	case at >= 0:
		b.parcels[at] = p
	case len(b.parcels) >= maxParcels:
		return false
	default:
		b.parcels = append(b.parcels, p)
	}
	b.wake.Raise()
	return true
}

func (b *bulk) take() (p parcel, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if found = len(b.parcels) > 0; found {
		p, b.parcels = b.parcels[0], slices.Clone(b.parcels[1:])
	}
	return p, found
}

func (o *Overlay) sendBulk() {
	for serial := uint64(1); o.ctx.Err() == nil; serial++ {
		p, found := o.bulk.take()
		if !found {
			o.bulk.wake.Wait(o.ctx, nil)
		}
		for _, piece := range split(o.config.Site, serial, p.data) {
			o.publish(p.subject, wire.Encode(piece))
			if !clock.Sleep(o.ctx, pieceEvery) {
				return
			}
		}
	}
}

func split(from string, serial uint64, data []byte) (pieces []*rpb.Envelope) {
	for part := range slices.Chunk(data, pieceSize) {
		piece := &rpb.Piece{Serial: serial, Offset: uint32(len(pieces) * pieceSize), Total: uint32(len(data)), Data: part}
		pieces = append(pieces, &rpb.Envelope{From: from, Body: &rpb.Envelope_Piece{Piece: piece}})
	}
	return pieces
}

// assembler holds the parcel that each site is in the middle of sending.
type assembler map[string]*rpb.Piece

// decode returns nil until a parcel's last piece.
func (a assembler) decode(data []byte) (*rpb.Envelope, error) {
	message, err := decode(data)
	piece := message.GetPiece()
	if err != nil || piece == nil {
		return message, err
	}
	from, whole := message.GetFrom(), a[message.GetFrom()]
	delete(a, from)
	switch {
	case piece.GetTotal() > maxParcel:
		return nil, errPiece
	case piece.GetOffset() == 0:
		whole = piece
	case whole != nil && whole.GetSerial() == piece.GetSerial() && len(whole.GetData()) == int(piece.GetOffset()):
		whole.Data = append(whole.Data, piece.GetData()...)
	default:
		return nil, errPiece
	}
	if len(whole.GetData()) < int(whole.GetTotal()) {
		a[from] = whole
		return nil, nil
	}
	return decode(whole.GetData())
}
