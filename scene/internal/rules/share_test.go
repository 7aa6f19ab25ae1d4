package rules

import (
	"math"
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const wideScreen = "share {feed: 1 on: true width: 1920 height: 1080 screen: %d}"

func TestASharedScreenFloatsOrDocksAndKeepsItsPlaceWhenItIsReshaped(t *testing.T) {
	g := meet(t)
	wall := g.fixture("screen").id
	deck := g.do(ben, slides)
	g.do(ben, "edit {thing: %d put_on: %d}", deck, wall)
	docked, floating := g.do(ana, wideScreen, wall), g.do(ben, wideScreen, 0)
	g.run(10)
	v := g.look()
	if it := v.Item(docked); v.Player(ana).Shares != docked || it.Kind != view.ShareItem || it.Title != "Ana's screen" || it.On != wall || it.Size != 3.2 || v.Item(deck).On != 0 {
		t.Errorf("the docked one is %+v", it)
	}
	if it := v.Item(floating); it.On != 0 || it.Size != 1.6 || it.Half.Y() != 0.28125 || !within(g.where(floating).Sub(g.player(ben).position), 3) {
		t.Errorf("the floating one is %+v, at %v", it, g.where(floating))
	}
	g.moveItem(ana, floating, vec.New(-1, 1.5, 1))
	g.edit(ana, floating, "size_mm: 2500")
	g.do(ben, "share {feed: 1 on: true width: 500 height: 1000 screen: %d}", wall)
	g.do(ana, "share {feed: 1 on: true width: 1000 height: 1000}")
	g.run(10)
	if it := g.look().Item(floating); it.Size != 2.5 || it.Half.X() != 0.25 || !within(g.where(floating).Sub(vec.New(-1, 1.5, 1)), 0.1) {
		t.Errorf("reshaped, it is %+v, at %v", it, g.where(floating))
	}
	if it := g.look().Item(docked); it.On != wall || math.Abs(float64(it.Size)-2) > 1e-6 {
		t.Errorf("reshaped, the docked one is %+v", it)
	}
	if kept := Arrangement(g.Game).GetAdditions().GetItems(); len(kept) != 1 {
		t.Errorf("the arrangement keeps %v", kept)
	}
}

func TestFeedsEndWithTheirSharerAndNothingBringsAScreenBack(t *testing.T) {
	for name, end := range map[string]func(*table){
		"stopping": func(g *table) { g.do(ana, "share {feed: 1}"); g.do(ana, "share {feed: 2}") },
		"leaving":  func(g *table) { g.relay(ana, &pb.Input{Action: &pb.Input_Leave{Leave: new(pb.Leave)}}) },
		"away":     func(g *table) { g.dropOut(ana) },
	} {
		g := meet(t)
		id := g.do(ana, wideScreen, 0)
		g.do(ana, "share {feed: 2 on: true width: 320 height: 240 as_face: true}")
		g.edit(ben, id, "delete: true")
		g.edit(ben, id, "copy: true")
		g.do(ana, "undo {}")
		g.do(ben, "add {kind: 5 at {thing: %d} to {thing: 0}}", id)
		g.pickUp(ben, id)
		g.relay(ana, &pb.Input{Action: &pb.Input_Presence{Presence: &pb.Presence{Away: true, Holding: true}}})
		g.run(10)
		if p := g.look().Player(ana); p.Shares != id || p.Camera != view.CameraAsFace || len(g.items) != 3+2 {
			t.Fatalf("before %s there are %d items, and %+v", name, len(g.items), p)
		}
		end(g)
		g.run(1)
		g.do(ben, "undo {}")
		g.run(10)
		if p := g.player(ana); p != nil && p.feeds != (feeds{}) || len(g.items) != 3 || g.player(ben).hands[view.Right].thing != 0 {
			t.Errorf("after %s there are %d items, and %+v", name, len(g.items), p)
		}
	}
}

func TestAShareNeedsAFeedAndASize(t *testing.T) {
	for _, share := range []*pb.Share{{}, {Feed: 3}, {Feed: 1, On: true}, {Feed: 2, On: true, Width: 5000, Height: 1}} {
		if CheckInput(&pb.Input{Action: &pb.Input_Share{Share: share}}) == nil {
			t.Errorf("%v was taken", share)
		}
	}
}
