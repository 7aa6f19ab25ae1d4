package drawtest

import (
	"fmt"
	"math"
	"testing"

	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

// Assembly is an OBJ file of gears and rings, 2,000 triangles each, side by side on six shafts. The gears have hard edges.
func Assembly(parts int) (obj []byte) {
	const round, across = 100, 10
	for part := range parts {
		obj = fmt.Appendf(obj, "o part%d\n", part)
		x, y, z, size := float64(part%3)*0.21, float64(part/3%2)*0.21, float64(part/6)*0.05, 0.06+0.01*float64(part*7%4)
		for i := range round * across {
			sin, cos := math.Sincos(2 * math.Pi * float64(i/across) / round)
			along, out := math.Sincos(2 * math.Pi * float64(i%across) / across)
			radius := size + 0.015*out
			if part%2 == 0 && out > 0 && i/across%4 < 2 {
				radius += 0.008
			}
			obj = fmt.Appendf(obj, "v %.5f %.5f %.5f\n", x+radius*cos, y+radius*sin, z+0.015*along)
		}
		for i := range round * across {
			corner := func(a, b int) int { return 1 + part*round*across + (i/across+a)%round*across + (i%across+b)%across }
			obj = fmt.Appendf(obj, "f %d %d %d %d\n", corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1))
		}
	}
	return obj
}

// Convert returns the model that a room would show for a file.
func Convert(t testing.TB, file asset.Input) *view.Model {
	t.Helper()
	converted, err := asset.Convert(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	blobs := map[view.Digest][]byte{}
	for _, blob := range converted.Blobs {
		blobs[view.DigestOf(blob)] = blob
	}
	textures := make([]*view.Picture, len(converted.File.GetTextures()))
	for i, sheet := range converted.File.GetTextures() {
		if textures[i], err = asset.ReadSheet(sheet, blobs[view.AsDigest(sheet.GetBlob().GetDigest())]); err != nil {
			t.Fatal(err)
		}
	}
	whole, _, err := asset.ReadModel(blobs[view.AsDigest(converted.File.GetGeometry().GetDigest())], textures)
	if err != nil {
		t.Fatal(err)
	}
	return whole
}
