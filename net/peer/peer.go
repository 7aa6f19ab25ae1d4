package peer

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"image/color"
	"io"
	"log"
	"maps"
	random "math/rand/v2"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/lan"
	"github.com/tandem-vr/tandem/net/internal/secret"
	"github.com/tandem-vr/tandem/net/internal/swarm"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// MaxBalls is the most that peers can share.
const MaxBalls = swarm.MaxBalls

// room stands in a peer's invite where a relay's has the name of a room.
const room = "~peers"

var errNoAdditions = errors.New("things cannot be added among peers, who have no relay to keep them; host a room to add things")

// Config says where a peer listens, and whom it joins.
type Config struct {
	// Listen is the host:port that other peers connect to. Port 0 is any free port.
	Listen string
	// Join is any peer's invite. If it is empty, this peer starts an arena.
	Join string
	Name string
	// Colour rings this peer's balls. If it is clear, or too like another peer's, one is chosen.
	Colour color.NRGBA
	// Balls is how many a new arena has. 0 is the usual number.
	Balls int
}

// Peer is one player's part of an arena.
type Peer struct {
	world  *scene.World
	hello  *pb.PeerHello
	invite invite.Invite
	server *http.Server
	// tls has both ends of a connection prove that they hold the invite's key.
	tls     *tls.Config
	started time.Time
	// ctx ends when the peer has left. running counts its goroutines.
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	// greeting bounds the connections that have not yet said hello.
	greeting chan struct{}

	mu    sync.Mutex
	swarm *swarm.Peer
	links map[view.PlayerID]*link
	// sought is the peers that this one has heard of, and is not connected to.
	sought     map[view.PlayerID]*search
	listeners  map[*client.Listener]bool
	processing time.Duration
	left       bool
}

// IsInvite reports whether text is an invite to peers, and not to a relay.
func IsInvite(text string) bool {
	in, err := invite.Parse(text)
	return err == nil && in.Room == room
}

// Start listens, and joins the other peers if there are any. The context bounds
// only that. If the invite is wrong or leads nowhere, the error is a [*client.Error].
func Start(ctx context.Context, c Config) (*Peer, error) {
	p := &Peer{
		started: time.Now(), invite: invite.Invite{Room: room, Key: rand.Text()}, greeting: make(chan struct{}, mostGreeting),
		links: map[view.PlayerID]*link{}, sought: map[view.PlayerID]*search{}, listeners: map[*client.Listener]bool{},
	}
	joining, err := p.configure(c)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for peers on %s: %w; choose another address or port", c.Listen, cmp.Or(errors.Unwrap(err), err))
	}
	p.hello.Peer.Address = listener.Addr().String()
	p.invite.Addresses = lan.Reachable(listener.Addr().String(), lan.Machine())
	p.ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	p.server = &http.Server{
		Handler: http.HandlerFunc(p.accept), ReadHeaderTimeout: greetWithin, IdleTimeout: greetWithin, MaxHeaderBytes: 8 << 10,
		// A stranger's failed handshake is nothing for the player to read.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	p.running.Go(func() { _ = p.server.Serve(tls.NewListener(listener, p.tls)) }) // it ends only by Close
	p.running.Go(p.run)
	if err := p.join(ctx, joining); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// configure returns the addresses to join.
func (p *Peer) configure(c Config) (joining []string, err error) {
	if c.Join != "" {
		in, err := invite.Parse(c.Join)
		if err == nil && in.Room != room {
			err = errors.New("this invite leads to a relay's room, and not to peers; join it as a room")
		}
		if err != nil {
			return nil, &client.Error{Reason: client.ReasonInvite, Sentence: err.Error()}
		}
		joining, p.invite.Key = in.Addresses, in.Key
	}
	if p.tls, err = secret.Seed(p.invite.Key).MutualTLS(certificateName); err != nil {
		return nil, err
	}
	colour := c.Colour
	if colour.A == 0 {
		colour = color.NRGBA{255, 160, 60, 255}
	}
	p.hello = &pb.PeerHello{
		Protocol: protocol, Peer: &pb.PeerAddress{Id: 1 + random.Uint32N(1<<32-1)},
		Player: &pb.Join{Name: cmp.Or(c.Name, "guest"), Colour: uint32(colour.R)<<16 | uint32(colour.G)<<8 | uint32(colour.B)},
	}
	if err := checkPlayer(p.hello.GetPlayer()); err != nil {
		return nil, err
	}
	if p.world, err = scene.Load("arena"); err != nil {
		return nil, err
	}
	colour.A = 255
	p.swarm, err = swarm.New(p.world, swarm.Config{ID: p.Me(), Name: p.hello.GetPlayer().GetName(), Colour: colour, First: c.Join == "", Balls: c.Balls})
	return joining, err
}

func (p *Peer) run() {
	ticker := time.NewTicker(scene.Tick)
	defer ticker.Stop()
	last, gossiped := time.Now(), time.Now()
	for {
		select {
		case <-p.ctx.Done():
			return
		case <-ticker.C:
		}
		now := time.Now()
		p.mu.Lock()
		events, listeners := p.step(now.Sub(last))
		if now.Sub(gossiped) > time.Second {
			gossiped = now
			p.gossip(now)
		}
		p.mu.Unlock()
		last = now
		for _, e := range events {
			for _, l := range listeners {
				if l.Early != nil && e.Kind == view.Rumbled {
					l.Early(e, p.Now())
				}
				if l.Event != nil {
					l.Event(e)
				}
			}
		}
	}
}

func (p *Peer) step(elapsed time.Duration) (events []view.Event, listeners []*client.Listener) {
	if p.left {
		return nil, nil
	}
	start := time.Now()
	for _, id := range p.swarm.Silent() {
		p.drop(p.links[id], errSilent)
	}
	p.swarm.Step(elapsed)
	p.flush()
	p.processing += (time.Since(start) - p.processing) / 32
	return p.swarm.Events(), slices.Collect(maps.Keys(p.listeners))
}

func (p *Peer) flush() {
	p.swarm.Flush(func(to view.PlayerID, m *pb.PeerMessage) { p.links[to].send(m) })
}

// Invite returns the one word that another peer needs to join, through this one.
func (p *Peer) Invite() string { return p.invite.String() }

// Me returns the id of this peer and its player.
func (p *Peer) Me() view.PlayerID { return view.PlayerID(p.hello.GetPeer().GetId()) }

// World returns the arena.
func (p *Peer) World() *scene.World { return p.world }

// Stage returns what never changes in the arena.
func (p *Peer) Stage() *view.Stage { return p.world.Stage() }

// Now returns the microseconds since this peer started. Peers share no clock.
func (p *Peer) Now() int64 { return time.Since(p.started).Microseconds() }

// View fills v with the players, and the balls in this player's region.
func (p *Peer) View(v *view.View) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.swarm.View(v)
}

