package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/internal/format/netfile"
	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/internal/lab/measure"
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

// rangeValue is "1ms..5ms", or one duration.
type rangeValue measure.Range

func (r *rangeValue) Type() string   { return "duration[..duration]" }
func (r *rangeValue) String() string { return fmt.Sprintf("%v..%v", r.Least, r.Most) }

func (r *rangeValue) Set(text string) error {
	low, high, isRange := strings.Cut(text, "..")
	if !isRange {
		high = low
	}
	least, lowErr := time.ParseDuration(strings.TrimSpace(low))
	most, highErr := time.ParseDuration(strings.TrimSpace(high))
	if errors.Join(lowErr, highErr) != nil || least < 0 || most < least || most > mostLastHop {
		return fmt.Errorf("give a delay such as 4ms, or a rising range such as 1ms..5ms, from 0s to %v", mostLastHop)
	}
	*r = rangeValue{least, most}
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

// loadMotion returns nil for an empty path.
func loadMotion(path string) (*motion.Recording, error) {
	if path == "" {
		return nil, nil
	}
	return table.Load(path, motion.Parse)
}
