package overlay

import (
	"context"
	"crypto/rand"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/sctp"
	"github.com/pion/transport/v5/packetio"

	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/internal/route"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

const (
	tunnelNameBytes = 8
	// tunnelMTU lets a packet fit one fragment, on a route of several sites.
	tunnelMTU = 960
	// tunnelQueue bounds the bytes of packets that wait to be read.
	tunnelQueue = 2 << 20
	// An SCTP packet's first chunk has its type at this offset, and this type asks for a new association.
	chunkTypeAt, chunkInit = 12, 1
)

// tunnels carry TCP connections to other sites over the datagrams' best path, as SCTP associations, which
// bring repair and congestion control. There is one to each site at most, so a new one ends the last.
type tunnels struct {
	datagrams *datagrams
	// target is the address to which a tunnel from another site leads.
	target string

	mu      sync.Mutex
	open    map[string]*tunnel
	running sync.WaitGroup
}

// tunnel is the net.Conn of packets under an association.
type tunnel struct {
	*packetio.Buffer
	datagrams  *datagrams
	site, name string
	ended      atomic.Bool
}

// start must be called with the lock held.
func (t *tunnels) start(site, name string) *tunnel {
	if old := t.open[site]; old != nil {
		_ = old.Close()
	}
	u := &tunnel{Buffer: packetio.NewBuffer(), datagrams: t.datagrams, site: site, name: name}
	u.SetLimitSize(tunnelQueue)
	t.open[site] = u
	return u
}

// carry takes a connection to a site's target, and returns when either has ended.
func (t *tunnels) carry(ctx context.Context, site string, conn net.Conn) {
	t.mu.Lock()
	u := t.start(site, rand.Text()[:tunnelNameBytes])
	t.mu.Unlock()
	u.join(ctx, conn)
	u.ended.Store(true)
}

// leadTo says whether there is a tunnel to a site.
func (t *tunnels) leadTo(site string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.open[site] != nil && !t.open[site].ended.Load()
}

func (t *tunnels) receive(ctx context.Context, m route.Message) {
	if len(m.Data) <= tunnelNameBytes+chunkTypeAt || m.Site == "" {
		return
	}
	name, packet := string(m.Data[:tunnelNameBytes]), m.Data[tunnelNameBytes:]
	t.mu.Lock()
	defer t.mu.Unlock()
	u := t.open[m.Site]
	if u == nil || u.name != name {
		if packet[chunkTypeAt] != chunkInit || ctx.Err() != nil {
			return
		}
		u = t.start(m.Site, name)
		t.running.Go(func() {
			if conn, err := new(net.Dialer).DialContext(ctx, "tcp", t.target); err == nil {
				u.join(ctx, conn)
			}
			u.ended.Store(true)
		})
	}
	_, _ = u.Buffer.Write(packet, nil) // What does not fit is lost, and SCTP sends it again.
}

// join copies between a connection and the tunnel. Both ends open the association, which SCTP allows.
func (u *tunnel) join(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer u.Close()
	defer context.AfterFunc(ctx, func() { _, _ = conn.Close(), u.Close() })()
	opening, cancel := context.WithTimeout(ctx, 2*handshakeWithin)
	defer cancel()
	association, err := sctp.ClientContext(opening, sctp.WithNetConn(u), sctp.WithMTU(tunnelMTU), sctp.WithBlockWrite(true), sctp.WithRTOMax(1000), sctp.WithLoggerFactory(silentLog))
	if err != nil {
		return
	}
	defer association.Close()
	stream, err := association.OpenStream(0, sctp.PayloadTypeWebRTCBinary)
	if err != nil {
		return
	}
	var back sync.WaitGroup
	back.Go(func() {
		_ = netem.Pump(conn, stream)
		_ = conn.Close()
	})
	_ = netem.Pump(stream, conn)
	association.Abort("the connection has ended")
	back.Wait()
}

func (u *tunnel) Read(p []byte) (int, error) {
	n, _, err := u.Buffer.Read(p, nil)
	return n, err
}

func (u *tunnel) Write(p []byte) (int, error) {
	u.datagrams.send(route.Message{Site: u.site, Kind: rpb.Kind_KIND_TUNNEL, Data: append([]byte(u.name), p...)})
	return len(p), nil
}

func (u *tunnel) LocalAddr() net.Addr              { return nil }
func (u *tunnel) RemoteAddr() net.Addr             { return nil }
func (u *tunnel) SetDeadline(t time.Time) error    { return u.SetReadDeadline(t) }
func (u *tunnel) SetWriteDeadline(time.Time) error { return nil }