// Holdings returns the balls that this peer owns, how many it knows anything
// of, and how many peers there are. Both counts include its own.
func (p *Peer) Holdings() (owned []int, known, peers int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.swarm.Holdings()
}

// Send applies an input at once. Those that need a relay, such as a grab, do nothing.
func (p *Peer) Send(input *pb.Input) error {
	if err := scene.CheckInput(input); err != nil {
		return err
	}
	if wire.ChangesAdditions(input) {
		return errNoAdditions
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.left {
		return client.ErrClosed
	}
	p.swarm.Input(proto.CloneOf(input))
	return nil
}

// SendPose sets the player's head and hands.
func (p *Peer) SendPose(rig view.Rig) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.swarm.Pose(rig)
}

// Listen adds a listener, of which only Event and Early are called. A call that has begun may end after stop returns.
func (p *Peer) Listen(l client.Listener) (stop func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.listeners[&l] = true
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.listeners, &l)
	}
}

// Status returns how the peer is doing. Its ping is the longest to any other.
func (p *Peer) Status() client.Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := client.Status{Connected: !p.left, Site: swarm.Site, Model: "peer", Processing: p.processing, Behind: p.processing > scene.Tick}
	s.CannotAdd = errNoAdditions.Error()
	for _, l := range p.links {
		s.Ping = max(s.Ping, time.Duration(l.ping.Load()))
	}
	return s
}

// Done is closed when the peer has left. It stays even if all the others go.
func (p *Peer) Done() <-chan struct{} { return p.ctx.Done() }

// Err returns [client.ErrClosed] once Done is closed.
func (p *Peer) Err() error {
	if p.ctx.Err() != nil {
		return client.ErrClosed
	}
	return nil
}

// Close hands this peer's balls to the others, and waits for its goroutines, so a listener must not call it.
func (p *Peer) Close() error {
	p.mu.Lock()
	if !p.left {
		p.swarm.Leave()
		p.flush()
		p.left = true
		for _, l := range p.links {
			p.drop(l, errLeft)
		}
	}
	p.mu.Unlock()
	p.stop()
	err := p.server.Close()
	p.running.Wait()
	return err
}
