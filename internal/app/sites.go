package app

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/tandem-vr/tandem/internal/vr/headset"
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
func (v *visit) siteNames() (names []string) {
	switch {
	case v.kind == tried:
		return continent.Sites()
	case v.nearby.finished() && v.nearby.err == nil:
		for _, site := range v.nearby.result.sites {
			names = append(names, site.Name)
		}
	}
	return names
}

// move takes a new seat at another site, and only then gives up the old one.
func (a *app) move(site string) {
	r, player := a.room, a.player()
	if site == r.status.Site || !slices.Contains(r.siteNames(), site) {
		return
	}
	player.Observer = !r.can.act
	from := *r.session
	a.enter("Moving to "+city(site)+"…", func(ctx context.Context, s *session) error {
		if from.kind == tried {
			player.Machine = from.crowd.Watch()
			return s.join(ctx, from.continent.Relay(site).HostInvite(), player, tryLastHop)
		}
		return s.join(ctx, through(ctx, from.ticket, site), player, a.options.LastHop)
	})
}
