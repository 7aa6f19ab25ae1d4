package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/app"
	"github.com/tandem-vr/tandem/net/peer"
)

func newPeerCommand() *cobra.Command {
	var config peer.Config
	var noWindow bool
	cmd := &cobra.Command{
		Use:   "peer",
		Short: "Play the ball arena with no relay",
		Long: "Starts an arena, or joins one through any of its peers. The peers share out the balls.\n" +
			"Prints \"peer INVITE\", then \"ready\". With --headless, it then prints its balls once a second, as JSON.",
		Example: "  tandem peer --listen :7670\n  tandem peer --listen :7671 --join INVITE",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkPeer(cmd, config); err != nil {
				return usageError{err}
			}
			if !noWindow && !app.HasDisplay() {
				return errors.New("there is no display for a window; add --headless to play without one")
			}
			p, err := peer.Start(cmd.Context(), config)
			if err != nil {
				return blameInvite(err)
			}
			defer p.Close()
			fmt.Fprintf(cmd.OutOrStdout(), "peer %s\nready\n", p.Invite())
			if noWindow {
				return reportBalls(cmd.Context(), p, config.Name, cmd.OutOrStdout())
			}
			return app.Run(cmd.Context(), app.Options{Peer: p, Name: config.Name})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Listen, "listen", "127.0.0.1:7670", "the `address` that other peers connect to; with no host, as in :7670, from any machine")
	flags.StringVar(&config.Join, "join", "", "any peer's `invite` (default: start an arena)")
	flags.StringVar(&config.Name, "name", "guest", "the player's `name`")
	flags.IntVar(&config.Balls, "balls", 1000, "how many balls a new arena has")
	flags.BoolVar(&noWindow, "headless", false, "open no window, and print events as JSON")
	return cmd
}

func checkPeer(cmd *cobra.Command, c peer.Config) error {
	_, port, _ := net.SplitHostPort(c.Listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("--listen is %q, and must be host:port, such as 127.0.0.1:7670", c.Listen)
	}
	if c.Join == "" && cmd.Flags().Changed("join") {
		return errors.New("--join is empty; give the word that another peer printed")
	}
	return checkCount("balls", c.Balls, 1, peer.MaxBalls)
}

// reportBalls writes until ctx ends. A write to a pipe that nobody reads cannot be interrupted, so it does not wait for one.
func reportBalls(ctx context.Context, p *peer.Peer, name string, out io.Writer) error {
	type joined struct {
		Event  string `json:"event"`
		Player string `json:"player"`
		Site   string `json:"site"`
	}
	type balls struct {
		Event string `json:"event"`
		Owned []int  `json:"owned"`
		Known int    `json:"known"`
		Peers int    `json:"peers"`
	}
	failed := make(chan error, 1)
	go func() {
		lines := json.NewEncoder(out)
		err := lines.Encode(joined{"joined", name, p.Status().Site})
		for err == nil {
			// On the second, so that several peers' lines can be compared.
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second))):
			}
			line := balls{Event: "balls"}
			line.Owned, line.Known, line.Peers = p.Holdings()
			err = lines.Encode(line)
		}
		failed <- fmt.Errorf("writing a line of output: %w", err)
	}()
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}
