package portmap

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// home is a router whose leases run out. Real ones are tried in internal/dev/e2e.
type home struct {
	sync.Mutex
	public netip.Addr
	taken  []string
	ends   map[string]time.Time
}

func newHome(public string, taken ...string) *home {
	address, _ := netip.ParseAddr(public)
	return &home{public: address, taken: taken, ends: map[string]time.Time{}}
}

func (h *home) find(context.Context) []router { return []router{h} }

func (h *home) address(context.Context) (netip.Addr, error) {
	h.Lock()
	defer h.Unlock()
	return h.public, nil
}

func (h *home) add(_ context.Context, protocol string, _, outer uint16) (uint16, error) {
	h.Lock()
	defer h.Unlock()
	if slices.Contains(h.taken, fmt.Sprint(protocol, outer)) {
		return 0, errors.New("ConflictInMappingEntry")
	}
	h.ends[fmt.Sprint(protocol, outer)] = time.Now().Add(lease)
	return outer, nil
}

func (h *home) remove(_ context.Context, protocol string, _, outer uint16) {
	h.Lock()
	defer h.Unlock()
	delete(h.ends, fmt.Sprint(protocol, outer))
}

func (h *home) restart(public string) {
	h.Lock()
	defer h.Unlock()
	h.public = netip.MustParseAddr(public)
	clear(h.ends)
}

func (h *home) open() string {
	h.Lock()
	defer h.Unlock()
	maps.DeleteFunc(h.ends, func(_ string, end time.Time) bool { return end.Before(time.Now()) })
	return strings.Join(slices.Sorted(maps.Keys(h.ends)), " ")
}

func TestOneNumberIsOpenedForBothProtocolsRenewedAndGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHome("203.0.113.5", "TCP7650", "UDP7651")
		m, err := open(t.Context(), 7650, h.find)
		if err != nil {
			t.Fatal(err)
		}
		expect := func(after time.Duration, want, ports string) {
			t.Helper()
			time.Sleep(after + time.Second)
			if got := fmt.Sprintln(m.Address()); !strings.Contains(got, want) || h.open() != ports {
				t.Errorf("got %s with %q open, want %s with %q", got, h.open(), want, ports)
			}
		}
		expect(0, "203.0.113.5:7652 <nil>", "TCP7652 UDP7652")
		expect(10*lease, "203.0.113.5:7652 <nil>", "TCP7652 UDP7652")
		h.restart("0.0.0.0")
		expect(renewEvery, "offline", "")
		h.restart("203.0.113.6")
		expect(renewEvery, "203.0.113.6:7652 <nil>", "TCP7652 UDP7652")
		if m.Close(); h.open() != "" {
			t.Errorf("%s stayed open", h.open())
		}
	})
}

func TestWhatCannotWorkIsExplainedAndOpensNothing(t *testing.T) {
	for want, h := range map[string]*home{
		"behind a second router, which":    newHome("192.168.0.20"),
		"shares among its customers":       newHome("100.72.1.9"),
		"has no public address":            newHome(""),
		"UDP port 4 (ConflictInMappingEnt": newHome("203.0.113.5", "UDP1", "UDP2", "UDP3", "UDP4"),
	} {
		if _, err := open(t.Context(), 1, h.find); err == nil || !strings.Contains(err.Error(), want) || h.open() != "" {
			t.Errorf("got %v with %q open, want %q", err, h.open(), want)
		}
	}
	if _, err := open(t.Context(), 1); !errors.Is(err, errNoRouter) {
		t.Errorf("with no router: %v", err)
	}
}
