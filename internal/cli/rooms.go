package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
)

type roomsFlags struct {
	data       string
	close      []string
	expireDays int
}

func newRoomsCommand() *cobra.Command {
	var f roomsFlags
	cmd := &cobra.Command{
		Use:   "rooms --data DIR",
		Short: "List a running relay's rooms with their hosts' invites, or close some",
		Long:  "Run this on the relay's machine. It acts for the whole cluster.\nThe invites have the host's rights: keep them to yourself. A room that is closed is gone for good.",
		Example: `  tandem rooms --data ./relay
  tandem rooms --data ./relay --close "Old project"
  tandem rooms --data ./relay --expire 90`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("expire") && f.expireDays < 1 {
				return usageError{errors.New("--expire is a number of days, at least 1")}
			}
			return f.run(cmd.Context(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&f.data, "data", "", "the relay's data `folder`")
	cmd.Flags().StringArrayVar(&f.close, "close", nil, "close the room of this `name`; repeat it for each")
	cmd.Flags().IntVar(&f.expireDays, "expire", 0, "close every room that nobody has been in for so many `days`")
	_ = cmd.MarkFlagRequired("data")
	return cmd
}

func (f *roomsFlags) run(ctx context.Context, out io.Writer) error {
	line, err := os.ReadFile(filepath.Join(f.data, relay.HostInviteFile))
	if err != nil {
		return fmt.Errorf("--data must be the folder of a running relay, which you may read: %w", err)
	}
	hostInvite := strings.TrimSpace(string(line))
	rooms, err := client.Rooms(ctx, hostInvite)
	if err != nil {
		return err
	}
	if len(f.close) == 0 && f.expireDays == 0 {
		return printRooms(out, rooms)
	}
	// Only made rooms have an invite of their own, and can be closed.
	rooms = slices.DeleteFunc(rooms, func(room client.Room) bool { return room.HostInvite == "" })
	for _, name := range f.close {
		if !slices.ContainsFunc(rooms, func(room client.Room) bool { return room.Name == name }) {
			return fmt.Errorf("no room named %q was made on this relay, so none was closed", name)
		}
	}
	closed := 0
	for _, room := range rooms {
		if slices.Contains(f.close, room.Name) || f.expired(room, time.Now()) {
			if err := client.CloseRoom(ctx, room.HostInvite); err != nil {
				return fmt.Errorf("closing %q: %w", room.Name, err)
			}
			closed++
			fmt.Fprintf(out, "Closed %q.\n", room.Name)
		}
	}
	if closed == 0 {
		fmt.Fprintln(out, "No room has been unused for that long.")
	}
	return nil
}

func (f *roomsFlags) expired(room client.Room, now time.Time) bool {
	// The time of use may be an hour early.
	unusedDays := (now.Sub(room.Used) - time.Hour).Hours() / 24
	return f.expireDays > 0 && room.Taken == 0 && !room.Used.IsZero() && unusedDays >= float64(f.expireDays)
}

func printRooms(out io.Writer, rooms []client.Room) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ROOM\tWORLD\tPLAYERS\tLAST USED\tHOST'S INVITE")
	for _, room := range rooms {
		used := "-"
		if !room.Used.IsZero() {
			used = room.Used.Local().Format(time.DateOnly)
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", room.Name, room.World, room.Taken, used, cmp.Or(room.HostInvite, room.Invite))
	}
	return table.Flush()
}
