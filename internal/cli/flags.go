package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/format/netfile"
	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/internal/lab/measure"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene"
)

// Limits of flags that several commands share.
const (
	leastDelay, usualDelay, mostDelay = 20 * time.Millisecond, 65 * time.Millisecond, 250 * time.Millisecond
	mostLastHop                       = time.Second
)

const (
	worldUsage    = "a built-in world, or a TOML file"
	topologyUsage = "a `file` of links or round trips (default eight US sites)"
)

// delayValue is a room's delay as a flag: a duration, or "auto" for relay.AutoDelay.
type delayValue time.Duration

func (d *delayValue) Type() string { return "duration|auto" }

func (d *delayValue) String() string {
	if time.Duration(*d) == relay.AutoDelay {
		return "auto"
	}
	return time.Duration(*d).String()
}

func (d *delayValue) Set(text string) error {
	delay, err := time.ParseDuration(text)
	if text == "auto" {
		delay = relay.AutoDelay
	} else if err != nil || delay < leastDelay || delay > mostDelay {
		return fmt.Errorf("give a delay from %v to %v, or auto", leastDelay, mostDelay)
	}
	*d = delayValue(delay)
	return nil
}

// sizeValue is a number of bytes, such as "500MB" or "1.5GB". The units are powers of 1,024.
type sizeValue int64

func (s *sizeValue) Type() string   { return "size" }
func (s *sizeValue) String() string { return fmt.Sprintf("%gGB", float64(*s)/(1<<30)) }

func (s *sizeValue) Set(text string) error {
	for unit, bytes := range map[string]float64{"MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40} {
		digits, found := strings.CutSuffix(strings.ToUpper(text), unit)
		if count, err := strconv.ParseFloat(strings.TrimSpace(digits), 64); found && err == nil && count*bytes >= 1<<20 && count*bytes <= 1<<50 {
			*s = sizeValue(count * bytes)
			return nil
		}
	}
	return errors.New("give a size of at least 1MB, such as 500MB or 20GB")
}

// parseLastHop reads one text for both directions, or one for up and one for down with a slash between.
func parseLastHop[T any](text string, parse func(string) (T, error)) (up, down T, err error) {
	upText, downText, unequal := strings.Cut(text, "/")
	if !unequal {
		downText = upText
	}
	up, upErr := parse(upText)
	down, downErr := parse(downText)
	return up, down, cmp.Or(upErr, downErr)
}

func parseDelay(text string, most time.Duration) (time.Duration, error) {
	delay, err := time.ParseDuration(strings.TrimSpace(text))
	if err != nil || delay < 0 || delay > most {
		return 0, fmt.Errorf("give a delay from 0s to %v, such as 4ms, or 18ms/2ms for up and down", most)
	}
	return delay, nil
}

// hopValue is "4ms" or "18ms/2ms".
type hopValue emulate.LastHop

func (h *hopValue) Type() string   { return "up[/down]" }
func (h *hopValue) String() string { return upAndDown(h.Up, h.Down) }

func (h *hopValue) Set(text string) (err error) {
	h.Up, h.Down, err = parseLastHop(text, func(text string) (time.Duration, error) { return parseDelay(text, longestLastHop) })
	return err
}

// hopsValue is like hopValue, but each delay may be a range such as "1ms..5ms".
type hopsValue measure.Hops

func (h *hopsValue) Type() string   { return "up[/down]" }
func (h *hopsValue) String() string { return upAndDown(h.Up, h.Down) }

func (h *hopsValue) Set(text string) (err error) {
	h.Up, h.Down, err = parseLastHop(text, parseRange)
	return err
}

func parseRange(text string) (measure.Range, error) {
	low, high, isRange := strings.Cut(text, "..")
	if !isRange {
		high = low
	}
	least, lowErr := parseDelay(low, mostLastHop)
	most, highErr := parseDelay(high, mostLastHop)
	if lowErr == nil && highErr == nil && most < least {
		lowErr = errors.New("give a rising range, such as 1ms..5ms")
	}
	return measure.Range{Least: least, Most: most}, cmp.Or(lowErr, highErr)
}

func upAndDown[T comparable](up, down T) string {
	if up == down {
		return fmt.Sprint(up)
	}
	return fmt.Sprintf("%v/%v", up, down)
}

// transportValue is a client.Transport.
type transportValue client.Transport

func (t *transportValue) Type() string   { return "datagram|websocket" }
func (t *transportValue) String() string { return string(*t) }

func (t *transportValue) Set(text string) error {
	if named := client.Transport(text); named != client.Datagram && named != client.WebSocket {
		return errors.New("give datagram or websocket")
	}
	*t = transportValue(text)
	return nil
}

func checkCount(flag string, count, least, most int) error {
	if count < least || count > most {
		return fmt.Errorf("--%s is %d; it must be from %d to %d", flag, count, least, most)
	}
	return nil
}

func checkPositive(flag string, d time.Duration) error {
	if d <= 0 {
		return fmt.Errorf("--%s is %v; it must be more than 0s", flag, d)
	}
	return nil
}

// loadContinent checks a world, and reads a topology to run. An empty path is the default one.
func loadContinent(world, path string) (*emulate.Topology, error) {
	if _, err := scene.Load(world); err != nil {
		return nil, err
	}
	if path == "" {
		return emulate.DefaultTopology(), nil
	}
	topology, err := table.Load(path, netfile.ParseTopology)
	if err == nil && len(topology.Sites()) > emulate.MaxRelays {
		err = fmt.Errorf("%s has %d sites, and a continent can have at most %d", path, len(topology.Sites()), emulate.MaxRelays)
	}
	return topology, err
}
