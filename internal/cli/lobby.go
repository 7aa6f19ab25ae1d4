package cli

import (
	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/app"
)

// openLobby is the command with no arguments.
func openLobby(cmd *cobra.Command, _ []string) error {
	if !app.HasDisplay() {
		return measureBriefly(cmd)
	}
	return app.Run(cmd.Context(), app.Options{})
}
