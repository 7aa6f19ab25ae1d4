package cli

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/net/emulate"
)

// mostPlayingBots leaves a seat in a room of the usual size.
const mostPlayingBots = 255

func newContinentCommand() *cobra.Command {
	var (
		config   emulate.Config
		topology string
		botCount int
		delay    = delayValue(usualDelay)
	)
	cmd := &cobra.Command{
		Use:   "continent",
		Short: "Run a relay at every site of a topology, with one room and no window",
		Long: "Runs a real relay at every site, with each route between them delayed by its shortest path.\n" +
			"Prints a line \"SITE INVITE\" for each site, then \"ready\", and runs until interrupted.",
		Example: "  tandem continent --bots 7\n  tandem continent --topology europe.csv --delay auto --listen 127.0.0.1:0",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var err error
			if config.Topology, err = loadContinent(config.World, topology); err != nil {
				return usageError{err}
			}
			if err := cmp.Or(checkCount("bots", botCount, 0, mostPlayingBots), checkFirstAddress(config)); err != nil {
				return usageError{err}
			}
			config.Delay = time.Duration(delay)
			return runContinent(cmd, config, botCount)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Listen, "listen", "127.0.0.1:7650", "the first site's `address`; the others take the ports after it")
	flags.StringVar(&topology, "topology", "", topologyUsage)
	flags.StringVar(&config.World, "world", "park", worldUsage)
	flags.Var(&delay, "delay", "the room's delay")
	flags.IntVar(&botCount, "bots", 0, "how many bots to seat, spread over the sites")
	return cmd
}

func checkFirstAddress(config emulate.Config) error {
	_, digits, _ := net.SplitHostPort(config.Listen)
	highest := 1<<16 - len(config.Topology.Sites())
	if port, err := strconv.Atoi(digits); err != nil || port < 0 || port > highest {
		return fmt.Errorf("--listen is %q; give HOST:PORT, with a port from 0 to %d", config.Listen, highest)
	}
	return nil
}

// collectLessOften trades memory for fewer collections. On a real continent each machine has its own;
// in one process, each holds up every relay and player at once.
func collectLessOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}

func runContinent(cmd *cobra.Command, config emulate.Config, botCount int) error {
	collectLessOften()
	ctx := cmd.Context()
	continent, err := emulate.Start(ctx, config)
	if err != nil {
		return err
	}
	defer continent.Close()
	crowd, err := bots.Start(ctx, bots.Config{Seats: bots.Spread(continent, botCount)})
	if err != nil {
		return err
	}
	defer crowd.Close()
	for _, site := range config.Topology.Sites() {
		fmt.Fprintln(cmd.OutOrStdout(), site, continent.Invite(site))
	}
	fmt.Fprintln(cmd.OutOrStdout(), "ready")
	if <-crowd.Done(); ctx.Err() == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "tandem: the bots have stopped: %v\n", crowd.Err())
	}
	<-ctx.Done()
	return nil
}
