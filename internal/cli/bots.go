package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/internal/lab/measure"
)

const mostBots = 4096

func newBotsCommand() *cobra.Command {
	var (
		config    measure.Config
		out, file string
		layout    motion.Layout
	)
	cmd := &cobra.Command{
		Use:   "bots INVITE --players N --duration D",
		Short: "Send scripted players into a room",
		Long: "Bots walk, wave, play ball and rumble, with poses at 60 Hz. When they leave, their latency and skew are printed.\n" +
			"With --out, the files of measure are written, without the relays' times.\n" +
			"Past 32 players, all but four are light bots, which only send poses, walk and count what is late.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			config.Motion, err = loadMotion(file, layout)
			err = cmp.Or(err, checkCount("players", config.Players, 1, mostBots), checkPositive("duration", config.Duration))
			if err == nil && out != "" {
				err = measure.Prepare(out)
			}
			if err != nil {
				return usageError{err}
			}
			config.ShareSimulation, config.Invites = out == "", args
			result, err := measure.Run(cmd.Context(), config)
			return cmp.Or(report(cmd, result, out), blameInvite(err))
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&config.Players, "players", 0, "how many bots")
	flags.DurationVar(&config.Duration, "duration", 0, "how long they stay")
	flags.StringVar(&file, "motion", "", "a `file` of head and hand poses for the bots")
	addMotionFlags(cmd, &layout)
	flags.StringVar(&out, "out", "", "a `folder` for the report, events and summary")
	flags.Uint64Var(&config.Seed, "seed", 1, "decides the bots' choices and clocks")
	_, _ = cmd.MarkFlagRequired("players"), cmd.MarkFlagRequired("duration")
	return cmd
}
