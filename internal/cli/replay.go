package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/app"
	"github.com/tandem-vr/tandem/internal/format/recording"
)

func newReplayCommand() *cobra.Command {
	var verify bool
	var exportDir string
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Play, verify or export a recording",
		Long: `Play a recording in a window. With --verify or --export there is no window.

--verify steps the recorded inputs again and compares every hash. --export
writes CSV of acts, events, the paths of things, holds, placements, players,
and each player's poses, which --motion can load.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := recording.Open(args[0])
			if err != nil {
				return usageError{err}
			}
			defer file.Close()
			if file.Warning != "" {
				cmd.PrintErrf("%s: %s\n", args[0], file.Warning)
			}
			if !verify && exportDir == "" {
				if !app.HasDisplay() {
					return errors.New("there is no display to play a recording on; --verify and --export need none")
				}
				return app.Run(cmd.Context(), app.Options{Replay: args[0]})
			}
			if exportDir != "" {
				names, err := file.Export(cmd.Context(), exportDir, func(damage error) { cmd.PrintErrln("skipped:", damage) })
				if err != nil {
					return fmt.Errorf("cannot export %s: %w", args[0], err)
				}
				for _, name := range names {
					cmd.PrintErrln("wrote", filepath.Join(exportDir, name))
				}
			}
			if verify {
				done, err := file.Verify(cmd.Context())
				if err != nil {
					return fmt.Errorf("%s is not verified: %w", args[0], err)
				}
				return json.NewEncoder(cmd.OutOrStdout()).Encode(done)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&verify, "verify", false, "recompute every hash from the inputs")
	cmd.Flags().StringVar(&exportDir, "export", "", "write CSV files into this `folder`")
	return cmd
}
