package peer

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/swarm"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	protocol        = 2
	path            = "/peer"
	certificateName = "peer.tandem.invalid"
	// A hello has at most maxHello bytes and comes within greetWithin. At most mostGreeting are awaited.
	maxHello     = 4 << 10
	greetWithin  = 4 * time.Second
	mostGreeting = 2 * swarm.MaxPeers
	// seekFor is how long a peer that was lost, or only heard of, is dialled once a second.
	seekFor = time.Minute
)

var (
	errVersion = wire.Refuse(wire.Version, "those peers have another version of Tandem; all need the same one")
	errNoTLS   = wire.Refuse(wire.Version, "what listens at that address is no peer, or has an older version of Tandem; all need the same one")
	errKey     = wire.Refuse(wire.WrongKey, "the invite's key is not that of those peers; ask for the invite again")
	errFull    = wire.Refuse(wire.Full, fmt.Sprintf("the arena has %d peers, which is the most", swarm.MaxPeers))
	errHello   = wire.Refuse(wire.Malformed, "that was not a peer's hello")
	errTwice   = wire.Refuse(wire.Replaced, "these two peers have another connection")
	errSilent  = wire.Refuse(wire.Silent, "nothing was heard for too long")
	errBehind  = wire.Refuse(wire.Behind, "messages were not read in time")
	errLeft    = wire.Refuse(wire.Left, "the peer has left")
)

// search is for a peer that should be connected to, and is not.
type search struct {
	address  string
	until    time.Time
	dialling bool
}

func checkPlayer(player *pb.Join) error {
	return scene.CheckInput(&pb.Input{Action: &pb.Input_Join{Join: player}})
}

// join connects to the first of an invite's addresses that answers. That peer names the others.
func (p *Peer) join(ctx context.Context, addresses []string) error {
	var refusal *wire.Refusal
	for _, address := range addresses {
		err := p.dial(ctx, address)
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		// One address may lead to a stranger, and the next to the peer.
		errors.As(err, &refusal)
	}
	if refusal != nil {
		return &client.Error{Reason: string(refusal.Reason), Sentence: refusal.Sentence}
	}
	if len(addresses) == 0 {
		return nil
	}
	return &client.Error{
		Reason:   client.ReasonUnreachable,
		Sentence: fmt.Sprintf("no peer answers at %s; ask one who is still playing for their invite", strings.Join(addresses, " or ")),
	}
}

func (p *Peer) dial(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, greetWithin)
	defer cancel()
	conn, response, err := (&websocket.Dialer{TLSClientConfig: p.tls}).DialContext(ctx, "wss://"+address+path, nil)
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return errKey
	case errors.As(err, new(tls.RecordHeaderError)):
		return errNoTLS
	case err != nil:
		return err
	}
	response.Body.Close()
	var hello *pb.PeerHello
	keep := context.AfterFunc(ctx, func() { conn.Close() })
	if err = write(conn, p.hello); err == nil {
		hello, err = readHello(conn)
	}
	if keep(); err != nil {
		return hangUp(conn, err)
	}
	return p.attach(conn, hello, address, p.Me())
}

func (p *Peer) accept(w http.ResponseWriter, r *http.Request) {
	select {
	case p.greeting <- struct{}{}:
		defer func() { <-p.greeting }()
	default:
		http.Error(w, "Too many are connecting at once.", http.StatusServiceUnavailable)
		return
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered.
	}
	keep := context.AfterFunc(p.ctx, func() { conn.Close() })
	hello, err := readHello(conn)
	if keep(); err != nil {
		_ = hangUp(conn, err) // the other end is told why
		return
	}
	address := hello.GetPeer().GetAddress()
	if host, port, _ := net.SplitHostPort(address); net.ParseIP(host).IsUnspecified() {
		host, _, _ = net.SplitHostPort(r.RemoteAddr)
		address = net.JoinHostPort(host, port)
	}
	_ = p.attach(conn, hello, address, view.PlayerID(hello.GetPeer().GetId())) // likewise
}

