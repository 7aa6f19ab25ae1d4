package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/internal/lab/measure"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/net/relay"
)

const mostMeasured = 256

type measureFlags struct {
	config                       measure.Config
	out, topology, trace, motion string
	lossPercent                  float64
	traceLayout                  table.Layout
	motionLayout                 motion.Layout
}

func newMeasureCommand() *cobra.Command {
	f := measureFlags{config: measure.Default()}
	f.config.Delay = usualDelay
	cmd := &cobra.Command{
		Use:   "measure --out DIR",
		Short: "Run a continent and bots, and report latency and skew",
		Long: "Runs each model in turn on an emulated continent, with bots spread over the sites.\n" +
			"Writes report.html, events.csv and summary.json. If interrupted, it reports what it has.\n" +
			"With --model all, every model also does the same five tasks at several latencies, which takes about five minutes.",
		Example: "  tandem measure --out results\n  tandem measure --out mobile --trace ping.txt --model synchronous --delay 100ms",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.trace != "" && !cmd.Flags().Changed("last-hop") {
				f.config.LastHop = measure.Hops{}
			}
			if slices.Contains(f.config.Models, "all") && !cmd.Flags().Changed("sweep") {
				f.config.Sweep = measure.DefaultSweep
			}
			if err := f.load(); err != nil {
				return usageError{err}
			}
			if cmd.Flags().Changed("delay") && !slices.ContainsFunc(f.config.Models, func(name string) bool { return model.Named(name).Delayed() }) {
				return usageError{fmt.Errorf("--delay would have no effect under %s; to slow that, give --last-hop", strings.Join(f.config.Models, " or "))}
			}
			collectLessOften()
			f.config.Progress = showProgress(cmd.ErrOrStderr(), f.config.Steps())
			result, err := measure.Continent(cmd.Context(), f.config)
			return cmp.Or(report(cmd, result, f.out), err)
		},
	}
	flags, c := cmd.Flags(), &f.config
	flags.StringVar(&f.out, "out", "", "the `folder` to write to")
	flags.IntVar(&c.Players, "players", c.Players, "how many bots, spread over the sites in turn")
	flags.DurationVar(&c.Duration, "duration", c.Duration, "how long to measure each model")
	flags.StringSliceVar(&c.Models, "model", c.Models, "the `models` to measure, or all")
	flags.Var((*delayValue)(&c.Delay), "delay", "the room's delay")
	flags.StringVar(&f.topology, "topology", "", topologyUsage)
	flags.StringVar(&c.World, "world", c.World, worldUsage)
	flags.Var((*hopsValue)(&c.LastHop), "last-hop", "the delay between player and relay, each way or as 18ms/2ms for up and down; a range is spread over the players")
	flags.Var((*transportValue)(&c.Transport), "transport", "what carries the players' messages to and from their relays")
	flags.StringVar(&f.trace, "trace", "", "a `file` of delays over time, as each last hop; --last-hop, if given, is added")
	flags.StringVar(&f.motion, "motion", "", "a `file` of head and hand poses for the bots")
	flags.DurationSliceVar(&c.Sweep, "sweep", nil, "also run five tasks with each of these `latencies` added to every last hop (with --model all: 0s,15ms,40ms,80ms)")
	flags.DurationVar(&c.Jitter, "jitter", 0, "add up to this much to each message")
	flags.Float64Var(&f.lossPercent, "loss", 0, "the `percentage` of packets that each last hop drops, each way")
	flags.Uint64Var(&c.Seed, "seed", c.Seed, "decides the bots' choices, the clocks and the starts in a trace")
	addLayoutFlags(cmd, "trace", &f.traceLayout)
	addMotionFlags(cmd, &f.motionLayout)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

