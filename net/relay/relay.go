package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/tandem-vr/tandem/net/internal/certs"
	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/edge"
	"github.com/tandem-vr/tandem/net/internal/files"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/lan"
	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/node"
	"github.com/tandem-vr/tandem/net/internal/overlay"
	"github.com/tandem-vr/tandem/net/internal/pages"
	"github.com/tandem-vr/tandem/net/internal/rtc"
	"github.com/tandem-vr/tandem/net/internal/secret"
	"github.com/tandem-vr/tandem/net/internal/store"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
)

// ErrPortInUse is matched, with errors.Is, by the error from Start when another program has one of its ports.
var ErrPortInUse = errors.New("the port is in use")

// ErrDataInUse is matched in the same way when another relay has its data folder.
var ErrDataInUse = store.ErrInUse

// HostInviteFile is the file in Config.Data that holds [Relay.HostInvite], as a line of text.
const HostInviteFile = "host-invite"

var errClosed = errors.New("the relay has been closed")

// Relay is a running relay.
type Relay struct {
	config       Config
	invite       invite.Invite
	counts       tally.Counts
	listener     *edge.Listener
	certificates *certs.Source
	server       *http.Server
	overlay      *overlay.Overlay
	node         *node.Node
	door         edge.Door
	pages        *pages.Renderer
	closes       *prometheus.CounterVec
	uploads      *semaphore.Weighted
	fileRate     *rate.Limiter
	internet     internet
	release      func()
	// port is nil if the relay has no UDP.
	port *rtc.Port
	// unwritable is what Health last found when it tried a write to the data folder.
	probing    rate.Sometimes
	unwritable atomic.Pointer[error]

	// ctx ends the sessions that are in no room when the relay closes.
	ctx  context.Context
	stop context.CancelFunc
	// Sessions are added with mu held, and not once ctx is done.
	mu       sync.Mutex
	sessions sync.WaitGroup
	close    func() error
}

// Stats are a relay's counts since it started.
type Stats struct {
	// Inputs were taken from players here, and Clamped of them had their stamps moved.
	Inputs, Clamped uint64
	// Divergences are reports from players here of a hash that differed.
	Divergences uint64
	// OverlayBytes were sent to other relays as datagrams.
	OverlayBytes uint64
	// Drops counts what was discarded, by reason.
	Drops map[string]uint64
}

// Start listens and returns at once, without waiting for any peer. The relay
// runs until Close, or until ctx is done.
func Start(ctx context.Context, config Config) (*Relay, error) {
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	config.Logger = config.Logger.With("site", config.Site)
	spec, world, err := config.mainRoom()
	if err != nil {
		return nil, err
	}
	r := &Relay{config: config, release: func() {}, uploads: semaphore.NewWeighted(maxUploads), probing: rate.Sometimes{Interval: probeEvery}}
	r.ctx, r.stop = context.WithCancel(context.Background())
	r.pages, r.fileRate = pages.New(r.ctx), rate.NewLimiter(rate.Limit(fileRate*runtime.GOMAXPROCS(0)), fileBurst)
	r.close = sync.OnceValue(r.shutDown)
	n := node.Config{
		Main: spec, MainWorld: world, FirstArbiter: config.FirstArbiter, Counts: &r.counts, Logger: config.Logger,
		Clock: clock.New(config.Machine.ClockOffset, config.Machine.ClockDrift), Probe: config.Machine.Probe,
		Files: files.Config{Data: config.Data, RoomQuota: cmp.Or(config.RoomQuota, DefaultRoomQuota), Quota: cmp.Or(config.RelayQuota, DefaultRelayQuota)},
	}
	if err := r.open(ctx, n); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	forget := context.AfterFunc(ctx, func() { _ = r.Close() })
	context.AfterFunc(r.ctx, func() { forget() })
	return r, nil
}

func (r *Relay) open(ctx context.Context, n node.Config) (err error) {
	c := &r.config
	if n.Folder, err = store.OpenFolder(c.Data, c.Logger); err != nil {
		return fmt.Errorf("cannot use the data folder: %w", err)
	}
	r.release = n.Folder.Close
	keys, err := loadSeed(ctx, c.Secret, n.Folder, c.Logger)
	if err != nil {
		return fmt.Errorf("cannot use the data folder: %w", err)
	}
	if err := r.listen(ctx, keys); err != nil {
		return err
	}
	if err := n.Folder.Publish(HostInviteFile, r.invite.String()); err != nil {
		c.Logger.Error("cannot write the host's invite to the data folder", "error", err)
	}
	peers := c.otherPeers()
	if c.Cluster != "" || c.NATS != "" {
		o := overlay.Config{
			Site: c.Site, Cluster: c.Cluster, Peers: peers, URL: c.NATS, Credentials: c.NATSCredentials, CA: c.NATSCA, Data: c.Data,
			RouteAdvertise: c.ClusterAdvertise, Socket: c.Machine.Overlay, Counts: &r.counts, Logger: c.Logger,
		}
		if len(c.Secret) > 0 {
			if o.TLS, err = keys.MutualTLS(clusterName); err != nil {
				return err
			}
			if o.DTLS, err = keys.MutualTLS(strings.ToLower(keys.Key("link name")) + "." + clusterName); err != nil {
				return err
			}
		}
		if r.overlay, err = overlay.Open(o); inUse(err) {
			return listenError(c.Cluster, err)
		} else if err != nil {
			return err
		}
	}
	n.Self = mesh.Site{Name: c.Site, Addresses: r.invite.Addresses, Key: r.invite.Key, HostKey: r.invite.HostKey}
	n.OwnKeys, n.Size, n.Overlay = len(c.Secret) == 0, len(peers)+1, r.overlay
	n.PlayerHosted = c.PlayerHosted
	if r.node, err = node.Start(n); err != nil {
		return err
	}
	r.door = edge.Door{Clock: n.Clock, Counts: &r.counts, Enter: r.node.Enter}
	r.serve()
	return nil
}

