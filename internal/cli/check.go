package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/cli/check"
)

func newCheckCommand() *cobra.Command {
	var kind string
	var layouts check.Layouts
	cmd := &cobra.Command{
		Use:     "check FILE",
		Short:   "Read a topology, trace, motion, model, world or experiment file, and print what was understood as JSON",
		Example: "  tandem check links.csv\n  tandem check --as trace ping.txt\n  tandem check --trace-columns rtt_ms=1 --trace-interval 50ms delays.txt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			understood, err := check.File(args[0], kind, layouts)
			if err != nil {
				return usageError{err}
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", understood)
			return err
		},
	}
	cmd.Flags().StringVar(&kind, "as", "", "the file's `kind`: topology, trace, motion, model, world or experiment (default: tell from the file)")
	addLayoutFlags(cmd, "trace", &layouts.Trace)
	addMotionFlags(cmd, &layouts.Motion)
	return cmd
}
