package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/internal/lab/condition"
	"github.com/tandem-vr/tandem/internal/lab/measure"
	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/net/relay"
)

const mostMeasured, mostRepeats, mostValues = 256, 100, 32

type measureFlags struct {
	config                       measure.Config
	out, topology, trace, motion string
	settings                     map[string]string
	traceLayout                  table.Layout
	motionLayout                 motion.Layout
}

func newMeasureCommand() *cobra.Command {
	f := measureFlags{config: measure.Default()}
	f.config.Delay, f.config.Repeats, f.config.Settings = usualDelay, 1, map[string]string{}
	cmd := &cobra.Command{
		Use:   "measure [INVITE...] --out DIR",
		Short: "Run bots on a continent or on real relays, and report latency and skew",
		Long: "Runs each model in turn on an emulated continent, with bots spread over the sites. Given invites to a room, one\n" +
			"for each relay, it measures that room instead; to change its model or a setting, the first must be the host's.\n" +
			"Writes report.html, events.csv and summary.json. If interrupted, it reports what it has.\n" +
			"With --model all, every model also does the same five tasks at several latencies, which takes about five minutes.\n\n" +
			"The settings are an experiment's: " + strings.Join(condition.Names(), ", ") + ".",
		Example: "  tandem measure --out results\n  tandem measure --out mobile --trace ping.txt --model synchronous --delay 100ms\n" +
			"  tandem measure --out reckoning --model predicted --sweep threshold_mm=10,30,100,300 --repeats 3",
		RunE: func(cmd *cobra.Command, invites []string) error {
			f.config.Invites = invites
			if err := f.load(cmd.Flags().Changed); err != nil {
				return usageError{err}
			}
			collectLessOften()
			f.config.Progress = showProgress(cmd.ErrOrStderr(), f.config.Steps())
			result, err := measure.Run(cmd.Context(), f.config)
			return cmp.Or(report(cmd, result, f.out), blameInvite(err))
		},
	}
	flags, c := cmd.Flags(), &f.config
	flags.StringVar(&f.out, "out", "", "the `folder` to write to")
	flags.IntVar(&c.Players, "players", c.Players, "how many bots, spread over the sites in turn")
	flags.DurationVar(&c.Duration, "duration", c.Duration, "how long to measure each model")
	flags.StringSliceVar(&c.Models, "model", c.Models, "the `models` to measure, or all")
	flags.Func("delay", "the room's `delay`, from 20ms to 1s, or auto (default 65ms)", f.setDelay)
	flags.StringToStringVar(&f.settings, "set", nil, "a setting as `NAME=VALUE`, for the models that use it")
	flags.IntVar(&c.Repeats, "repeats", c.Repeats, "how often to measure it all, each time with the next seed")
	flags.StringVar(&f.topology, "topology", "", topologyUsage)
	flags.StringVar(&c.World, "world", c.World, worldUsage)
	flags.Var((*hopsValue)(&c.LastHop), "last-hop", "the delay between player and relay, each way or as 18ms/2ms for up and down; a range is spread over the players")
	flags.Var((*transportValue)(&c.Transport), "transport", "what carries the players' messages to and from their relays")
	flags.StringVar(&f.trace, "trace", "", "a `file` of delays over time, as each last hop; --last-hop, if given, is added")
	flags.StringVar(&f.motion, "motion", "", "a `file` of head and hand poses for the bots")
	flags.Func("sweep", "measure each of these `values` of a setting, as NAME=A,B. Latencies alone also run five tasks, with each added to every last hop (with --model all: 0s,15ms,40ms,80ms)", f.addSweep)
	flags.Func("jitter", "add up to this `duration` to each message", f.setter("jitter"))
	flags.Func("loss", "the `percentage` of packets that each last hop drops, each way", f.setter("loss_percent"))
	flags.Uint64Var(&c.Seed, "seed", c.Seed, "decides the bots' choices, the clocks and the starts in a trace")
	addLayoutFlags(cmd, "trace", &f.traceLayout)
	addMotionFlags(cmd, &f.motionLayout)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func (f *measureFlags) setter(name string) func(string) error {
	return func(value string) error {
		if number, err := strconv.ParseFloat(value, 64); err == nil && name == "loss_percent" {
			value = strconv.FormatFloat(number, 'f', -1, 64)
		} else if value == "0" {
			value = "0s"
		}
		f.config.Settings[name] = value
		return nil
	}
}

func (f *measureFlags) setDelay(text string) error {
	if delete(f.config.Settings, "delay"); text == "auto" {
		f.config.Delay = relay.AutoDelay
		return nil
	}
	return f.setter("delay")(text)
}

func (f *measureFlags) addSweep(text string) error {
	const mostAdded = 300 * time.Millisecond
	c := &f.config
	name, list, named := strings.Cut(text, "=")
	if !named {
		for item := range strings.SplitSeq(text, ",") {
			added, err := time.ParseDuration(strings.TrimSpace(item))
			if err != nil || added < 0 || added > mostAdded {
				return fmt.Errorf("give latencies from 0s to %v, or a setting and its values, as in threshold_mm=10,100", mostAdded)
			}
			c.Sweep = slices.Compact(slices.Sorted(slices.Values(append(c.Sweep, added))))
		}
		return nil
	}
	values := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	if c.Varied.Name != "" || name == "" || len(values) == 0 || len(values) > mostValues {
		return fmt.Errorf("sweep one setting, with 1 to %d values", mostValues)
	}
	c.Varied = measure.Varied{Name: strings.TrimSpace(name), Values: values}
	return nil
}

// load checks the flags and reads their files.
func (f *measureFlags) load(given func(flag string) bool) (err error) {
	c := &f.config
	maps.Copy(c.Settings, f.settings)
	if err := cmp.Or(checkCount("players", c.Players, 1, mostMeasured), checkCount("repeats", c.Repeats, 1, mostRepeats), checkPositive("duration", c.Duration)); err != nil {
		return err
	}
	if (f.trace != "" || len(c.Invites) > 0) && !given("last-hop") {
		c.LastHop = measure.Hops{}
	}
	all := slices.Contains(c.Models, "all")
	if c.Models, err = chooseModels(c.Models); err != nil {
		return err
	}
	if len(c.Invites) > 0 {
		err = f.loadRoom(given)
	} else {
		err = f.loadContinent(all, given)
	}
	if err != nil {
		return err
	}
	if c.Motion, err = loadMotion(f.motion, f.motionLayout); err != nil {
		return err
	}
	if c.Trace, err = loadTrace(f.trace, f.traceLayout); err != nil {
		return err
	}
	if err := c.Check(); err != nil {
		return err
	}
	return measure.Prepare(f.out)
}

func (f *measureFlags) loadRoom(given func(string) bool) error {
	c := &f.config
	if given("world") || given("topology") || len(c.Sweep) > 0 || c.Delay == relay.AutoDelay {
		return errors.New("a room that is running has its own world, topology and automatic delay, and no course of tasks; to add latency, give --sweep latency=0s,40ms")
	}
	if !given("model") {
		c.Models = nil
	}
	return nil
}

// loadContinent leaves out of all the models those that the world cannot run.
func (f *measureFlags) loadContinent(all bool, given func(string) bool) (err error) {
	c := &f.config
	if c.Topology, err = loadContinent(c.World, f.topology); err != nil {
		return err
	}
	if all && !given("sweep") {
		c.Sweep = measure.DefaultSweep
	}
	if c.Delay == relay.AutoDelay && !slices.ContainsFunc(c.Models, func(name string) bool { return model.Named(name).Delayed() }) {
		return condition.Unused("delay", nil, c.Models[0])
	}
	arena, err := measure.IsArena(c.World)
	c.Models = slices.DeleteFunc(c.Models, func(name string) bool { return all && arena && model.Named(name).Owned })
	return err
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
	result, err := measure.Run(cmd.Context(), config)
	if err := cmp.Or(report(cmd, result, ""), err); err != nil {
		return err
	}
	fmt.Fprint(cmd.OutOrStdout(), `
Latency is from a player acting to their being shown it, or to another.
Skew is from the first player being shown it to the last.

Try next:
  tandem measure --out results    a full report, with plots, beside a baseline
  tandem continent --bots 7       a room to join; it prints an invite for each site
  tandem join INVITE --headless   a player with no window
  tandem                          on a machine with a display, to play
`)
	return nil
}
