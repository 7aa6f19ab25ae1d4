package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/lab/experiment"
	"github.com/tandem-vr/tandem/internal/lab/measure"
)

func newExperimentCommand() *cobra.Command {
	var (
		r        experiment.Rehearsal
		topology string
		groups   int
		seed     uint64
		markers  bool
	)
	cmd := &cobra.Command{
		Use:   "experiment FILE --out DIR",
		Short: "Run an experiment's conditions with groups of bots",
		Long: "Takes each group of bots through every condition of a TOML file, in a counterbalanced order, and adds to\n" +
			"trials.csv, steps.csv and players.csv. To run one with people, host a room and open the lab panel.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := experiment.Load(args[0])
			if err != nil {
				return usageError{err}
			}
			if !cmd.Flags().Changed("groups") {
				groups = plan.Orders()
			}
			r.Topology, err = loadContinent(plan.World, topology)
			if err := cmp.Or(err, checkCount("players", r.Players, 1, 32), checkCount("groups", groups, 1, 1000)); err != nil {
				return usageError{err}
			}
			if err := plan.CheckRehearsal(r.Players); err != nil {
				return usageError{err}
			}
			if err := measure.Prepare(r.Folder); err != nil {
				return usageError{err}
			}
			outcomes := cmd.OutOrStdout()
			if markers {
				r.Markers, outcomes = outcomes, cmd.ErrOrStderr()
			}
			r.Finished = func(s experiment.State) {
				fmt.Fprintf(outcomes, "%s, trial %d of %d, %s: %s after %v\n", r.Group, s.Trial, s.Trials, s.Condition, s.Outcome, s.Elapsed.Round(time.Second/10))
			}
			for group := range groups {
				r.Group, r.Seed = fmt.Sprint("bots-", group+1), seed+uint64(group)
				fmt.Fprintf(cmd.ErrOrStderr(), "Group %d of %d\n", group+1, groups)
				if err := plan.Rehearse(cmd.Context(), r); err != nil {
					return err
				}
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "The results are in", filepath.Join(r.Folder, experiment.TrialsFile))
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&r.Folder, "out", "", "the `folder` for the results")
	flags.IntVar(&groups, "groups", 0, "how many groups (default as many as balance the order)")
	flags.IntVar(&r.Players, "players", 2, "how many bots in a group, spread over the sites in turn")
	flags.StringVar(&topology, "topology", "", topologyUsage)
	flags.Uint64Var(&seed, "seed", 1, "decides the bots' choices and the clocks")
	flags.BoolVar(&markers, "markers", false, "print each trial's and step's marker as it happens, as a line of JSON, and nothing else")
	_ = cmd.MarkFlagRequired("out")
	return cmd
}
