package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/net/relay"
)

// maxSecretFile is in bytes.
const maxSecretFile = 4096

type relayFlags struct {
	relay.Config
	secretFile, logLevel string
	trustedProxies       []string
	logJSON, hostInvite  bool
}

func newRelayCommand() *cobra.Command {
	var f relayFlags
	cmd := &cobra.Command{
		Use:   "relay --site NAME --listen ADDR --data DIR",
		Short: "Run one relay, with a room named main",
		Long:  "Runs one relay, and prints its site and invite. It prints \"ready\" once players can play and rooms are saved.\nOn SIGTERM it hands over or saves its rooms, and sends its players to other relays.",
		Example: `  tandem relay --site home --listen 0.0.0.0:7650 --data ./relay
  tandem relay --site home --listen :443 --data ./relay --domain relay.example.com
  tandem relay --site NYC --listen 0.0.0.0:7650 --data /var/lib/tandem --secret-file secret \
    --cluster 0.0.0.0:7651 --peer dfw.example.com:7651 --peer sjc.example.com:7651`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.complete(cmd); err != nil {
				return usageError{err}
			}
			return f.run(cmd.Context(), cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Site, "site", "", "this relay's name, unique in its cluster")
	flags.StringVar(&f.Listen, "listen", "", "host:port for players; port 0 is any free port")
	flags.StringVar(&f.Data, "data", "", "folder that keeps rooms and keys between runs")
	flags.StringVar(&f.World, "world", "park", worldUsage)
	flags.StringVar(&f.Model, "model", relay.Synchronous, "synchronous, relay-held, total, eventual or predicted")
	f.Delay = usualDelay
	flags.Var((*delayValue)(&f.Delay), "delay", "the least delay, or auto")
	flags.BoolVar(&f.Pinned, "pin-delay", false, "keep the delay even when a path needs more")
	flags.IntVar(&f.MaxPlayers, "max-players", 256, "seats in main, and the most in any room made here")
	f.RoomQuota, f.RelayQuota = relay.DefaultRoomQuota, relay.DefaultRelayQuota
	flags.Var((*sizeValue)(&f.RoomQuota), "room-quota", "how much of files each room may keep")
	flags.Var((*sizeValue)(&f.RelayQuota), "relay-quota", "how much of files all rooms may keep together")
	flags.StringSliceVar(&f.Advertise, "advertise", nil, "host:port to put in invites, in place of this machine's addresses")
	flags.StringVar(&f.Cluster, "cluster", "", "host:port for other relays")
	flags.StringSliceVar(&f.Peers, "peer", nil, "another relay's cluster address; repeat it for each")
	flags.StringVar(&f.secretFile, "secret-file", "", "file that holds the cluster's shared secret")
	flags.StringVar(&f.NATS, "nats", "", "URL of an existing NATS cluster with JetStream, in place of --cluster")
	flags.StringVar(&f.NATSCredentials, "nats-creds", "", ".creds file with which to log in to --nats")
	flags.StringVar(&f.NATSCA, "nats-ca", "", "PEM file of the authority that signed the certificates of --nats")
	flags.StringVar(&f.CertificateFile, "tls-cert", "", "PEM certificate chain, read again when it changes; without one, invites pin a self-signed certificate")
	flags.StringVar(&f.KeyFile, "tls-key", "", "PEM key of --tls-cert")
	flags.StringVar(&f.Domain, "domain", "", "get and renew a trusted certificate for this `name`, accepting the authority's terms; needs port 443 or 80")
	flags.StringVar(&f.ACME, "acme", "", "directory `URL` of the authority for --domain (default Let's Encrypt)")
	flags.StringVar(&f.PublicURL, "public-url", "", "the https `URL` at which a proxy serves this relay; it may have a path")
	flags.StringSliceVar(&f.trustedProxies, "trusted-proxy", nil, "`address` or network of a proxy whose X-Forwarded-For is believed; repeat it for each")
	flags.BoolVar(&f.TLS, "tls", false, "ask for TLS on loopback too")
	flags.BoolVar(&f.hostInvite, "host-invite", false, "print the invite with the host's rights: keep it to yourself")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.BoolVar(&f.logJSON, "log-json", false, "log JSON lines")
	for _, name := range []string{"site", "listen", "data"} {
		_ = cmd.MarkFlagRequired(name)
	}
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

// complete fills in the parts of the Config that flags only name.
func (f *relayFlags) complete(cmd *cobra.Command) (err error) {
	if f.MaxPlayers < 1 {
		return errors.New("--max-players is at least 1")
	}
	if f.secretFile != "" {
		if f.Secret, err = readSecret(f.secretFile); err != nil {
			return fmt.Errorf("--secret-file: %w", err)
		}
	}
	for _, text := range f.trustedProxies {
		network, err := parseNetwork(text)
		if err != nil {
			return fmt.Errorf("--trusted-proxy is an address such as 127.0.0.1 or a network such as 10.0.0.0/24, and not %q", text)
		}
		f.TrustedProxies = append(f.TrustedProxies, network)
	}
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return fmt.Errorf("--log-level is debug, info, warn or error, and not %q", f.logLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	if f.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options)); f.logJSON {
		f.Logger = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options))
	}
	return nil
}

