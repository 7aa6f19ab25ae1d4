// Package cli holds the commands. Results go to standard output, progress and
// logs to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/platform/desktop"
	"github.com/tandem-vr/tandem/internal/platform/version"
	"github.com/tandem-vr/tandem/net/client"
)

// Exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// usageError marks an error as the user's to mend: bad usage or a bad file.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// blameInvite makes a usage error of one that says that an invite is wrong.
func blameInvite(err error) error {
	if refused, ok := errors.AsType[*client.Error](err); ok && refused.Reason == client.ReasonInvite {
		return usageError{err}
	}
	return err
}

func commands() []*cobra.Command {
	return []*cobra.Command{
		newJoinCommand(), newLinkCommand(), newPutCommand(), newExportCommand(), newRelayCommand(), newRoomsCommand(), newContinentCommand(), newPeerCommand(), newXRCommand(), newReplayCommand(),
		newBotsCommand(), newMeasureCommand(), newExperimentCommand(), newSimulateCommand(), newCheckCommand(),
	}
}

// Main runs a command line and returns its exit status. SIGINT and SIGTERM cancel the command's context.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once, unless it is the first one passed on again by a parent.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	// Cobra would otherwise refuse a double click on Windows.
	cobra.MousetrapHelpText = ""
	return run(ctx, args, os.Stdout, os.Stderr)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "tandem",
		Short:         "A shared 3D world in which everyone sees and feels the same thing at the same instant",
		Version:       version.Line(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("tandem {{.Version}}\n")
	root.Args, root.RunE = atMostAnInvite, openLobby
	for _, cmd := range commands() {
		completeFlags(cmd)
		root.AddCommand(cmd)
	}
	// Whatever fails before a command starts is a fault in the command line.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil, ctx.Err() != nil && errors.Is(err, context.Canceled):
		return exitDone
	case !started:
		fmt.Fprintf(stderr, "tandem: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintf(stderr, "tandem: %v\n", err)
	if cmd == root {
		desktop.Alert("Tandem stopped: " + err.Error())
	}
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailed
}
