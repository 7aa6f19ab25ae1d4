package app

import (
	"context"
	"sync/atomic"

	"github.com/tandem-vr/tandem/internal/headset"
)

// sites lets a headset, on its own goroutines, see the room's sites and ask for one.
type sites struct {
	offered atomic.Pointer[[]headset.Site]
	wanted  atomic.Pointer[string]
}

func (s *sites) list() []headset.Site {
	if offered := s.offered.Load(); offered != nil {
		return *offered
	}
	return nil
}

func (s *sites) choose(site string) { s.wanted.Store(&site) }

func (a *app) offerSites() {
	var offered []headset.Site
	if a.room != nil {
		for _, name := range a.room.siteNames() {
			site := headset.Site{Name: name}
			for i := range a.room.view.Players {
				if a.room.view.Players[i].Site == name {
					site.Players++
				}
			}
			offered = append(offered, site)
		}
	}
	a.sites.offered.Store(&offered)
	if site := a.sites.wanted.Swap(nil); site != nil && a.room != nil {
		a.move(*site)
	}
}

// siteNames are the sites from which this room can be played.
func (r *room) siteNames() []string {
	if r.continent != nil {
		return continent.Sites()
	}
	return nil
}

// move takes a new seat at another site, and only then gives up the old one.
func (a *app) move(site string) {
	r := a.room
	if site == r.status.Site || r.continent == nil || r.continent.Relay(site) == nil {
		return
	}
	relay, crowd, player := r.continent.Relay(site), r.crowd, a.player()
	a.settings.Site = site
	a.enter("Moving to "+city(site)+"…", func(ctx context.Context, s *session) error { return s.visit(ctx, relay, crowd, player) })
}
