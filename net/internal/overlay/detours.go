package overlay

import (
	"context"
	"maps"
	"net"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/route"
)

const (
	compareEvery = 250 * time.Millisecond
	// directWithin lets NATS try a neighbour's own address again, as it does each second, before it is given a detour.
	directWithin = 1500 * time.Millisecond
	// blockedAfter is longer than NATS takes to give up a route that is cut. One that outlasts its link by this much works.
	blockedAfter = (routePingsOut + 2) * routePing
)

// detours lets datagrams and NATS each stand in where the other cannot pass. NATS forwards nothing, so a site
// to which it has no route is given one through a tunnel. A site whose route works while its link does not is sent to by NATS.
type detours struct {
	*embedded
	tunnels *tunnels
	// open has the listener on loopback that stands for each site.
	open map[string]net.Listener
	// Since these times, NATS has had no route to a site, or a direct route to one with no link.
	unrouted, unlinked map[string]time.Time
	blocked            []string
	running            sync.WaitGroup
}

func (d *detours) run(ctx context.Context) {
	for clock.Sleep(ctx, compareEvery) {
		d.compare(ctx)
	}
	for _, listener := range d.open {
		_ = listener.Close()
	}
	d.running.Wait()
}

func (d *detours) compare(ctx context.Context) {
	routes, err := d.server().Routez(nil)
	if err != nil {
		return
	}
	var reached []route.Site
	d.tunnels.datagrams.do(func(r *route.Router, _ int64) { reached = r.Reached() })
	var blocked []string
	open, unrouted, unlinked := map[string]net.Listener{}, map[string]time.Time{}, map[string]time.Time{}
	for _, site := range reached {
		name := site.Name
		routed := slices.ContainsFunc(routes.Routes, func(r *server.RouteInfo) bool { return r.RemoteName == token(name) })
		switch {
		case d.open[name] != nil:
			open[name] = d.open[name]
		case routed && !site.Adjacent && !d.tunnels.leadTo(name):
			if lasted(d.unlinked, unlinked, name) > blockedAfter {
				blocked = append(blocked, name)
			}
		case !routed && name > d.config.Site && (lasted(d.unrouted, unrouted, name) > directWithin || !site.Adjacent):
			if listener := d.listen(ctx, name); listener != nil {
				open[name] = listener
			}
		}
	}
	if !slices.Equal(blocked, d.blocked) {
		d.blocked = blocked
		d.config.Logger.Warn("live traffic goes by TCP where UDP does not pass", "to", blocked)
		d.tunnels.datagrams.do(func(r *route.Router, _ int64) { r.Avoid(blocked) })
	}
	var urls []*url.URL
	for _, name := range slices.Sorted(maps.Keys(open)) {
		urls = append(urls, routeURL(open[name].Addr().String()))
	}
	if err := d.setDetours(urls); err != nil {
		d.config.Logger.Warn("cannot give the store a way round", "error", err)
	}
	for name, listener := range d.open {
		if open[name] == nil {
			_ = listener.Close()
		}
	}
	d.open, d.unrouted, d.unlinked = open, unrouted, unlinked
}

// lasted carries a site's time over from the last comparison to this one, and returns how long ago that was.
func lasted(last, this map[string]time.Time, site string) time.Duration {
	since, found := last[site]
	if !found {
		since = time.Now()
	}
	this[site] = since
	return time.Since(since)
}

// listen returns nil if the system has no port to spare.
func (d *detours) listen(ctx context.Context, site string) net.Listener {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil
	}
	d.config.Logger.Debug("the store goes round", "to", site)
	d.running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			d.running.Go(func() { d.tunnels.carry(ctx, site, conn) })
		}
	})
	return listener
}
