package store

import (
	"bytes"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

func TestEachEpochGoesToOneBidder(t *testing.T) {
	folder, err := OpenFolder(t.TempDir(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	s := New(folder)
	for known := range uint64(3) {
		var winners atomic.Int32
		var bidding sync.WaitGroup
		for _, site := range []string{"a", "b", "c", "d"} {
			bidding.Go(func() {
				if term, won, err := s.Bid(t.Context(), "main", known, 0, site); err != nil || term.GetEpoch() != known+1 || won != (term.GetArbiter() == site) {
					t.Errorf("%s got %v, %v, %v", site, term, won, err)
				} else if won {
					winners.Add(1)
				}
			})
		}
		if bidding.Wait(); winners.Load() != 1 {
			t.Errorf("epoch %d had %d winners", known+1, winners.Load())
		}
	}
}

func FuzzFile(f *testing.F) {
	spec := &rpb.Spec{WorldDigest: []byte{1}}
	f.Add(seal(wire.Encode(&rpb.Checkpoint{Spec: spec, Last: &pb.Frame{Tick: 1}})))
	f.Add([]byte(magic))
	f.Fuzz(func(t *testing.T, file []byte) {
		if data, err := unseal(file); err == nil && !bytes.Equal(seal(data), file) {
			t.Fatal("a file that is not as it was written was read")
		}
		folder, _ := OpenFolder("", nil)
		_ = folder.Write(t.Context(), "room-main-1", file[min(len(file), len(magic)+1):])
		if all, _ := New(folder).Checkpoints(t.Context(), Saved, "main"); len(all) > 0 && all[0].GetLast() == nil {
			t.Fatal("a checkpoint with no frame was read")
		}
	})
}
