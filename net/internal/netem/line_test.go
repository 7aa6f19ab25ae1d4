package netem

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

const ms = time.Millisecond

func fixed(p Profile) Hop { return NewHop(1, func() Profile { return p }) }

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
		hop := NewHop(1, func() Profile { return Profile{Delay: delays[time.Since(start)/(10*ms)]} })
		l := newStream(hop.Up, hop.Down)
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
		hop := fixed(Profile{Delay: ms})
		l := newStream(hop.Up, hop.Down)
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
		conn, start := fixed(Profile{Delay: 4 * ms}).Stream(near), time.Now()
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

func TestALostSegmentIsRepairedInARoundTripIfOthersFollow(t *testing.T) {
	for name, test := range map[string]struct {
		follows bool
		want    string
		after   time.Duration
	}{"followed": {true, "ab", 10*ms + 40*ms*5/4 + timerSlack + 20*ms}, "alone": {false, "a", 40*ms + minTimeout + 20*ms}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				hop := NewHop(1, func() Profile { return Profile{Delay: 20 * ms, Cut: time.Since(start) == 0} })
				l := newStream(hop.Up, hop.Down)
				defer l.close()
				if _, _ = l.Write([]byte("a")); test.follows {
					time.AfterFunc(10*ms, func() { _, _ = l.Write([]byte("b")) })
				}
				expectRead(t, l, test.want, start, test.after)
			})
		})
	}
}

func TestAStreamFillsASlowPathAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		conn, start := fixed(Profile{Delay: 5 * ms, Loss: 0.02, Rate: 1e6}).Stream(near), time.Now()
		defer conn.Close()
		sent := bytes.Repeat([]byte("0123456789"), 50_000)
		go func() { _, _ = far.Write(sent); _ = far.Close() }()
		got, err := io.ReadAll(conn)
		if took := time.Since(start); err != nil || !bytes.Equal(got, sent) || took < 4*time.Second || took > 5*time.Second {
			t.Errorf("%d bytes and %v after %v", len(got), err, took)
		}
	})
}

func TestDatagramsOvertakeAndAreLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		start, profiles := time.Now(), []Profile{{Delay: 50 * ms}, {Cut: true}, {Delay: 5 * ms}}
		conn := Hop{fixed(Profile{}).Up, NewPath(1, func() Profile { return profiles[min(2, time.Since(start)/(10*ms))] })}.Datagrams(near)
		defer conn.Close()
		go func() {
			for _, word := range []string{"a", "b", "c"} {
				_, _ = far.Write([]byte(word))
				time.Sleep(10 * ms)
			}
		}()
		expectRead(t, conn, "c", start, 25*ms)
		expectRead(t, conn, "a", start, 50*ms)
	})
}

func TestAPathLosesItsShareAloneOrInBursts(t *testing.T) {
	for burst, wantRun := range map[time.Duration]float64{0: 1, 10 * ms: 10} {
		path, lost, runs, last := fixed(Profile{Loss: 0.02, Burst: burst}).Up, 0.0, 0.0, false
		for now := time.Duration(0); now < 500_000*ms; now += ms {
			gone := len(path.Pass(now, 100)) == 0
			if gone && !last {
				runs++
			}
			if last = gone; gone {
				lost++
			}
		}
		if lost < 9_000 || lost > 11_000 || lost/runs < wantRun || lost/runs > 1.05*wantRun {
			t.Errorf("with bursts of %v, %v packets were lost in %v runs", burst, lost, runs)
		}
	}
}
