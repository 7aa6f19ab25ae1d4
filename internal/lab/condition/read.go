// Package condition reads the settings of a room's model and network, for experiments and
// measurements alike, and refuses those that a model cannot carry out.
package condition

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// MaxSeats is the highest seat that can be treated apart.
const MaxSeats = 32

// Read takes a table's settings. The players in them are seats, until Seated names those who sit there.
func Read(v *tomltree.Value) *pb.Conditions {
	whole := func(key string) uint32 { return uint32(v.Get(key).Whole(0, 0, math.MaxInt32)) }
	ppm := uint32(math.Round(1e4 * v.Get("loss_percent").Number(0, 0, 100)))
	s := &pb.Conditions{
		Model: v.Get("model").Text(""), DelayUs: micros(v.Get("delay")), LatencyUs: micros(v.Get("latency")), JitterUs: micros(v.Get("jitter")),
		LossPermille: ppm / 1000, LossPpm: ppm % 1000, NoLagCompensation: !v.Get("lag_compensation").Bool(true),
		Acknowledged: v.Get("acknowledged").Bool(false), ActUs: micros(v.Get("time_to_act")), RateHz: whole("rate_hz"),
		SecondOrder: v.Get("second_order").Bool(false), ThresholdMm: whole("threshold_mm"), HeartbeatUs: micros(v.Get("heartbeat")),
		// The choices are in the order of their numbers on the wire.
		Convergence: pb.Convergence(Choose(v.Get("convergence"), "linear", "snap", "curve")),
		Sending:     pb.Sending(Choose(v.Get("sending"), "states", "destinations", "twines")),
	}
	if everyone := readDelays(v); proto.Size(everyone) > 0 {
		s.Everyone = everyone
	}
	for _, entry := range v.Get("player").List(MaxSeats) {
		own := readDelays(entry)
		own.Player, own.DelayUs = uint32(entry.Need("seat").Whole(1, 1, MaxSeats)), optional(entry.Get("delay"))
		if slices.ContainsFunc(s.Players, func(d *pb.Delays) bool { return d.GetPlayer() == own.GetPlayer() }) {
			entry.Fail(fmt.Sprintf("seat %d is given twice", own.GetPlayer()))
		}
		s.Players = append(s.Players, own)
	}
	// A room takes 0 as the default of these, which is not what was asked for.
	if delay := v.Get("delay"); delay.Given() && s.GetDelayUs() < leastDelay {
		delay.Fail(fmt.Sprintf(`the delay is %g ms, but a room needs 20 to gather and order inputs; for less, use model = "total" or "eventual", which hold nothing back, with any latency`, ms(s.GetDelayUs())))
	}
	for i, value := range []uint32{s.GetRateHz(), s.GetThresholdMm(), s.GetHeartbeatUs()} {
		if given := v.Get([]string{"rate_hz", "threshold_mm", "heartbeat"}[i]); given.Given() && value == 0 {
			given.Fail(given.Key() + " cannot be 0; leave it out to have its default")
		}
	}
	if asked := v.Get("lag_compensation"); asked.Bool(false) && s.GetDelayUs() > mostRewound {
		asked.Fail(fmt.Sprintf("lag compensation rewinds at most %g ms, which is less than the delay; leave it out to have that much", ms(mostRewound)))
	}
	return s
}

func readDelays(v *tomltree.Value) *pb.Delays {
	return &pb.Delays{
		UpUs: optional(v.Get("up")), DownUs: optional(v.Get("down")),
		VoiceUs: optional(v.Get("voice_delay")), PoseUs: optional(v.Get("pose_delay")), HapticUs: optional(v.Get("haptic_delay")),
	}
}

func micros(v *tomltree.Value) uint32 {
	return uint32(min(Duration(v, 0).Microseconds(), math.MaxUint32))
}

func optional(v *tomltree.Value) *uint32 {
	if !v.Given() {
		return nil
	}
	return proto.Uint32(micros(v))
}

// Duration refuses a bare number, whose unit nobody knows.
func Duration(v *tomltree.Value, fallback time.Duration) time.Duration {
	if !v.Given() {
		return fallback
	}
	shown, text := v.Key(), ""
	if v.IsText() {
		shown, text = v.Text(""), v.Text("")
	}
	d, err := time.ParseDuration(strings.NewReplacer(" ", "", "min", "m").Replace(text))
	if err != nil || d < 0 {
		v.Fail(fmt.Sprintf(`%.20q is not a length of time; write one with its unit, such as "65ms"`, shown))
	} else if d%time.Microsecond != 0 {
		v.Fail(fmt.Sprintf("%.20q is finer than a microsecond", shown))
	}
	return max(d, 0)
}

// Choose returns a value's place among the choices. No value, or an empty one, is the first.
func Choose(v *tomltree.Value, choices ...string) int {
	if v.Text("") == "" {
		return 0
	}
	return v.Choice(0, choices...)
}

// unquoted matches what TOML writes with no quotation marks.
var unquoted = regexp.MustCompile(`^(true|false|-?\d+(\.\d+)?)$`)

// Parse reads settings as a command line gives them, by name.
func Parse(settings map[string]string) (*pb.Conditions, error) {
	var text strings.Builder
	names := Names()
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no setting %.40q; choose from %s", name, strings.Join(names, ", "))
		}
		format := "%s = %q\n"
		if unquoted.MatchString(settings[name]) {
			format = "%s = %s\n"
		}
		fmt.Fprintf(&text, format, name, settings[name])
	}
	doc, err := tomltree.Parse("", []byte(text.String()))
	if err == nil {
		s := Read(doc.Root)
		if err = doc.Finish(); err == nil {
			return s, client.CheckConditions(s)
		}
	}
	if mistake, ok := errors.AsType[*tomltree.Error](err); ok {
		err = errors.New(mistake.Cause)
	}
	return nil, err
}
