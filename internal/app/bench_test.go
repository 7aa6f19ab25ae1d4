package app

import (
	"testing"

	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/net/relay"
)

// BenchmarkTryIt runs from the click to a ball in reach. It draws nothing.
func BenchmarkTryIt(b *testing.B) {
	u := newUser(b, "", Options{})
	for b.Loop() {
		u.click("Try it")
		u.until("the room", func() bool { return u.room != nil })
		u.aimAtBall()
		b.StopTimer()
		u.leave()
		<-u.leaving
		b.StartTimer()
	}
}

// BenchmarkFrame is all of a frame in the park, with the plots open, but for its drawing.
func BenchmarkFrame(b *testing.B) {
	u := player(b, startRelay(b, relay.Config{}).Invite(), "ana")
	u.tap(desk.Plots)
	b.ReportAllocs()
	for b.Loop() {
		u.idle()
	}
}
