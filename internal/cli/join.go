package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/app"
	"github.com/tandem-vr/tandem/internal/cli/headless"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/net/peer"
)

// longestLastHop is far beyond any delay that a room can have.
const longestLastHop = 2 * time.Second

var errNoDisplay = errors.New("there is no display for a window; use 'tandem join --headless' to join without one")

func newJoinCommand() *cobra.Command {
	var o app.Options
	var noWindow bool
	cmd := &cobra.Command{
		Use:   "join INVITE",
		Short: "Join a room, in a window or with none",
		Long: `Join the room that an invite leads to.

With --headless there is no window, and what happens is printed as one JSON
object a line. With --bridge, a headset or a script works the player's controls
through a WebSocket. On any address but loopback it must give a pairing code.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			o.Invite = args[0]
			if err := checkJoin(o, cmd.Flags().Changed("after")); err != nil {
				return usageError{err}
			}
			switch {
			case noWindow:
				err = headless.Run(cmd.Context(), headless.Options{
					Invite: o.Invite, Name: o.Name, LastHop: o.LastHop, Bridge: o.Bridge, Record: o.Record,
					Dir: settings.Dir(), Logger: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)),
				}, cmd.OutOrStdout())
			case app.HasDisplay():
				err = app.Run(cmd.Context(), o)
			default:
				err = errNoDisplay
			}
			return blameInvite(err)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Name, "name", "", "the player's `name`")
	flags.BoolVar(&noWindow, "headless", false, "open no window, and print events as JSON")
	flags.StringVar(&o.Bridge, "bridge", "", "serve the bridge socket on this `address`, such as 127.0.0.1:7660")
	flags.Var((*hopValue)(&o.LastHop), "last-hop", "add this delay between the player and the relay, each way or as 18ms/2ms for up and down")
	flags.StringVar(&o.Record, "record", "", "record the room in this new `file`, for 'tandem replay'")
	flags.StringVar(&o.Screenshot, "screenshot", "", "save the window as this PNG `file`, and exit")
	flags.DurationVar(&o.After, "after", 3*time.Second, "how long after joining to take the screenshot")
	cmd.MarkFlagsMutuallyExclusive("headless", "screenshot")
	return cmd
}

func checkJoin(o app.Options, afterGiven bool) error {
	switch {
	case o.Invite == "":
		return errors.New("the invite is empty; paste the word that the host's Tandem shows")
	case peer.IsInvite(o.Invite):
		return errors.New("that invite is a peer's; join it with 'tandem peer --listen :0 --join INVITE'")
	case o.After < 0:
		return fmt.Errorf("--after is %v, and cannot be negative", o.After)
	case afterGiven && o.Screenshot == "":
		return errors.New("--after needs --screenshot")
	}
	_, port, _ := net.SplitHostPort(o.Bridge)
	if _, err := strconv.ParseUint(port, 10, 16); o.Bridge != "" && err != nil {
		return fmt.Errorf("--bridge is %q, and must be host:port, such as 127.0.0.1:7660", o.Bridge)
	}
	if o.Record == "" {
		return nil
	}
	if _, err := os.Lstat(o.Record); err == nil {
		return fmt.Errorf("%s is there already, and a recording never replaces a file; choose another name", o.Record)
	}
	if folder, err := os.Stat(filepath.Dir(o.Record)); err != nil || !folder.IsDir() {
		return fmt.Errorf("there is no folder %s to record in", filepath.Dir(o.Record))
	}
	return nil
}