func (r *Relay) listen(ctx context.Context, keys secret.Seed) error {
	c := &r.config
	inner, err := c.Machine.Listen(ctx, c.Listen)
	if err != nil {
		return listenError(c.Listen, err)
	}
	r.listener = edge.NewListener(inner, &r.counts, c.TrustedProxies...)
	r.listenForDatagrams(ctx)
	r.certificates, err = certs.Open(r.ctx, certs.Config{
		Seed: keys, Data: c.Data, Fixed: c.Certificate, File: c.CertificateFile, KeyFile: c.KeyFile, Domain: c.Domain, ACME: c.ACME, Logger: c.Logger,
	})
	if err != nil {
		return configError{err}
	}
	r.invite = invite.Invite{Addresses: c.addresses(r.Address()), Room: wire.MainRoom, Key: keys.Key("main key"), HostKey: keys.Key("main host key")}
	r.invite.TLS = c.TLS || c.ownCertificates() > 0 || c.PublicURL != "" || r.Reach() != ThisMachine
	// The certificate at a public URL is its proxy's.
	if r.invite.TLS && c.PublicURL == "" {
		r.invite.Pins = r.certificates.Pins(r.invite.Addresses)
	}
	return nil
}

func listenError(address string, err error) error {
	if inUse(err) {
		return fmt.Errorf("cannot listen on %s: %w; stop the program that has it, or choose another port", address, ErrPortInUse)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	return fmt.Errorf("cannot listen on %s: %w", address, err)
}

// Ready waits until the room "main" can seat players.
func (r *Relay) Ready(ctx context.Context) error {
	for !r.node.Main().Ready {
		if !clock.Sleep(ctx, 5*time.Millisecond) {
			return ctx.Err()
		}
	}
	if r.node.Draining() {
		return errClosed
	}
	return nil
}

// Invite returns a guest's invite to the room "main". It changes when a host issues a new one.
func (r *Relay) Invite() string {
	guest := r.current()
	guest.HostKey = ""
	return guest.String()
}

// HostInvite is Invite with the host's rights.
func (r *Relay) HostInvite() string { return r.current().String() }

// LocalInvite is HostInvite for a program on this machine, whose way then needs no router or web proxy.
func (r *Relay) LocalInvite() string {
	local := r.current()
	local.Addresses = lan.Reachable(r.Address(), nil)
	return local.String()
}

// Reach says who can use the invite, as far as its addresses tell.
func (r *Relay) Reach() (widest Reach) {
	for _, address := range r.addresses() {
		widest = max(widest, reachOf(address))
	}
	return widest
}

// Address returns the host:port on which the relay listens for players.
func (r *Relay) Address() string { return r.listener.Addr().String() }

// ClusterAddress returns the host:port on which it listens for other relays, if it does.
func (r *Relay) ClusterAddress() string {
	if r.overlay == nil {
		return ""
	}
	return r.overlay.Address()
}

// Paths returns the sites on each path by which datagrams carry the order lane of "main" from
// here to another site, with both ends. The shortest is first.
func (r *Relay) Paths(to string) [][]string {
	if r.overlay == nil {
		return nil
	}
	return r.overlay.Paths(to, int64(r.node.Main().DelayUs))
}

// Stats returns the relay's counts.
func (r *Relay) Stats() Stats {
	c := &r.counts
	return Stats{Inputs: c.Inputs.Load(), Clamped: c.Clamped.Load(), Divergences: c.Divergences.Load(), OverlayBytes: c.OverlayBytes.Load(), Drops: c.Drops()}
}

// Close hands over or saves the relay's rooms, sends its players elsewhere and stops it.
func (r *Relay) Close() error { return r.close() }

func (r *Relay) shutDown() (err error) {
	if r.node != nil {
		err = r.node.Close()
	}
	r.mu.Lock()
	r.stop()
	r.mu.Unlock()
	r.CloseToInternet()
	if r.server != nil {
		_ = r.server.Close()
	}
	if r.listener != nil {
		_ = r.listener.Close()
	}
	r.sessions.Wait()
	r.pages.Wait()
	if r.port != nil {
		_ = r.port.Close()
	}
	if r.certificates != nil {
		r.certificates.Close()
	}
	if r.overlay != nil {
		r.overlay.Close()
	}
	r.release()
	return err
}
