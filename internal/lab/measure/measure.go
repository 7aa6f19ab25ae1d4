// Package measure runs bots in a room, reads this machine's clock as each of their
// messages passes each stage, and reports what it saw.
package measure

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/relay"
)

// Config describes a measurement.
type Config struct {
	Players int
	// Duration is that of each model.
	Duration time.Duration
	LastHop  Hops
	// Transport is what the players ask for. Empty is datagrams.
	Transport client.Transport
	// Trace is added to each last hop. Each player starts at another moment of it.
	Trace  emulate.Trace
	Motion *motion.Recording
	Seed   uint64
	// ShareSimulation has only the first bot step the world, so neither hashes nor views are compared.
	ShareSimulation bool
	// Progress, if set, is told how far a step has got, a few times a second. Each starts at 0.
	Progress func(step string, elapsed, total time.Duration)

	// Models may be empty with Invites, for the room's own.
	Models []string
	// Settings are an experiment's, by name. Each applies to the models that use it. Each of those is measured with each value of Varied.
	Settings map[string]string
	Varied   Varied
	// Repeats is how often all is measured, each time with the next seed. 0 is once.
	Repeats int
	// Invites, unless empty, are to a room that is running, and the players take them in turn. The first is the host's, if anything is to be changed.
	Invites []string

	// These describe the continent, which there is only with no Invites.
	Topology *emulate.Topology
	World    string
	Delay    time.Duration
	// Sweep, unless empty, has each model run the course too, with each of these added to every last hop.
	Sweep []time.Duration

	// computer is what the players run on, apart from their clocks. Tests put it in memory.
	computer machine.Machine
}

// Default is eight players, one a site, with last hops of 1 to 5 ms.
func Default() Config {
	usual := Range{time.Millisecond, 5 * time.Millisecond}
	return Config{
		Players: 8, Duration: 20 * time.Second, LastHop: Hops{usual, usual}, Transport: client.Datagram, Seed: 1,
		Models: []string{relay.Synchronous, relay.RelayHeld}, Topology: emulate.DefaultTopology(), World: "park",
	}
}

func (c Config) progress(step string, elapsed, total time.Duration) {
	if c.Progress != nil {
		c.Progress(step, elapsed, total)
	}
}

// Steps counts those that Run reports progress on.
func (c Config) Steps() int {
	all, _ := c.series() // Run reports the error.
	return max(c.Repeats, 1) * len(all) * (1 + len(c.Sweep))
}

func (c Config) lastHop(player, players int, random *rand.Rand) emulate.LastHop {
	return emulate.LastHop{
		Up: c.LastHop.Up.of(player, players), Down: c.LastHop.Down.of(player, players),
		Trace: c.Trace, From: time.Duration(random.Float64() * float64(c.Trace.Length())),
	}
}

func (c Config) machine(random *rand.Rand) machine.Machine {
	m, skewed := c.computer, emulate.Skewed(random)
	m.ClockOffset, m.ClockDrift, m.NoDatagrams = skewed.ClockOffset, skewed.ClockDrift, c.Transport == client.WebSocket
	return m
}

// Hops are the delays of the players' last hops, to their relays and back.
type Hops struct{ Up, Down Range }

// Range is a span of delays.
type Range struct{ Least, Most time.Duration }

func (r Range) String() string {
	if r.Least == r.Most {
		return r.Most.String()
	}
	return fmt.Sprintf("%v..%v", r.Least, r.Most)
}

// of spreads the range evenly over some players.
func (r Range) of(index, count int) time.Duration {
	return r.Least + (r.Most-r.Least)*time.Duration(index)/time.Duration(max(count-1, 1))
}

// Result is what a measurement saw.
type Result struct {
	config Config
	// zero is that of the measuring machine's clock. No player or relay can see it.
	zero   time.Time
	series []*series
}

