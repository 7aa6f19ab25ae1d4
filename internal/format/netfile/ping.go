package netfile

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/emulate"
)

// These go by a line's shape, so they match in any language and code page. Summaries put a space after their "=", and
// replies do not. A unit in another script is known by its place: before the TTL, or last. fping puts its time after a comma.
var (
	pingReply    = regexp.MustCompile(`(?im)([=<]|\], \d+ \S+, )(\d{1,9}(?:[.,]\d+)?) ?(?:ms(?:\s|$)|[^\x00-\x7f]{1,8}(?: TTL=| \(|[ \t]*$))`)
	pingSequence = regexp.MustCompile(`(?i)(?:seq=|icmp_req=|: \[)(\d{1,9})`)
	fpingHost    = regexp.MustCompile(`(\S+) +: \[\d+\],`)
	pingStamp    = regexp.MustCompile(`^\s*\[(\d{1,10}[.,]\d+)\]`)
	pingSummary  = regexp.MustCompile(`(?m)(?:^\s*|%loss = )(\d{1,9})(?: packets transmitted|/\d+/\d+%)(?:.*time (\d{1,9}) ?ms)?`)
)

// isPing looks at the top of a text, where a reply would be.
func isPing(text string) bool { return pingReply.MatchString(text[:min(len(text), 1<<16)]) }

// reply is the answer to one probe.
type reply struct {
	line, probe int
	roundTrip   time.Duration
	// stamp is when it came, if ping said.
	stamp time.Duration
}

// parsePing goes by the times in the text, unless it is given an interval.
func parsePing(text string, given time.Duration) (Trace, error) {
	replies, err := readReplies(text)
	if err != nil {
		return Trace{}, err
	}
	// A slow reply can come after a later one, and some come twice.
	slices.SortStableFunc(replies, func(a, b reply) int { return cmp.Compare(a.probe, b.probe) })
	replies = slices.CompactFunc(replies, func(a, b reply) bool { return a.probe == b.probe })
	sent := replies[len(replies)-1].probe - replies[0].probe + 1
	interval := time.Second
	if summaries := findSummaries(text); len(summaries) == 1 {
		sent = max(sent, int(number(summaries[0][1])))
		if took := number(summaries[0][2]); took > 0 && sent > 1 {
			interval = time.Duration(took*1e6) / time.Duration(sent-1)
		}
	}
	if interval = cmp.Or(given, interval); interval.Seconds()*float64(replies[len(replies)-1].probe) > 9e9 {
		return Trace{}, table.Errorf(replies[len(replies)-1].line, "this probe's number is too large for an interval of %v", interval)
	}
	trace := Trace{Lost: sent - len(replies), Samples: make(emulate.Trace, 0, len(replies))}
	stamped := given == 0 && !slices.ContainsFunc(replies, func(r reply) bool { return r.stamp == 0 })
	for i, r := range replies {
		at := time.Duration(r.probe) * interval
		if stamped {
			at = r.stamp - r.roundTrip
		}
		if i > 0 && at < trace.Samples[i-1].At {
			return Trace{}, table.Errorf(r.line, "time runs backwards")
		}
		trace.Samples = append(trace.Samples, emulate.Sample{At: at, OneWay: r.roundTrip / 2})
	}
	trace.startAtZero()
	return trace, nil
}

// findSummaries returns the first two.
func findSummaries(text string) (found [][]string) {
	for row := range strings.Lines(text) {
		if len(found) < 2 && (strings.Contains(row, " packets") || strings.Contains(row, "%loss")) {
			found = append(found, pingSummary.FindAllStringSubmatch(row, 1)...)
		}
	}
	return found
}

// readReplies numbers each reply by its probe. Windows prints no numbers, but does print a line for each probe.
func readReplies(text string) ([]reply, error) {
	// reordering is how far sequence numbers can fall without having started again.
	const reordering, sequenceWraps = 64, 1 << 16
	replies := make([]reply, 0, strings.Count(text, "\n")+1)
	line, probe, base, highest, ended := 0, 0, 0, 0, false
	host := ""
	for row := range strings.Lines(text) {
		line++
		if strings.TrimSpace(row) == "" {
			continue
		}
		// The patterns are slow, and most lines of a damaged file can match none.
		if probe++; !strings.ContainsAny(row, "=<") && !strings.Contains(row, "], ") && !strings.Contains(row, " packets") && !strings.HasPrefix(row, "PING ") {
			continue
		}
		ended = ended || pingSummary.MatchString(row) || strings.HasPrefix(row, "PING ")
		match := pingReply.FindStringSubmatch(row)
		if match == nil {
			continue
		}
		if named := fpingHost.FindStringSubmatch(row); named != nil {
			if host = cmp.Or(host, named[1]); host != named[1] {
				return nil, table.Errorf(line, "there are replies from both %.40q and %.40q; keep the lines of one host", host, named[1])
			}
		}
		r := reply{line: line, probe: probe, roundTrip: time.Duration(math.Round(number(match[2]) * 1e6))}
		if match[1] == "<" {
			r.roundTrip /= 2
		}
		if r.roundTrip/2 > maxOneWay {
			return nil, table.Errorf(line, "the round trip of %v is over the limit of %v each way", r.roundTrip, maxOneWay)
		}
		if numbered := pingSequence.FindStringSubmatch(row); numbered != nil {
			sequence := int(number(numbered[1]))
			switch fall := highest - base - sequence; {
			case len(replies) == 0:
			case !ended && fall > sequenceWraps/2:
				base += sequenceWraps
			case ended || fall > reordering:
				base = highest + 1 - sequence
			}
			r.probe = base + sequence
			highest = max(highest, r.probe)
		}
		if stamp := pingStamp.FindStringSubmatch(row); stamp != nil {
			r.stamp = time.Duration(number(stamp[1])*1e6) * time.Microsecond
		}
		replies, ended = append(replies, r), false
	}
	if len(replies) == 0 {
		return nil, table.Errorf(1, "ping got no reply")
	}
	return replies, nil
}

// number reads digits that a pattern has matched. Nothing reads as 0.
func number(digits string) float64 {
	value, _ := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	return value
}
