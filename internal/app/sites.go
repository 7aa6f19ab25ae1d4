package app

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/tandem-vr/tandem/net/emulate"
)

// sites lets a headset, on its own goroutines, see the room's sites and ask for one.
type sites struct {
	offered atomic.Pointer[[]string]
	wanted  atomic.Pointer[string]
}

func (s *sites) list() []string {
	if offered := s.offered.Load(); offered != nil {
		return *offered
	}
	return nil
}

func (s *sites) choose(site string) { s.wanted.Store(&site) }

func (a *app) offerSites() {
	var offered []string
	if site := a.sites.wanted.Swap(nil); a.room != nil {
		if offered = a.room.siteNames(); site != nil {
			a.move(*site)
		}
	}
	a.sites.offered.Store(&offered)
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
			player.Machine = from.continent.Nearby(from.crowd.Watch())
			return s.join(ctx, from.continent.Relay(site).HostInvite(), player, emulate.LastHop{Delay: tryLastHop})
		}
		return s.join(ctx, through(ctx, from.ticket, site), player, a.options.LastHop)
	})
}
