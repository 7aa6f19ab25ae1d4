package relay

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/secret"
	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/net/video/videotest"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

// These tests use real sockets and real time, so they only wait for conditions.
// silentPort is this test's own, and says nothing to whoever connects.
func silentPort(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	return listener.Addr().String()
}

func startReal(t *testing.T, config Config) *Relay {
	t.Helper()
	config.Listen, config.World = "127.0.0.1:0", "testdata/ball.toml"
	r, err := Start(context.Background(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

// hashes gathers what players compute, and fails if any two differ.
type hashes struct {
	t      *testing.T
	mu     sync.Mutex
	byTick map[uint64][]uint64
}

func (h *hashes) join(invitation string, options client.Options) *client.Client {
	var c *client.Client
	await.Until(h.t, options.Name+" joins", func() bool {
		var err error
		c, err = client.Join(h.t.Context(), invitation, options)
		if err != nil && reason(err) != "unavailable" && reason(err) != "no-room" {
			h.t.Fatal(err)
		}
		return err == nil
	})
	h.t.Cleanup(func() { _ = c.Close() })
	c.Listen(client.Listener{Hash: func(tick, hash uint64) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.byTick[tick] = append(h.byTick[tick], hash)
	}})
	return c
}

// agree waits for a new tick that so many players have hashed alike.
func (h *hashes) agree(players int) {
	h.mu.Lock()
	clear(h.byTick)
	h.mu.Unlock()
	await.Until(h.t, "the players agree", func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, all := range h.byTick {
			if len(all) == players && slices.Min(all) == slices.Max(all) {
				return true
			}
		}
		return false
	})
}

// playAcross makes a room at one relay, plays in it from all, and stops its arbiter.
func playAcross(t *testing.T, relays []*Relay) {
	var den string
	await.Until(t, "a room is made", func() bool {
		var err error
		den, err = client.CreateRoom(t.Context(), relays[0].Invite(), client.RoomOptions{Name: fmt.Sprint("den ", time.Now().UnixMicro()), Custom: must(scene.Load("testdata/ball.toml"))})
		return err == nil
	})
	var sites []client.Site
	await.Until(t, "every site is listed", func() bool {
		sites = must(client.Sites(t.Context(), den))
		return len(sites) == len(relays)
	})
	h := &hashes{t: t, byTick: map[uint64][]uint64{}}
	var players []*client.Client
	for _, site := range sites {
		players = append(players, h.join(site.Invite, client.Options{Name: site.Name}))
	}
	h.agree(len(players))

	arbiter := players[0].Status().Arbiter
	// The arbiter's player will have to move to another site.
	showAll := shareScreen(t, players[slices.IndexFunc(players, func(c *client.Client) bool { return c.Status().Site == arbiter })], players)
	showAll()
	stopped := relays[slices.IndexFunc(relays, func(r *Relay) bool { return r.config.Site == arbiter })]
	ids := make([]uint32, len(players))
	for i, c := range players {
		ids[i] = uint32(c.Me())
	}
	if err := stopped.Close(); err != nil {
		t.Fatal(err)
	}
	h.agree(len(players))
	showAll()
	for i, c := range players {
		if s := c.Status(); s.Arbiter == arbiter || s.Site == arbiter || s.Divergences != 0 || uint32(c.Me()) != ids[i] {
			t.Errorf("after %s stopped, player %d is %d, with the status %+v", arbiter, ids[i], c.Me(), s)
		}
	}
}

// shareScreen returns a function that changes the screen, and waits until every viewer has that.
func shareScreen(t *testing.T, sharer *client.Client, viewers []*client.Client) func() {
	feed, encoder, changes := video.Feed{Player: sharer.Me(), Kind: video.Screen}, video.Encoder{Kind: video.Screen}, 0
	return func() {
		changes++
		picture := must(encoder.Encode(videotest.Photo(640, 480, changes)))
		await.Until(t, "every site has the screen", func() bool {
			// On a busy machine, a move can take so long that the room ends the feed.
			if sharer.SendPicture(picture) != nil {
				_ = sharer.Share(&pb.Share{Feed: pb.Feed_FEED_SCREEN, On: true, Width: 640, Height: 480})
			}
			return !slices.ContainsFunc(viewers, func(c *client.Client) bool {
				c.Watch("test", []video.Want{{Feed: feed, Height: 480}})
				got := c.Picture(feed)
				return got == nil || !bytes.Equal(got.Since(nil), picture.Since(nil))
			})
		})
	}
}

// doorways give relays each other's cluster addresses before any has one.
func doorways(t *testing.T, count int) (addresses []string, open func(i int, target string)) {
	var listeners []net.Listener
	for range count {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		t.Cleanup(func() { listener.Close() })
		listeners, addresses = append(listeners, listener), append(addresses, listener.Addr().String())
	}
	return addresses, func(i int, target string) {
		go func() {
			for {
				near, err := listeners[i].Accept()
				if err != nil {
					return
				}
				far, err := net.Dial("tcp", target)
				if err != nil {
					listeners[i].Close()
					near.Close()
					return
				}
				go splice(near, far)
				go splice(far, near)
			}
		}()
	}
}

func splice(to, from net.Conn) {
	_, _ = to.(*net.TCPConn).ReadFrom(from)
	to.Close()
}

func TestRelaysWithOneSecretShareRoomsAndOutliveOneOfThem(t *testing.T) {
	t.Parallel()
	addresses, open := doorways(t, 3)
	var relays []*Relay
	for i, site := range []string{"NYC", "São Paulo", "West US 2"} {
		peers := slices.Delete(slices.Clone(addresses), i, i+1)
		relays = append(relays, startReal(t, Config{Site: site, Data: t.TempDir(), Cluster: "127.0.0.1:0", Peers: peers, Secret: []byte("0123456789abcdef"), TLS: true}))
		open(i, relays[i].ClusterAddress())
	}
	stranger := startReal(t, Config{Site: "stranger", Cluster: "127.0.0.1:0", Peers: addresses, Secret: []byte("fedcba9876543210")})
	shareFiles(t, relays)
	playAcross(t, relays)
	if known := stranger.node.Map(); len(known.Sites) != 1 {
		t.Errorf("a relay with another secret knows %+v", known.Sites)
	}
}

func TestRelaysShareRoomsOverAnExistingNATS(t *testing.T) {
	t.Parallel()
	nats := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true}))
	nats.Start()
	t.Cleanup(nats.Shutdown)
	await.Until(t, "NATS is up", func() bool { return nats.ReadyForConnections(time.Second) })
	var relays []*Relay
	for _, site := range []string{"a", "b", "c"} {
		relays = append(relays, startReal(t, Config{Site: site, NATS: nats.ClientURL()}))
	}
	shareFiles(t, relays)
	playAcross(t, relays)
}

func TestTheOperatorsCertificateIsServedAndPinnedIfNobodyVouchesForIt(t *testing.T) {
	certificate := must(secret.Seed("an operator's own").Certificate("relay.test"))
	r := startReal(t, Config{Site: "home", Certificate: &tls.Certificate{Certificate: certificate.Certificate, PrivateKey: certificate.PrivateKey}})
	if _, err := client.Rooms(t.Context(), r.Invite()); err != nil || !slices.Equal(r.invite.Pins, []string{invite.Pin(certificate.Leaf)}) {
		t.Errorf("%s: %v", r.Invite(), err)
	}
	wrong := r.invite
	wrong.Pins = []string{invite.Pin(must(secret.Seed("another").Certificate("relay.test")).Leaf)}
	if _, err := client.Rooms(t.Context(), wrong.String()); reason(err) != client.ReasonUnreachable {
		t.Errorf("with another pin: %v", err)
	}
}
