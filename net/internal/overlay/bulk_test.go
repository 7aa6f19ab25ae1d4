package overlay

import (
	"bytes"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

func TestALargeMessageArrivesWholeOrNotAtAll(t *testing.T) {
	large := &rpb.Envelope{Body: &rpb.Envelope_Checkpoint{Checkpoint: &rpb.Checkpoint{State: bytes.Repeat([]byte("state"), pieceSize)}}}
	first, second := split("a", 1, wire.Encode(large)), split("a", 2, wire.Encode(large))
	parcels, arrived := assembler{}, 0
	// The end of one and the start of the next are lost, and then a third comes whole.
	for _, piece := range slices.Concat(first[:2], second[2:], split("a", 3, wire.Encode(large))) {
		if message, _ := parcels.decode(wire.Encode(piece)); message != nil {
			if arrived++; !proto.Equal(message, large) {
				t.Error("it arrived changed")
			}
		}
	}
	if arrived != 1 || len(parcels) != 0 {
		t.Errorf("%d arrived, and %d are still held", arrived, len(parcels))
	}
}

func FuzzAssembler(f *testing.F) {
	piece := func(offset uint32) []byte {
		return wire.Encode(&rpb.Envelope{From: "a", Body: &rpb.Envelope_Piece{Piece: &rpb.Piece{Offset: offset, Total: 4, Data: []byte{0x12, 0}}}})
	}
	f.Add(piece(0), piece(2))
	f.Add(piece(2), []byte{0xff})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		parcels := assembler{}
		for _, data := range [][]byte{first, second} {
			_, _ = parcels.decode(data)
		}
		for _, held := range parcels {
			if len(held.GetData()) >= int(held.GetTotal()) || held.GetTotal() > maxParcel {
				t.Fatalf("%d of %d bytes are held", len(held.GetData()), held.GetTotal())
			}
		}
	})
}
