package recording

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func addPicture(r *room, file view.Digest) {
	r.input(1, &pb.Input{Action: &pb.Input_Add{Add: &pb.Add{Kind: pb.ItemKind_ITEM_KIND_PICTURE, File: file[:], Half: &pb.Point{X: 50000, Y: 50000}, Pages: 1}}})
}

// furnish adds a picture whose page takes three chunks, and one whose file the room lacks.
func furnish(r *room) {
	page := make([]byte, 2*pieceBytes+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(page)
	digest := view.DigestOf(page)
	file, _ := proto.Marshal(&pb.File{Pages: []*pb.Sheet{{Blob: &pb.Blob{Digest: digest[:]}}}})
	r.files = map[view.Digest][]byte{digest: page, view.DigestOf(file): file}
	addPicture(r, view.DigestOf(file))
	addPicture(r, view.Digest{1})
}

func TestARecordingHoldsTheFilesThatItsViewsName(t *testing.T) {
	r, data := record(t, func(r *room) {
		r.fetchTime = time.Second
		r.play(time.Second)
		furnish(r)
		// The page is still on its way at the end.
		r.play(1500 * time.Millisecond)
	})
	f := open(t, data)
	p, err := Play(f)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	p.SetPaused(true)
	p.Seek(f.Length())
	var v view.View
	if p.View(&v); len(v.Items) != 2 || r.files[v.Items[0].File] == nil || f.Warning != "" || p.Playback().Problem != "" {
		t.Errorf("the items are %+v, with %q and %q", v.Items, f.Warning, p.Playback().Problem)
	}
	for digest, want := range r.files {
		if got, err := p.Fetch(t.Context(), digest, nil); !bytes.Equal(got, want) {
			t.Errorf("got %d bytes of %d: %v", len(got), len(want), err)
		}
	}
	if _, err := p.Fetch(t.Context(), view.Digest{1}, nil); err == nil {
		t.Error("a file that the room lacked was found")
	}
	if _, err := f.Verify(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestARecordingSaysWhenItEndsBeforeItsFilesHaveCome(t *testing.T) {
	var out bytes.Buffer
	_, err := recordTo(t, &out, 1, func(r *room) {
		r.fetchTime = time.Hour
		furnish(r)
		r.play(time.Second)
	})
	if err == nil || !strings.Contains(err.Error(), "files had not come") || open(t, out.Bytes()).Length() != time.Second {
		t.Error(err)
	}
}