// readSecret leaves out what editors add, so that copies of one secret stay equal.
func readSecret(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	secret, err := io.ReadAll(io.LimitReader(file, maxSecretFile+1))
	if err != nil {
		return nil, err
	} else if len(secret) > maxSecretFile {
		return nil, fmt.Errorf("%s is longer than %d bytes", path, maxSecretFile)
	}
	if secret = bytes.TrimSpace(bytes.TrimPrefix(secret, []byte("\ufeff"))); len(secret) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	return secret, nil
}

// parseNetwork takes one address for the network of it alone.
func parseNetwork(text string) (netip.Prefix, error) {
	if one, err := netip.ParseAddr(text); err == nil {
		return one.Unmap().Prefix(one.Unmap().BitLen())
	}
	return netip.ParsePrefix(text)
}

func (f *relayFlags) run(ctx context.Context, out io.Writer) error {
	// A Go program that crashes exits with 2, which a service manager takes for bad usage and does not restart. This makes it abort.
	debug.SetTraceback("crash")
	r, err := relay.Start(ctx, f.Config)
	if errors.Is(err, relay.ErrConfig) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	if f.PublicURL != "" && len(f.TrustedProxies) == 0 {
		f.Logger.Warn("all who come through the proxy share the limits of one address; have it set X-Forwarded-For, and name it with --trusted-proxy")
	}
	if r.Reach() == relay.ThisNetwork && f.PublicURL == "" {
		f.Logger.Info("the invite works on this network only; for others, forward this TCP and UDP port here and give the public address with --advertise", "listen", r.Address())
	}
	var printed string
	printInvite := func() {
		invite := r.Invite()
		if f.hostInvite {
			invite = r.HostInvite()
		}
		if invite != printed {
			fmt.Fprintln(out, f.Site, invite)
		}
		printed = invite
	}
	// A cluster's relay may wait long for the others. Only once it has loaded "main" does it know of a newer invite.
	if f.Cluster != "" || f.NATS != "" || r.Ready(ctx) == nil {
		printInvite()
	}
	if awaitHealth(ctx, r, f.Logger) {
		printInvite()
		fmt.Fprintln(out, "ready")
		f.Logger.Info("for the link that a browser opens, run: tandem link INVITE")
	}
	<-ctx.Done()
	return r.Close()
}

// awaitHealth waits until the relay is healthy or ctx is done, and meanwhile says what it is waiting for.
func awaitHealth(ctx context.Context, r *relay.Relay, logger *slog.Logger) bool {
	explain := time.Tick(10 * time.Second)
	for err := r.Health(); err != nil; err = r.Health() {
		select {
		case <-time.After(20 * time.Millisecond):
		case <-explain:
			logger.Warn("not ready yet", "why", err)
		case <-ctx.Done():
			return false
		}
	}
	return true
}
