package cli

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/lab/script"
	"github.com/tandem-vr/tandem/scene"
)

func newSimulateCommand() *cobra.Command {
	var (
		name         string
		balls, ticks int
		settings     []string
		options      script.Options
	)
	cmd := &cobra.Command{
		Use:     "simulate",
		Short:   "Step a world with scripted players and no network, and print its hash and the time of a tick",
		Example: "  tandem simulate --world arena --balls 5000 --ticks 3000\n  tandem simulate --world arena --ticks 500 --set integrator=1 --set gravity=1.6",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("balls") {
				settings = append(settings, fmt.Sprint("balls=", balls))
			}
			if err := cmp.Or(checkCount("ticks", ticks, 1, math.MaxInt32), checkCount("players", options.Players, 1, 256)); err != nil {
				return usageError{err}
			}
			run, err := startSimulation(name, settings, options)
			if err != nil {
				return usageError{err}
			}
			for range ticks {
				if err := cmd.Context().Err(); err != nil {
					return err
				}
				run.Step()
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "{\"hash\": \"%016x\", \"ms_per_tick\": %.4f}\n", run.State.Hash(), run.Spent.Seconds()*1000/float64(ticks))
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&name, "world", "park", worldUsage)
	flags.IntVar(&balls, "balls", 0, "how many balls an arena has (default: as its file says)")
	flags.IntVar(&ticks, "ticks", 1000, "how many ticks of 10 ms to step")
	flags.IntVar(&options.Players, "players", 4, "how many scripted players")
	flags.Uint64Var(&options.Seed, "seed", 1, "chooses what the players do")
	flags.StringArrayVar(&settings, "set", nil, "one of the world's settings, as `name=number`; choices count from 0")
	return cmd
}

func startSimulation(name string, settings []string, options script.Options) (*script.Run, error) {
	world, err := scene.Load(name)
	if err != nil {
		return nil, err
	}
	for _, text := range settings {
		setting, number, _ := strings.Cut(text, "=")
		value, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return nil, fmt.Errorf("--set is %q; it must be a name and a number, such as gravity=1.6", text)
		}
		options.Settings = append(options.Settings, script.Setting{Name: setting, Value: value})
	}
	return script.Start(world, options)
}
