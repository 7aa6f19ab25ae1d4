package netfile

import (
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"

	"github.com/tandem-vr/tandem/internal/format/table"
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
	"Windows in Japanese": `192.0.2.1 からの応答: バイト数 =32 時間 =20ms TTL=255
192.0.2.1 からの応答: バイト数 =32 時間 =31ms TTL=255
要求がタイムアウトしました。
192.0.2.1 からの応答: バイト数 =32 時間 =8ms TTL=255
    最小 = 8ms、最大 = 31ms、平均 = 19ms`,
	"Windows in Russian, in code page 866": inCodePage866(`Ответ от 192.0.2.1: число байт=32 время=20мс TTL=117
Ответ от 192.0.2.1: число байт=32 время=31мс TTL=117
Превышен интервал ожидания для запроса.
Ответ от 2001:db8::1: время=8мс
    Минимальное = 8мсек, Максимальное = 31 мсек, Среднее = 19 мсек`),
	"fping": `192.0.2.1 : [0], 64 bytes, 20.0 ms (20.0 avg, 0% loss)
192.0.2.1 : [1], 64 bytes, 31.0 ms (25.5 avg, 0% loss)
192.0.2.1 : [2], timed out (25.5 avg, 33% loss)
192.0.2.1 : [3], 64 bytes, 8 ms (19.7 avg, 25% loss)

192.0.2.1 : xmt/rcv/%loss = 4/3/25%, min/avg/max = 8/19.7/31`,
}

// inCodePage866 returns a text as it is read from a file that a Russian console has written.
func inCodePage866(text string) string {
	data, _ := charmap.CodePage866.NewEncoder().Bytes([]byte(text))
	text, _ = table.Decode(data)
	return text
}

func naming(pairs ...string) map[string]string {
	columns := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		columns[pair[0]] = pair[1]
	}
	return columns
}

const otherNames = "sent(ms) delay(ms) speed(m/s)\n1700000000000 20 0.0\n1700000000050 31 0.4"

func TestTheUserCanSayWhatAFileDoesNot(t *testing.T) {
	const step = 50 * time.Millisecond
	want := emulate.Trace{{At: 0, OneWay: 10e6}, {At: step, OneWay: 15.5e6}}
	for text, layout := range map[string]table.Layout{
		otherNames:                 {Columns: naming("t", "sent", "rtt", "delay(ms)")},
		"20\n31":                   {Columns: naming("rtt", "1"), Interval: step, Units: []string{"ms"}},
		"Run 3\nlag\n0.01\n0.0155": {Columns: naming("one_way_s", "lag"), Interval: step},
		"rtt_ms\n20\n31":           {Interval: step},
		"1;10\n1,05;15,5":          {Columns: naming("t_s", "1", "one_way_ms", "2")},
		"time,rtt\n0,20\n50,31":    {Units: []string{"ms"}},
		"t_s,at,rtt_ms,up\n9,0,1,10\n8,50,1,15.5": {Columns: naming("t_ms", "at", "one_way_ms", "up")},
		"seq=1 time=20 ms\nseq=2 time=31 ms":      {Interval: step},
	} {
		if got, err := ParseTrace(text, layout); err != nil || !slices.Equal(got.Samples, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestARefusalListsTheColumnsAndShowsTheOption(t *testing.T) {
	for _, c := range []struct {
		text    string
		columns map[string]string
		want    string
	}{
		{otherNames, nil, `columns are "sent(ms)", "delay(ms)", "speed(m/s)"; unless it holds replies to ping, say which column is which by name or number, as in --trace-columns`},
		{"21\n22", naming("rtt_ms", "1"), "--trace-interval"},
		{"21\n22", naming("rtt_ms", "2"), "one column, number 1"},
		{"0 21\n1 22", naming("t_s", "1", "rtt", "2"), "has no unit"},
		{"21,5\n22,1", naming("rtt_ms", "1"), "may separate two columns or mark decimals"},
		{otherNames, naming("t", "sent", "rtt", "1"), "given for two things"},
		{otherNames, naming("sent", "t"), `no column is needed as "sent"`},
		{"a : [0], 64 bytes, 2 ms\nb : [0], 64 bytes, 3 ms", nil, "keep the lines of one host"},
	} {
		if _, err := ParseTrace(c.text, table.Layout{Columns: c.columns}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestTablesAndPingReadAsOneTrace(t *testing.T) {
	want := emulate.Trace{{At: 0, OneWay: 10e6}, {At: time.Second, OneWay: 15.5e6}, {At: 3 * time.Second, OneWay: 4e6}}
	for name, text := range traces {
		if got, err := ParseTrace(text, table.Layout{}); err != nil || !slices.Equal(got.Samples, want) || got.Lost != 1 {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		if ScoreTrace(text) <= ScoreTopology(text) {
			t.Errorf("%s would be taken for a topology", name)
		}
	}
}

func TestPingsIntervalComesFromItsSummary(t *testing.T) {
	got, err := ParseTrace("icmp_seq=1 time=2 ms\nicmp_seq=3 time=2 ms\n3 packets transmitted, 2 received, time 400ms", table.Layout{})
	if err != nil || got.Samples[1].At != 400*time.Millisecond {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestUnderAMillisecondIsHalfOfOne(t *testing.T) {
	if got, err := ParseTrace("Reply from ::1: time<1ms", table.Layout{}); err != nil || got.Samples[0].OneWay != 250*time.Microsecond {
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
		if _, err := ParseTrace(text, table.Layout{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzTrace(f *testing.F) {
	for _, text := range traces {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := ParseTrace(text, table.Layout{})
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
