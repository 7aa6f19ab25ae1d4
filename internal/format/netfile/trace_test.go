package netfile

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/emulate"
)

// Each has round trips of 20 and 31 ms, a probe that is lost, and then 8 ms, a second apart.
var traces = map[string]string{
	"round trips": "t_ms,rtt_ms\n500,20\n1500,31\n2500,\n3500,8",
	"one way":     "One way (ms);Time [s]\n10;0\n15,5;1\nn/a;2\n4;3",
	"Linux": `PING example (192.0.2.1) 56(84) bytes of data.
64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=20.0 ms
64 bytes from 192.0.2.1: icmp_seq=2 ttl=57 time=31.0 ms
64 bytes from 192.0.2.1: icmp_seq=2 ttl=57 time=33.0 ms (DUP!)
64 bytes from 192.0.2.1: icmp_seq=4 ttl=57 time=8.00 ms

--- example ping statistics ---
4 packets transmitted, 3 received, +1 duplicates, 25% packet loss, time 3000ms
rtt min/avg/max/mdev = 8.000/19.667/31.000/9.393 ms`,
	"Linux with stamps": `[1700000000.020000] 64 bytes from 192.0.2.1: icmp_seq=65534 ttl=57 time=20.0 ms
[1700000001.031000] 64 bytes from 192.0.2.1: icmp_seq=65535 ttl=57 time=31.0 ms
[1700000003.008000] 64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=8.00 ms`,
	"macOS": `PING example (192.0.2.1): 56 data bytes
64 bytes from 192.0.2.1: icmp_seq=0 ttl=57 time=20.000 ms
64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=31.000 ms
Request timeout for icmp_seq 2
64 bytes from 192.0.2.1: icmp_seq=3 ttl=57 time=8.000 ms
^C
4 packets transmitted, 3 packets received, 25.0% packet loss
round-trip min/avg/max/stddev = 8.000/19.667/31.000/9.393 ms`,
	"Windows": `
Pinging 192.0.2.1 with 32 bytes of data:
Reply from 192.0.2.1: bytes=32 time=20ms TTL=57
Reply from 192.0.2.1: bytes=32 time=31ms TTL=57
Request timed out.
Reply from 192.0.2.1: bytes=32 time=8ms TTL=57

Ping statistics for 192.0.2.1:
    Minimum = 8ms, Maximum = 31ms, Average = 19ms`,
	"Windows in German, over IPv6": `Antwort von 2001:db8::1: Zeit=20ms
Antwort von 2001:db8::1: Zeit=31ms
Zeitüberschreitung der Anforderung.
Antwort von 2001:db8::1: Zeit=8ms`,
}

func TestTablesAndPingReadAsOneTrace(t *testing.T) {
	want := emulate.Trace{{At: 0, OneWay: 10e6}, {At: time.Second, OneWay: 15.5e6}, {At: 3 * time.Second, OneWay: 4e6}}
	for name, text := range traces {
		if got, err := ParseTrace(text); err != nil || !slices.Equal(got.Samples, want) || got.Lost != 1 {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		if ScoreTrace(text) <= ScoreTopology(text) {
			t.Errorf("%s would be taken for a topology", name)
		}
	}
}

func TestPingsIntervalComesFromItsSummary(t *testing.T) {
	got, err := ParseTrace("icmp_seq=1 time=2 ms\nicmp_seq=3 time=2 ms\n3 packets transmitted, 2 received, time 400ms")
	if err != nil || got.Samples[1].At != 400*time.Millisecond {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestUnderAMillisecondIsHalfOfOne(t *testing.T) {
	if got, err := ParseTrace("Reply from ::1: time<1ms"); err != nil || got.Samples[0].OneWay != 250*time.Microsecond {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBadTracesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"t_ms,rtt_ms\n0,1\n20,1\n10,1": "line 4: time runs backwards, from 20 to 10",
		"t_ms,rtt_ms\n0,-1":            "line 2: the delay -1 in \"rtt_ms\" is negative",
		"t_ms,rtt_ms\n0,\n5,":          "no row has a value",
		"time,rtt_ms\n0,1":             "has no unit",
		"Request timed out.":           "replies to ping",
	} {
		if _, err := ParseTrace(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzTrace(f *testing.F) {
	for _, text := range traces {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := ParseTrace(text)
		if err != nil {
			return
		}
		var last time.Duration
		for _, sample := range trace.Samples {
			if sample.At < last || sample.OneWay < 0 || sample.OneWay > maxOneWay {
				t.Fatalf("%v follows %v", sample, last)
			}
			last = sample.At
		}
	})
}
