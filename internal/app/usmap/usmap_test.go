package usmap

import (
	"image/color"
	"testing"

	"github.com/tandem-vr/tandem/net/emulate"
)

func TestTheCountryFillsThePicture(t *testing.T) {
	var left, top, right, bottom float32 = 9, 9, -9, -9
	for _, corner := range outline {
		x, y := corner.project()
		left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
	}
	for _, margin := range []float32{left, top, 1 - right, 1 - bottom} {
		if margin < 0 || margin > 0.04 {
			t.Fatalf("it spans %v to %v across and %v to %v down", left, right, top, bottom)
		}
	}
}

func TestEveryDefaultSiteIsOnLand(t *testing.T) {
	picture := Picture(400, color.White, color.White, color.Black)
	for _, site := range emulate.DefaultTopology().Sites() {
		x, y := Cities[site].Place()
		if picture.RGBAAt(int(x*400), int(y*400/Aspect)).A == 0 {
			t.Errorf("%s is at sea, at %v, %v", site, x, y)
		}
	}
}