func readHello(conn *websocket.Conn) (*pb.PeerHello, error) {
	hello := new(pb.PeerHello)
	conn.SetReadLimit(maxHello)
	if err := cmp.Or(conn.SetReadDeadline(time.Now().Add(greetWithin)), read(conn, hello)); err != nil {
		return nil, err
	}
	switch who := hello.GetPeer(); {
	case hello.GetProtocol() != protocol:
		return nil, errVersion
	case who.GetId() == 0 || !invite.ValidAddress(who.GetAddress()) || checkPlayer(hello.GetPlayer()) != nil:
		return nil, errHello
	}
	return hello, conn.SetReadDeadline(time.Time{})
}

func (p *Peer) roomFor(id view.PlayerID) error {
	switch {
	case p.left:
		return errLeft
	case id == p.Me():
		return errHello
	case p.links[id] == nil && len(p.links) == swarm.MaxPeers-1:
		return errFull
	}
	return nil
}

// attach starts to use a connection. Of two that the same peers made at once, both keep the one that the lower ID dialled.
func (p *Peer) attach(conn *websocket.Conn, hello *pb.PeerHello, address string, dialler view.PlayerID) error {
	l := &link{
		conn: conn, id: view.PlayerID(hello.GetPeer().GetId()), dialler: dialler, address: address, opened: time.Now(),
		queue: make(chan proto.Message, mostQueued), readerDone: make(chan struct{}),
	}
	l.closing, l.close = context.WithCancelCause(context.Background())
	p.mu.Lock()
	old, err := p.links[l.id], p.roomFor(l.id)
	if err == nil && old != nil && old.dialler < dialler {
		err = errTwice
	}
	if err != nil {
		p.mu.Unlock()
		return hangUp(conn, err)
	}
	defer p.mu.Unlock()
	if old != nil {
		old.close(errTwice)
	}
	p.links[l.id] = l
	delete(p.sought, l.id)
	p.swarm.Meet(l.id, hello.GetPlayer())
	// A dialler is answered only now, so that once it has joined, it gets the arena even if this peer leaves at once.
	if dialler != p.Me() {
		l.send(p.hello)
	}
	l.send(p.acquaintances())
	p.running.Go(l.writeAll)
	p.running.Go(func() {
		why := l.readAll(func(m *pb.PeerMessage) { p.receive(l, m) })
		p.mu.Lock()
		defer p.mu.Unlock()
		p.drop(l, why)
	})
	return nil
}

func (p *Peer) receive(l *link, m *pb.PeerMessage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.left {
		return
	}
	p.swarm.Receive(l.id, m)
	for _, other := range m.GetPeers() {
		if id := view.PlayerID(other.GetId()); p.sought[id] == nil && p.seek(id, other.GetAddress()) {
			p.try(id)
		}
	}
}

// drop ends a connection. Unless its peer said that it was leaving, it is dialled again.
func (p *Peer) drop(l *link, why *wire.Refusal) {
	l.close(why)
	if p.links[l.id] != l {
		return
	}
	delete(p.links, l.id)
	p.swarm.Part(l.id)
	if why.Reason != wire.Left {
		p.seek(l.id, l.address)
	}
}

func (p *Peer) seek(id view.PlayerID, address string) bool {
	if p.left || id == p.Me() || p.links[id] != nil || len(p.sought) == mostGreeting || !invite.ValidAddress(address) {
		return false
	}
	p.sought[id] = &search{address: address, until: time.Now().Add(seekFor)}
	return true
}

func (p *Peer) try(id view.PlayerID) {
	s := p.sought[id]
	s.dialling = true
	p.running.Go(func() {
		_ = p.dial(p.ctx, s.address) // it stays sought if this fails
		p.mu.Lock()
		defer p.mu.Unlock()
		s.dialling = false
	})
}

func (p *Peer) acquaintances() *pb.PeerMessage {
	m := new(pb.PeerMessage)
	for _, l := range p.links {
		m.Peers = append(m.Peers, &pb.PeerAddress{Id: uint32(l.id), Address: l.address})
	}
	return m
}

// gossip dials those who are sought, and tells one peer in turn who else there is.
func (p *Peer) gossip(now time.Time) {
	for id, s := range p.sought {
		if p.left || now.After(s.until) {
			delete(p.sought, id)
		} else if !s.dialling {
			p.try(id)
		}
	}
	if ids := slices.Sorted(maps.Keys(p.links)); len(ids) > 0 {
		p.links[ids[int(now.Sub(p.started)/time.Second)%len(ids)]].send(p.acquaintances())
	}
}
