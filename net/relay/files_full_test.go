//go:build full

package relay

import (
	"bytes"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestFullAClassBehindOneRouterGetsThreeHundredPagesEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{TLS: true})
		l.pipes.from = net.ParseIP("192.0.2.1")
		a := document(1, slices.Repeat([]int{100}, 300)...)
		ok(t, put(t.Context(), l.play(l.Invite(), "ana"), a))
		// Together they ask for more than one address may.
		for range 10 {
			wantFiles(t, l.play(l.Invite(), "ben"), a)
		}
		if drops := l.Stats().Drops["request_rate"]; drops > 0 {
			t.Error(drops, "requests were refused")
		}
	})
}

const twoPages = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]>> endobj
4 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 400]>> endobj
trailer <</Root 1 0 R>>
%%EOF
`

func TestFullARelayRendersAPDFForAClientThatCannot(t *testing.T) {
	r := startReal(t, Config{Site: "home"})
	ana := must(client.Join(t.Context(), r.Invite(), client.Options{Name: "ana"}))
	defer ana.Close()
	if _, _, err := ana.RenderPages(t.Context(), []byte("%PDF-1.4 and no more"), nil); reason(err) != "malformed" || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged PDF: %v", err)
	}
	a := must(asset.Convert(t.Context(), asset.Input{Name: "deck.pdf", Data: []byte(twoPages), Pages: ana.RenderPages}))
	ok(t, ana.Add(t.Context(), a, mgl32.QuatIdent(), func(done, total int64) {
		if total-done > int64(len(a.Blobs[len(a.Blobs)-1])) {
			t.Errorf("%d bytes are sent again", total-done)
		}
	}))
	for i, wide := range []bool{true, false} {
		page := must(ana.Fetch(t.Context(), view.AsDigest(a.File.GetPages()[i].GetBlob().GetDigest()), nil))
		if size, _, err := image.DecodeConfig(bytes.NewReader(page)); err != nil || size.Width > size.Height != wide {
			t.Errorf("page %d is %+v: %v", i, size, err)
		}
	}
}
