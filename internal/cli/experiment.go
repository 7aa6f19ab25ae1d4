package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/lab/experiment"
	"github.com/tandem-vr/tandem/internal/lab/measure"
	"github.com/tandem-vr/tandem/net/client"
)

func newExperimentCommand() *cobra.Command {
	var (
		r        experiment.Rehearsal
		topology string
		invite   string
		groups   int
		seed     uint64
		markers  bool
	)
	cmd := &cobra.Command{
		Use:   "experiment FILE --out DIR",
		Short: "Run an experiment with groups of bots, or a study with people",
		Long: "Takes each group of bots through every condition of a TOML file, in a counterbalanced order, and adds to\n" +
			"trials.csv, steps.csv and players.csv. With --invite it runs a study for one group of people instead, and prints a link for each.\n" +
			"Run the same command again to go on after a break or a crash.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := experiment.Load(args[0])
			if err != nil {
				return usageError{err}
			}
			if plan.Participants > 0 {
				if cmd.Flags().Changed("players") && r.Players != plan.Participants {
					return usageError{fmt.Errorf("the study has %d participants, so leave out --players", plan.Participants)}
				}
				r.Players = plan.Participants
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
			if invite != "" {
				return runStudy(cmd.Context(), plan, invite, r, outcomes, cmd.ErrOrStderr())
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
	flags.StringVar(&invite, "invite", "", "run a study with people, in the room of this host's `invite`")
	flags.StringVar(&r.Group, "group", "", "the `id` of that group of people, such as G1")
	_ = cmd.MarkFlagRequired("out")
	cmd.MarkFlagsRequiredTogether("invite", "group")
	for _, forBots := range []string{"groups", "players", "topology", "seed"} {
		cmd.MarkFlagsMutuallyExclusive("invite", forBots)
	}
	return cmd
}

// runStudy hosts one group of people, and says in the log whom it waits for.
func runStudy(ctx context.Context, plan *experiment.Plan, invite string, r experiment.Rehearsal, out, log io.Writer) (err error) {
	if plan.Participants == 0 {
		return usageError{errors.New(`--invite runs a study, so say in the file how many make a group, as in "participants = 2"`)}
	}
	host, err := visit(ctx, invite, client.Options{Name: experiment.HostName}, log)
	if err != nil {
		return blameInvite(err)
	}
	defer host.Close()
	session, err := experiment.Start(host, plan, r.Group, r.Folder)
	if err != nil {
		return usageError{err}
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	session.Echo(r.Markers)
	for _, id := range session.Participants() {
		fmt.Fprintln(out, id, client.Links(client.WithName(client.GuestInvite(host.Invite()), id))[0])
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		var was experiment.State
		for ; ctx.Err() == nil && host.Err() == nil; time.Sleep(time.Second) {
			state := session.State()
			if state.Awaited != was.Awaited && state.Awaited != "" {
				fmt.Fprintln(log, "Waiting for", state.Awaited)
			}
			if state.Problem != was.Problem && state.Problem != "" {
				fmt.Fprintln(log, state.Problem)
			}
			was = state
		}
		stop(host.Err())
	}()
	return session.Run(ctx, r.Finished)
}