// load checks the flags and reads their files.
func (f *measureFlags) load() (err error) {
	c := &f.config
	if err := cmp.Or(checkCount("players", c.Players, 1, mostMeasured), checkPositive("duration", c.Duration), f.checkNetwork()); err != nil {
		return err
	}
	if c.Models, err = chooseModels(c.Models); err != nil {
		return err
	}
	if c.Topology, err = loadContinent(c.World, f.topology); err != nil {
		return err
	}
	if c.Motion, err = loadMotion(f.motion, f.motionLayout); err != nil {
		return err
	}
	if c.Trace, err = loadTrace(f.trace, f.traceLayout); err != nil {
		return err
	}
	return measure.Prepare(f.out)
}

func (f *measureFlags) checkNetwork() error {
	const mostAdded = 300 * time.Millisecond
	c := &f.config
	if c.Sweep = slices.Compact(slices.Sorted(slices.Values(c.Sweep))); len(c.Sweep) > 0 && (c.Sweep[0] < 0 || slices.Max(c.Sweep) > mostAdded) {
		return fmt.Errorf("each latency of --sweep must be from 0s to %v", mostAdded)
	}
	if c.Jitter < 0 || !(f.lossPercent >= 0 && f.lossPercent <= 100) {
		return errors.New("--jitter cannot be negative, and --loss must be a percentage")
	}
	c.LossPPM = uint32(math.Round(1e4 * f.lossPercent))
	return client.CheckConditions(c.Conditions())
}

func chooseModels(asked []string) (models []string, err error) {
	if len(asked) == 0 {
		asked = []string{""}
	}
	for _, name := range asked {
		switch name = strings.TrimSpace(name); {
		case name == "all":
			return model.Names(), nil
		case !slices.Contains(model.Names(), name):
			return nil, fmt.Errorf("there is no model %q; choose from %s, or all", name, strings.Join(model.Names(), ", "))
		case !slices.Contains(models, name):
			models = append(models, name)
		}
	}
	return models, nil
}

// report prints a result, if there is one, and saves it if there is a folder.
func report(cmd *cobra.Command, result *measure.Result, folder string) error {
	if result == nil {
		return nil
	}
	if folder == "" {
		return result.Print(cmd.OutOrStdout())
	}
	if err := cmp.Or(result.Save(folder), result.Print(cmd.OutOrStdout())); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "The report is", filepath.Join(folder, measure.ReportFile))
	return nil
}

// showProgress draws a bar for each step on a terminal, and elsewhere writes a line.
func showProgress(w io.Writer, steps int) func(step string, elapsed, total time.Duration) {
	terminal := false
	if file, ok := w.(*os.File); ok {
		info, err := file.Stat()
		terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	var bar *progressbar.ProgressBar
	count := 0
	return func(step string, elapsed, duration time.Duration) {
		if elapsed == 0 {
			count++
			fmt.Fprintf(w, "%d of %d: measuring %s for %v\n", count, steps, step, duration.Round(time.Second/10))
			bar = progressbar.NewOptions64(int64(duration), progressbar.OptionSetWriter(w), progressbar.OptionSetVisibility(terminal),
				progressbar.OptionSetPredictTime(false), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(time.Second/4))
		}
		_ = bar.Set64(int64(min(elapsed, duration))) // A bar that cannot be drawn harms nothing.
	}
}

// measureBriefly is what tandem does where it cannot open a window.
func measureBriefly(cmd *cobra.Command) error {
	collectLessOften()
	config := measure.Default()
	config.Duration, config.Models = 10*time.Second, []string{relay.Synchronous}
	config.Progress = showProgress(cmd.ErrOrStderr(), config.Steps())
	fmt.Fprintln(cmd.ErrOrStderr(), "There is no display, so eight bots will play ball across an emulated United States.")
	result, err := measure.Continent(cmd.Context(), config)
	if err := cmp.Or(report(cmd, result, ""), err); err != nil {
		return err
	}
	fmt.Fprint(cmd.OutOrStdout(), `
Latency is from one player acting to another being shown it.
Skew is from the first player being shown it to the last.

Try next:
  tandem measure --out results    a full report, with plots, beside a baseline
  tandem continent --bots 7       a room to join; it prints an invite for each site
  tandem join INVITE --headless   a player with no window
  tandem                          on a machine with a display, to play
`)
	return nil
}
