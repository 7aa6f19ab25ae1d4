package bridge

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// oneFile is a source in which the digest 1 is that file, and 2 never comes.
type oneFile []byte

func (f oneFile) Fetch(ctx context.Context, digest view.Digest, progress func(int64)) ([]byte, error) {
	switch digest[0] {
	case 1:
		return f, nil
	case 2:
		progress(7)
		<-ctx.Done()
	}
	return nil, errors.New("no such file")
}

func (s script) tell(m *pb.FromBridge) {
	data, _ := proto.Marshal(m)
	s.say(websocket.BinaryMessage, data)
}

func (s script) fetch(id uint32, digest view.Digest) {
	s.tell(&pb.FromBridge{Fetch: &pb.FileFetch{Id: id, Digest: digest[:]}})
}

func TestAHapticNeverWaitsForMoreThanFourPiecesOfAFile(t *testing.T) {
	f, file := start(t), bytes.Repeat([]byte("0123456789"), 100_000)
	f.Show(Sight{Files: oneFile(file)})
	s := f.dial(t)
	s.fetch(5, view.Digest{1})
	var got []byte
	for range mostUnread {
		got = append(got, s.next().GetPiece().GetData()...)
	}
	f.Haptic(rumble)
	if before := s.ask(new(pb.FromBridge)); len(before) != 1 || before[0].Haptic == nil {
		t.Fatalf("%d messages came, and only the haptic should have", len(before))
	}
	for len(got) < len(file) {
		s.tell(&pb.FromBridge{PiecesRead: 1})
		piece := s.next().GetPiece()
		if got = append(got, piece.GetData()...); piece.GetId() != 5 || piece.GetSize() != uint64(len(file)) {
			t.Fatalf("a piece is of fetch %d and size %d", piece.GetId(), piece.GetSize())
		}
	}
	if !slices.Equal(got, file) {
		t.Error("the file has changed")
	}
}

func TestFetchesReportProgressFailAndAreLimited(t *testing.T) {
	f := start(t)
	s := f.dial(t)
	wantError := func(id uint32, digest view.Digest, want string) {
		t.Helper()
		s.fetch(id, digest)
		if piece := s.next().GetPiece(); piece.GetId() != id || !strings.Contains(piece.GetError(), want) {
			t.Fatalf("got %v, want %q", piece, want)
		}
		s.tell(&pb.FromBridge{PiecesRead: 1})
	}
	wantError(1, view.Digest{1}, "no files")
	f.Show(Sight{Files: oneFile{}})
	wantError(2, view.Digest{3}, "no such file")
	s = f.dial(t)
	for id := range uint32(mostFetches) {
		s.fetch(id, view.Digest{2})
		if piece := s.next().GetPiece(); piece.GetArriving() != 7 {
			t.Fatalf("got %v", piece)
		}
		s.tell(&pb.FromBridge{PiecesRead: 1})
	}
	wantError(99, view.Digest{1}, "only 16 files")
	s.tell(&pb.FromBridge{Fetch: &pb.FileFetch{Digest: []byte("short")}})
	s.wantClosed("malformed: fetch.digest")
}
