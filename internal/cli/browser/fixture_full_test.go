//go:build full

package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/time/rate"

	"github.com/tandem-vr/tandem/assets/page"
	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/chromium"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

// guestName would be markup, if anything took it for that.
const guestName = "<b>Zoë</b>"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// room is a real relay with its host in it, as a native player who remembers what happens.
type room struct {
	*client.Client
	t     testing.TB
	relay *relay.Relay
	// link is a guest's.
	link string

	mu     sync.Mutex
	events []view.Event
	hashes map[uint64]uint64
}

func openRoom(t testing.TB, config relay.Config) *room {
	t.Helper()
	config.Site, config.Listen = "NYC", "127.0.0.1:0"
	r := &room{t: t, relay: must(relay.Start(context.Background(), config)), hashes: map[uint64]uint64{}}
	t.Cleanup(func() { r.relay.Close() })
	r.check(page.Prepare())
	r.check(r.relay.Ready(t.Context()))
	r.link = must(client.Link(r.relay.Invite()))
	r.Client = must(client.Join(t.Context(), r.relay.HostInvite(), client.Options{Name: "Ana", Colour: palette.RGB(0xFF9F43)}))
	t.Cleanup(func() { r.Close() })
	r.Listen(client.Listener{
		Event: func(e view.Event) { r.mu.Lock(); defer r.mu.Unlock(); r.events = append(r.events, e) },
		Hash:  func(tick, hash uint64) { r.mu.Lock(); defer r.mu.Unlock(); r.hashes[tick] = hash },
	})
	return r
}

func (r *room) check(err error) {
	if r.t.Helper(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *room) look() *view.View {
	v := new(view.View)
	r.View(v)
	return v
}

// guest is as the host sees them, or has no ID.
func (r *room) guest() view.Player {
	for _, p := range r.look().Players {
		if p.Name == guestName {
			return p
		}
	}
	return view.Player{}
}

func (r *room) awaitGuest() view.Player {
	r.t.Helper()
	await.Until(r.t, "the host sees the guest", func() bool { p := r.guest(); return p.Posed && !p.Away })
	return r.guest()
}

func (r *room) awaitEvent(kind view.EventKind, text string) {
	r.t.Helper()
	guest := r.guest().ID
	await.Until(r.t, fmt.Sprint("the host gets the guest's event of kind ", kind), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return slices.ContainsFunc(r.events, func(e view.Event) bool { return e.Kind == kind && e.Player == guest && e.Text == text })
	})
}

func (r *room) nearestBall() view.Thing {
	body := r.guest().Position
	balls := slices.DeleteFunc(r.look().Things, func(t view.Thing) bool { return t.Radius > 0.5 })
	return slices.MinFunc(balls, func(a, b view.Thing) int {
		return int(1000 * (a.Position.Sub(body).Len() - b.Position.Sub(body).Len()))
	})
}

// watchFlight notes whether the host ever sees a thing fly free the way that the guest faces.
func (r *room) watchFlight(id view.ThingID) *atomic.Bool {
	flew := new(atomic.Bool)
	go func() {
		for !flew.Load() && r.Err() == nil {
			ball, ahead := r.look().Thing(id), r.guest().Rig.Head.Rotation.Rotate(mgl32.Vec3{0, 0, -1})
			flew.Store(ball != nil && len(ball.Holders) == 0 && ball.Velocity.Dot(ahead) > 2)
			time.Sleep(30 * time.Millisecond)
		}
	}()
	return flew
}

