package rules

import (
	"cmp"
	"errors"
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	maxScreens, maxCameras = 4, 32
	// maxFeedSide is in pixels.
	maxFeedSide = 4096
	// shareSizeMM is the longest side of a screen that floats.
	shareSizeMM = 1600
)

// feeds are what a player shares. A relay's roster works out the same from the same inputs, and forwards only
// those that are on. So a Share may fail for nothing but MaxFeeds, or there would be video that nobody is shown.
type feeds struct {
	camera view.Camera
	screen view.ThingID
}

// MaxFeeds is how many of a kind a room has at once.
func MaxFeeds(kind pb.Feed) int {
	if kind == pb.Feed_FEED_SCREEN {
		return maxScreens
	}
	return maxCameras
}

func checkShare(share *pb.Share) error {
	if share.GetFeed() != pb.Feed_FEED_SCREEN && share.GetFeed() != pb.Feed_FEED_CAMERA {
		return errors.New("a feed must be a screen or a camera")
	}
	least := int64(0)
	if share.GetOn() {
		least = 1
	}
	return cmp.Or(
		checkRange("a feed's width", int64(share.GetWidth()), least, maxFeedSide), checkRange("a feed's height", int64(share.GetHeight()), least, maxFeedSide),
		checkTurn("a screen's rotation", share.GetRotation()))
}

// shares puts players' screens and cameras in the room. Nothing that it does can be undone.
type shares struct {
	*room
	mover   *items
	journal *journal
	editor  *editor
}

func (s *shares) apply(p *player, share *pb.Share) {
	switch isScreen, it := share.GetFeed() == pb.Feed_FEED_SCREEN, s.items.byID(p.feeds.screen); {
	case !isScreen && !share.GetOn():
		p.feeds.camera = view.CameraOff
	case !isScreen && (p.feeds.camera != view.CameraOff || s.count(func(f feeds) bool { return f.camera != view.CameraOff }) < maxCameras):
		if p.feeds.camera = view.CameraAbove; share.GetAsFace() {
			p.feeds.camera = view.CameraAsFace
		}
	case !isScreen:
	case !share.GetOn():
		s.stopScreen(p)
	case it != nil:
		// It stays wherever it has been put since it started.
		s.journal.drop(it.id)
		it.kept.What.Half = halfOf(share)
		it.half = point(it.kept.GetWhat().GetHalf())
		it.resize(it.frame.size)
	case s.count(func(f feeds) bool { return f.screen != 0 }) < maxScreens && s.editor.lastID < lastAdded:
		s.startScreen(p, share)
	}
}

func (s *shares) count(on func(feeds) bool) (n int) {
	for _, p := range s.players {
		if on(p.feeds) {
			n++
		}
	}
	return n
}

func halfOf(share *pb.Share) *pb.Point {
	width, height := int32(share.GetWidth()), int32(share.GetHeight())
	return &pb.Point{X: view.PointScale / 2 * width / max(width, height, 1), Y: view.PointScale / 2 * height / max(width, height, 1)}
}

func (s *shares) startScreen(p *player, share *pb.Share) {
	what := &pb.Add{Kind: pb.ItemKind_ITEM_KIND_SHARE, Title: p.name + "'s screen", Half: halfOf(share), SizeMm: shareSizeMM}
	s.journal.begin(p, nil)
	it := s.editor.create(&pb.KeptItem{What: what, By: p.name, Pinned: true, Pose: exact(upright(p.position, 0))})
	heading := p.heading
	if share.GetRotation() != nil {
		heading = vec.Heading(rotation(share.GetRotation()).Rotate(vec.Vec{Z: -1}))
	}
	s.mover.present(it, p, heading)
	if base := s.items.byID(view.ThingID(share.GetScreen())); base != nil && it.fits(base) {
		s.editor.putOn(p, it, base)
		it.trail.restart(it.position)
	}
	p.feeds.screen, s.journal.acts = it.id, s.journal.acts[:len(s.journal.acts)-1]
	s.emit(view.Event{Kind: view.Added, Player: p.id, Thing: it.id, Text: it.title})
}

// stopScreen takes the screen's rulers with it. Its notes stay where they are.
func (s *shares) stopScreen(p *player) {
	id := p.feeds.screen
	if p.feeds.screen = 0; id == 0 {
		return
	}
	for _, it := range slices.Clone(s.items) {
		if what := it.kept.GetWhat(); it.id == id || what.GetAt().GetThing() == uint32(id) || what.GetTo().GetThing() == uint32(id) {
			s.mover.remove(it.id)
			s.journal.drop(it.id)
		}
	}
}

func (s *shares) stop(p *player) {
	s.stopScreen(p)
	p.feeds.camera = view.CameraOff
}

func copiesOrDeletes(edit *pb.Edit) bool {
	switch edit.GetChange().(type) {
	case *pb.Edit_Copy, *pb.Edit_Delete:
		return true
	}
	return false
}

// drop makes every act forget an item, so that no undo brings it back.
func (j *journal) drop(id view.ThingID) {
	j.acts = slices.DeleteFunc(j.acts, func(a *act) bool {
		had := a.has(id)
		a.before = slices.DeleteFunc(a.before, func(kept *pb.KeptItem) bool { return kept.GetId() == uint32(id) })
		return had && len(a.before) == 0
	})
}

// list is their part of a snapshot.
func (s *shares) list(f fields) {
	for _, p := range s.players {
		upTo(f, &p.feeds.camera, int(view.CameraAsFace))
		upTo(f, &p.feeds.screen, int(lastAdded))
		it := s.items.byID(p.feeds.screen)
		f.check(p.feeds.screen == 0 || it != nil && it.kind() == view.ShareItem, "a shared screen has no item")
	}
}

// lasting returns additions without the shared screens, for an arrangement.
func lasting(a *pb.Additions) *pb.Additions {
	a.Items = slices.DeleteFunc(a.Items, func(kept *pb.KeptItem) bool { return kept.GetWhat().GetKind() == pb.ItemKind_ITEM_KIND_SHARE })
	return a
}
