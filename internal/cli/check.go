package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/cli/check"
)

func newCheckCommand() *cobra.Command {
	var kind string
	cmd := &cobra.Command{
		Use:     "check FILE",
		Short:   "Read a topology, trace, motion, model, world or experiment file, and print what was understood as JSON",
		Example: "  tandem check links.csv\n  tandem check --as trace ping.txt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			understood, err := check.File(args[0], kind)
			if err != nil {
				return usageError{err}
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", understood)
			return err
		},
	}
	cmd.Flags().StringVar(&kind, "as", "", "the file's `kind`: topology, trace, motion, model, world or experiment (default: tell from the file)")
	return cmd
}