// talk has the host hear Chromium's fake microphone, and the page play the host's hum. Both go through Opus and the mixer.
func (r *room) talk(b *chromium.Browser) {
	r.t.Helper()
	const hertz = 330
	mixer := sound.NewMixer()
	mixer.SetVolume(0)
	host := voice.New(mixer)
	defer host.Close()
	var heard atomic.Bool
	played := 0
	// The mixer's pace, of 20 ms at a time, is the microphone's too.
	defer host.Divert(func(pcm []byte) {
		for i := 0; i < len(pcm); i += 2 {
			heard.CompareAndSwap(false, int16(binary.LittleEndian.Uint16(pcm[i:])) > 200)
		}
		var hum []byte
		for range len(pcm) / 4 {
			played++
			hum = binary.LittleEndian.AppendUint16(hum, uint16(int16(12000*math.Sin(2*math.Pi*hertz*float64(played)/sound.Rate))))
		}
		host.Feed(hum)
	})()
	host.Enter(r, func() view.Pose { return view.Pose{Rotation: mgl32.QuatIdent()} })
	await.Until(r.t, "the host hears the guest", heard.Load)
	host.SetMode(voice.Open)
	b.Until(fmt.Sprintf("Math.abs(watched.hertz - %d) < 7", hertz))
}

// wantSameHash reads the guest's transport and next hash from the menu, which must be open.
func (r *room) wantSameHash(b *chromium.Browser) {
	r.t.Helper()
	b.Press("Lab")
	b.Until(`/Transport\s+datagrams/.test(document.body.innerText)`)
	since, pattern := r.look().Tick, regexp.MustCompile(`At tick (\d+) your world had the hash (\w+)\.`)
	await.Until(r.t, "both have a hash of one tick", func() bool {
		var text string
		b.Run(&text, "document.body.innerText")
		found := pattern.FindStringSubmatch(text)
		if found == nil {
			return false
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		tick := must(strconv.ParseUint(found[1], 10, 64))
		own, known := r.hashes[tick]
		if known && (fmt.Sprintf("%016x", own) != found[2] || !strings.Contains(text, "0 divergences")) {
			r.t.Fatalf("at tick %d the host has %016x, and the page says:\n%s", tick, own, text)
		}
		return known && tick > since
	})
}

// proxy serves a room under a path, with a certificate that no browser trusts, and can go wrong.
type proxy struct {
	link string
	// sent counts bytes to the browser. speed, unless nil, limits them.
	sent  atomic.Int64
	speed *rate.Limiter
	// upgraded changes the program's version, and bare takes the program away.
	upgraded, bare atomic.Bool

	mu    sync.Mutex
	conns []net.Conn
	// logged is all that a server's log could have of the requests.
	logged strings.Builder
}

func newProxy(r *room, speed *rate.Limiter) *proxy {
	origin, fragment, _ := strings.Cut(r.link, "#")
	p, onward := &proxy{speed: speed}, httputil.NewSingleHostReverseProxy(must(url.Parse(origin)))
	onward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	onward.ModifyResponse = func(response *http.Response) error {
		if p.upgraded.Load() {
			response.Header.Set("ETag", `W/"newer"`)
		}
		return nil
	}
	server := httptest.NewUnstartedServer(http.StripPrefix("/meet", http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		p.mu.Lock()
		fmt.Fprintln(&p.logged, request.RequestURI, request.Referer())
		p.mu.Unlock()
		if p.bare.Load() && request.URL.Path == "/tandem.wasm" {
			w.WriteHeader(http.StatusNotImplemented)
			return
		}
		onward.ServeHTTP(w, request)
	})))
	server.Listener, server.Config.ErrorLog = proxyListener{server.Listener, p}, log.New(io.Discard, "", 0)
	server.StartTLS()
	r.t.Cleanup(server.Close)
	p.link = server.URL + "/meet/#" + fragment
	return p
}

// cut ends every connection, as a change of network does.
func (p *proxy) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
}

type proxyListener struct {
	net.Listener
	*proxy
}

func (l proxyListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns = append(l.conns, conn)
	return proxyConn{conn, l.proxy}, nil
}

type proxyConn struct {
	net.Conn
	*proxy
}

func (c proxyConn) Write(data []byte) (int, error) {
	if c.sent.Add(int64(len(data))); c.speed != nil {
		time.Sleep(c.speed.ReserveN(time.Now(), len(data)).Delay())
	}
	return c.Conn.Write(data)
}
