package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/app"
	"github.com/tandem-vr/tandem/internal/platform/desktop"
)

// openLobby is the command with no arguments.
func openLobby(cmd *cobra.Command, _ []string) error {
	if !app.HasDisplay() {
		return measureBriefly(cmd)
	}
	err := app.Run(cmd.Context(), app.Options{})
	if errors.Is(err, app.ErrNoWindow) && !desktop.Launched() {
		cmd.PrintErrln("tandem:", err)
		return measureBriefly(cmd)
	}
	return err
}
