// Package overlay joins relays. Live traffic goes as datagrams, by the routes of the package route. NATS
// carries the store, what is too large for datagrams, and all for a relay that they do not reach.
package overlay

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/route"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	"github.com/tandem-vr/tandem/scene"
)

// inboxLength bounds the messages from NATS that wait to be handled. It drops the rest.
const inboxLength = 16 << 10

// prefix keeps apart relays that could not take over from each other.
var prefix = fmt.Sprintf("tandem.p%d.r%d.", wire.Protocol, scene.RulesVersion)

// Config describes one relay's end of the overlay.
type Config struct {
	Site string
	// Cluster and Peers, which are the other relays, are for an embedded server and for datagrams.
	// URL is for an existing cluster, which then carries everything.
	Cluster string
	Peers   []string
	URL     string
	// Credentials and CA name the files, if any, with which to log in at URL and to trust it.
	Credentials, CA string
	// TLS and DTLS, unless nil, are for both ends of the embedded server's routes and of the datagrams' links.
	TLS, DTLS *tls.Config
	// Socket, unless nil, replaces UDP. The overlay closes it.
	Socket net.PacketConn
	// Data is the relay's folder. If it is empty, the store is kept in memory.
	Data           string
	RouteAdvertise string

	Counts *tally.Counts
	Logger *slog.Logger
}

// Overlay carries envelopes between relays. One may be lost, or overtaken, and rarely comes twice.
type Overlay struct {
	config Config
	// embedded, datagrams and tunnels are nil on an existing NATS cluster.
	embedded  *embedded
	datagrams *datagrams
	tunnels   *tunnels
	conn      *nats.Conn
	inbox     chan *nats.Msg
	bulk      bulk
	health

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open joins the overlay without waiting for any peer.
func Open(config Config) (*Overlay, error) {
	o := &Overlay{config: config, inbox: make(chan *nats.Msg, inboxLength), bulk: bulk{wake: make(chan struct{}, 1)}}
	o.ctx, o.stop = context.WithCancel(context.Background())
	err := o.connect()
	if err == nil && o.embedded != nil {
		o.datagrams, err = openDatagrams(config, o.Address())
	}
	if err != nil {
		o.Close()
		return nil, err
	}
	o.running.Go(o.sendBulk)
	return o, nil
}

// Serve hands each envelope that arrives to receive, from several goroutines, until Close.
func (o *Overlay) Serve(receive func(*rpb.Envelope)) {
	o.running.Go(func() { o.serveNATS(receive) })
	if o.datagrams == nil {
		return
	}
	o.tunnels = &tunnels{datagrams: o.datagrams, target: o.embedded.ownAddress(), open: map[string]*tunnel{}}
	o.running.Go(func() { (&detours{embedded: o.embedded, tunnels: o.tunnels}).run(o.ctx) })
	o.running.Go(func() { o.datagrams.keepTime(o.ctx) })
	o.running.Go(func() {
		defer o.tunnels.running.Wait()
		o.datagrams.serve(func(m route.Message) {
			if m.Kind == rpb.Kind_KIND_TUNNEL {
				o.tunnels.receive(o.ctx, m)
			} else if message, err := decode(m.Data); err != nil {
				o.config.Counts.Drop(tally.Overlay, 1)
			} else {
				receive(message)
			}
		})
	})
}

// Send sends to one site, or to all the others if to is "". It does not block. The stream lane goes only to those who Listen.
func (o *Overlay) Send(to string, message *rpb.Envelope, known *mesh.Map) {
	data := wire.Encode(message)
	var served []string
	if m, fits := route.ForEnvelope(to, message, data); fits && o.datagrams != nil {
		served = o.datagrams.send(m)
	}
	missed := func(site mesh.Site) bool {
		return site.Alive && site.Name != o.config.Site && !slices.Contains(served, site.Name)
	}
	// A beacon also looks for relays that this one does not know yet.
	if len(served) == 0 || to == "" && (message.GetBeacon() != nil || slices.ContainsFunc(known.Sites, missed)) {
		o.sendByNATS(to, message, append(data, wire.Encode(&rpb.Envelope{Served: served})...))
	}
}

// Listen asks for a room's stream lane, until stop is called.
func (o *Overlay) Listen(room string) (stop func()) {
	listen := func(wanted bool) {
		if o.datagrams != nil {
			o.datagrams.do(func(r *route.Router, now int64) { r.Listen(now, room, wanted) })
		}
	}
	listen(true)
	subscription, err := o.conn.ChanSubscribe(streamSubject(room), o.inbox)
	return func() {
		if listen(false); err == nil {
			_ = subscription.Unsubscribe()
		}
	}
}

// Paths returns the sites on each path that the order lane takes from here, under a delay in µs. The shortest is first.
func (o *Overlay) Paths(to string, delay int64) (paths [][]string) {
	if o.datagrams != nil {
		o.datagrams.do(func(r *route.Router, _ int64) { paths = r.Paths(to, delay) })
	}
	return paths
}

// Links counts the relays to which datagrams go directly.
func (o *Overlay) Links() (count int) {
	if o.datagrams != nil {
		o.datagrams.do(func(r *route.Router, _ int64) {
			count = len(slices.DeleteFunc(r.Reached(), func(site route.Site) bool { return !site.Adjacent }))
		})
	}
	return count
}

func decode(data []byte) (*rpb.Envelope, error) {
	message := new(rpb.Envelope)
	return message, proto.Unmarshal(data, message)
}

// Close leaves the overlay.
func (o *Overlay) Close() {
	if o.stop(); o.datagrams != nil {
		o.datagrams.close()
	}
	o.running.Wait()
	if o.conn != nil {
		o.conn.Close()
	}
	if o.embedded != nil {
		o.embedded.close()
	}
}