// Run measures each model and value in turn, and then repeats them all, so that a machine that slows down favours none. Each has a continent
// of its own, unless there are invites. If ctx ends or a run fails, it returns the error together with whatever was measured, or nil if nothing was.
func Run(ctx context.Context, config Config) (*Result, error) {
	all, err := config.series()
	if len(config.Invites) > 0 {
		config.Topology, config.World, config.Sweep = nil, "", nil
	}
	result := &Result{config: config, zero: time.Now()}
	for step := 0; step < len(all)*max(config.Repeats, 1) && err == nil; step++ {
		seeded := config
		seeded.Seed += uint64(step / len(all))
		err = all[step%len(all)].measure(ctx, seeded, result.zero)
	}
	if result.series = slices.DeleteFunc(all, func(s *series) bool { return len(s.runs) == 0 }); len(result.series) == 0 {
		return nil, err
	}
	return result, err
}

// measure adds a repeat.
func (s *series) measure(ctx context.Context, config Config, zero time.Time) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	config.progress(s.label(config), 0, config.Duration)
	r := new(run)
	play := r.playOnContinent
	if len(config.Invites) > 0 {
		play = r.playInRoom
	}
	if err := play(ctx, config, s, zero); err != nil {
		return err
	}
	if s.runs = append(s.runs, r); len(config.Sweep) > 0 {
		return s.sweep(ctx, config)
	}
	return nil
}

func (r *run) playOnContinent(ctx context.Context, config Config, s *series, zero time.Time) error {
	r.relays, r.recorder = map[string]*tape{}, newRecorder(config.Players, config.Duration, zero)
	// Once started, the continent outlives ctx, so that events on their way still arrive.
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	keep := context.AfterFunc(ctx, stop)
	continent, err := emulate.Start(running, emulate.Config{
		Topology: config.Topology, World: config.World, Model: s.model, Delay: config.Delay, Seed: config.Seed,
		Probe: func(site string) func(machine.Mark) {
			r.relays[site] = new(tape)
			return r.recorder.probe(r.relays[site])
		},
	})
	if keep(); err != nil {
		return err
	}
	defer continent.Close()
	sites, invites := config.Topology.Sites(), make([]string, config.Players)
	for i := range invites {
		invites[i] = continent.Relay(sites[i%len(sites)]).HostInvite()
	}
	return r.play(ctx, config, s, invites)
}

// In a room of more than MostFullBots, only fullAmongLight are full bots, whose events are timed. The
// rest are light load bots. With all of them full, the figures would show this machine's load and not the room's.
const MostFullBots, fullAmongLight = 32, 4

// playInRoom does not see the relays' times.
func (r *run) playInRoom(ctx context.Context, config Config, s *series, zero time.Time) error {
	invites := slices.Repeat(config.Invites, config.Players)[:config.Players]
	if len(invites) > MostFullBots {
		invites, r.lightInvites = invites[:fullAmongLight], invites[fullAmongLight:]
	}
	r.recorder = newRecorder(len(invites), config.Duration, zero)
	return r.play(ctx, config, s, invites)
}

// The files that Save writes.
const (
	EventsFile  = "events.csv"
	SummaryFile = "summary.json"
	ReportFile  = "report.html"
)

// Prepare makes a folder for Save and tries it, so that a fault shows before a run and not after.
func Prepare(folder string) error {
	var trial *os.File
	err := os.MkdirAll(folder, 0o755)
	if err == nil {
		trial, err = os.CreateTemp(folder, ".trial")
	}
	if err == nil {
		err = errors.Join(trial.Close(), os.Remove(trial.Name()))
	}
	if err != nil {
		return fmt.Errorf("cannot write to the folder %q: %w", folder, err)
	}
	return nil
}

// Save writes the events, the summary and the report into a folder.
func (r *Result) Save(folder string) error {
	return errors.Join(
		replaceFile(filepath.Join(folder, EventsFile), r.writeEvents),
		replaceFile(filepath.Join(folder, SummaryFile), r.writeSummary),
		replaceFile(filepath.Join(folder, ReportFile), r.writeReport))
}

// replaceFile leaves an earlier file as it was unless the new one is whole.
func replaceFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	if err := errors.Join(write(buffered), buffered.Flush(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
