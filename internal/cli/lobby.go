package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/app"
	"github.com/tandem-vr/tandem/internal/platform/desktop"
)

// atMostAnInvite allows the one argument with which a desktop opens a tandem:// link.
func atMostAnInvite(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0 || !strings.Contains(args[0], "://"):
		return cobra.NoArgs(cmd, args)
	case len(args) > 1:
		return errors.New("an invite comes alone, or after a command such as join")
	}
	return nil
}

// openLobby is the command with no name. It joins an invite, if given one.
func openLobby(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 1 && !app.HasDisplay():
		return errNoDisplay
	case len(args) == 1:
		return app.Run(cmd.Context(), app.Options{Invite: args[0]})
	case !app.HasDisplay():
		return measureBriefly(cmd)
	}
	err := app.Run(cmd.Context(), app.Options{})
	if errors.Is(err, app.ErrNoWindow) && !desktop.Launched() {
		cmd.PrintErrln("tandem:", err)
		return measureBriefly(cmd)
	}
	return err
}
