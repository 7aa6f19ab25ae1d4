//go:build full

package e2e

import (
	"bytes"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tandem-vr/tandem/internal/dev/await"
)

// conditions are what one direction of a link does to packets.
type conditions struct {
	delay time.Duration
	// loss is the share that is dropped. At 1 the link is cut.
	loss float64
	// rate is in bits a second, or 0 for no limit. What would wait longer than longestQueue for it is dropped.
	rate float64
}

const longestQueue = 200 * time.Millisecond

// link joins two hosts through the test's own process, since not every kernel has netem.
type link struct{ up, down direction }

// direction is up from a link's first host to its second, and down back.
type direction struct {
	conditions      atomic.Pointer[conditions]
	passed, dropped atomic.Int64
}

// newLink is newCable with conditions that can be set at any time. It starts with none.
func newLink(a *host, addressA string, b *host, addressB string) *link {
	l, endA, endB := new(link), a.newTunnel(addressA), b.newTunnel(addressB)
	l.set(conditions{})
	// Each direction sleeps in the kernel, and meanwhile keeps one of Go's processors from the test's players and other links.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
	go l.up.carry(endA, endB, 1)
	go l.down.carry(endB, endA, 2)
	return l
}

// set gives both directions the same conditions.
func (l *link) set(c conditions) {
	l.up.conditions.Store(&c)
	l.down.conditions.Store(&c)
}

// newTunnel makes a device whose IP packets are read from and written to a file.
func (h *host) newTunnel(address string) (file *os.File) {
	device := h.newDevice()
	err := h.enter(func() error {
		request, err := unix.NewIfreq(device)
		if err != nil {
			return err
		}
		fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
		// The file can be polled only once it has a device.
		err = unix.IoctlIfreq(fd, unix.TUNSETIFF, request)
		file = os.NewFile(uintptr(fd), device)
		return err
	})
	if err != nil {
		h.t.Fatal("making a tunnel:", err)
	}
	h.t.Cleanup(func() { _ = file.Close() })
	h.bringUp(device, address)
	return file
}

// carry passes packets on, in order, until from is closed.
func (d *direction) carry(from, to *os.File, seed uint64) {
	type packet struct {
		due  time.Time
		data []byte
	}
	travelling := make(chan packet, 1<<14)
	defer close(travelling)
	go func() {
		for p := range travelling {
			// Go's own timers are up to a millisecond late.
			for wait := time.Until(p.due); wait > 0; wait = time.Until(p.due) {
				_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(wait))), nil)
			}
			_, _ = to.Write(p.data)
		}
	}()
	random, buffer := rand.New(rand.NewPCG(seed, 0)), make([]byte, 1<<16)
	var busyUntil time.Time
	for {
		size, err := from.Read(buffer)
		if err != nil {
			return
		}
		c, now := d.conditions.Load(), time.Now()
		queued := max(0, busyUntil.Sub(now))
		if random.Float64() < c.loss || queued > longestQueue {
			d.dropped.Add(1)
			continue
		}
		if busyUntil = now.Add(queued); c.rate > 0 {
			busyUntil = busyUntil.Add(time.Duration(float64(8*size) / c.rate * float64(time.Second)))
		}
		d.passed.Add(1)
		travelling <- packet{busyUntil.Add(c.delay), bytes.Clone(buffer[:size])}
	}
}

func TestFullLinksDelayAndDropRealPackets(t *testing.T) {
	here := isolate(t)
	if here == nil {
		return
	}
	router, server := here.newHost("router"), here.newHost("server")
	l := newLink(here, "10.0.1.2/24", router, "10.0.1.1/24")
	newCable(router, "10.0.2.1/24", server, "10.0.2.2/24")
	router.forward()
	here.route("default", "10.0.1.1")
	server.route("default", "10.0.2.1")
	relay := server.newRelay("home", "10.0.2.2:7650")
	cluster{relay}.start()

	const delay = 40 * time.Millisecond
	l.set(conditions{delay: delay})
	began := time.Now()
	conn, err := here.dial(t.Context(), "tcp", relay.address)
	if err != nil || time.Since(began) < 2*delay {
		t.Fatalf("connecting took %v: %v", time.Since(began), err)
	}
	_ = conn.Close()

	l.set(conditions{loss: 0.5})
	if conn, err = net.Dial("udp", "10.0.2.2:9"); err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	await.Until(t, "400 packets to pass", func() bool {
		for range 50 {
			_, _ = conn.Write([]byte("x"))
		}
		return l.up.passed.Load() >= 400
	})
	if passed, dropped := l.up.passed.Load(), l.up.dropped.Load(); dropped < passed*2/3 || dropped > passed*3/2 {
		t.Errorf("at a loss of a half, %d passed and %d were dropped", passed, dropped)
	}
}
