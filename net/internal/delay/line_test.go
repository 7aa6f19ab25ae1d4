package delay

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

const ms = time.Millisecond

func fixed(d time.Duration) func() time.Duration { return func() time.Duration { return d } }

func expectRead(t *testing.T, r io.Reader, want string, start time.Time, after time.Duration) {
	t.Helper()
	p := make([]byte, 16)
	n, err := r.Read(p)
	if got := time.Since(start); err != nil || string(p[:n]) != want || got != after {
		t.Errorf("read %q, %v after %v; want %q after %v", p[:n], err, got, want, after)
	}
}

func TestEachWriteTakesTheDelayAndNoneOvertakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		delays := []time.Duration{5 * ms, 50 * ms, 5 * ms}
		l := newLine(func() time.Duration { return delays[time.Since(start)/(10*ms)] })
		defer l.close()
		go func() {
			for _, word := range []string{"a", "b", "c"} {
				_, _ = l.Write([]byte(word))
				time.Sleep(10 * ms)
			}
		}()
		expectRead(t, l, "a", start, 5*ms)
		expectRead(t, l, "bc", start, 60*ms)
	})
}

func TestAFullLineHoldsUpItsWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLine(fixed(ms))
		_, _ = l.Write(make([]byte, lineCapacity))
		start := time.Now()
		time.AfterFunc(time.Second, l.close)
		if _, err := l.Write([]byte("x")); !errors.Is(err, net.ErrClosed) || time.Since(start) != time.Second {
			t.Errorf("the write ended with %v after %v", err, time.Since(start))
		}
	})
}

func TestALastHopDelaysBothWaysAndDeliversBeforeClosing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		conn, start := Wrap(near, fixed(4*ms)), time.Now()
		_, _ = far.Write([]byte("down"))
		expectRead(t, conn, "down", start, 4*ms)

		_ = conn.SetReadDeadline(start.Add(10 * ms))
		if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(start) != 10*ms {
			t.Errorf("the read ended with %v after %v", err, time.Since(start))
		}

		_, _ = conn.Write([]byte("goodbye"))
		go conn.Close()
		expectRead(t, far, "goodbye", start, 14*ms)
		if _, err := far.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("after closing: %v", err)
		}
	})
}
