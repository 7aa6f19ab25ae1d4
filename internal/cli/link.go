package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/peer"
)

func newLinkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "link INVITE",
		Short: "Print the link with which a browser joins",
		Long:  "Prints the link for a browser, a phone or a headset. It has the same rights as the invite.\nIts keys are after the #, which a browser sends to no server.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if peer.IsInvite(args[0]) {
				return usageError{errors.New("that invite is a peer's, and a browser can join only through a relay")}
			}
			link, err := client.Link(args[0])
			if err != nil {
				return blameInvite(err)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), link)
			return err
		},
	}
}
