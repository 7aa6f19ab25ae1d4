package netem

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestAConnectionInUseIsImpairedAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go func() { _, _ = io.Copy(far, far) }()
		defer far.Close()
		var impairment Impairment
		conn := impairment.Stream(near)
		defer conn.Close()
		echo := func(n byte) time.Duration {
			start, got := time.Now(), []byte{n}
			_, _ = conn.Write(got)
			if _, err := conn.Read(got); err != nil || got[0] != n {
				t.Fatalf("sent %d, got %d, %v", n, got[0], err)
			}
			return time.Since(start)
		}
		if took := echo(0); took != 0 {
			t.Fatalf("unimpaired, it took %v", took)
		}
		bad := Profile{Delay: 30 * ms, Jitter: 10 * ms, Loss: 0.1}
		impairment.Set(bad, bad, 1)
		echo(0)
		stalls := 0
		for n := range 500 {
			if took := echo(byte(n)); took > 60*ms+minTimeout {
				stalls++
			} else if took < 60*ms || took > 80*ms {
				t.Fatalf("a round trip took %v", took)
			}
		}
		if stalls < 70 || stalls > 130 {
			t.Errorf("%d stalls in 1,000 writes", stalls)
		}
		impairment.Set(Profile{}, Profile{}, 1)
		if took := echo(0); took != 0 {
			t.Errorf("mended, it took %v", took)
		}
	})
}
