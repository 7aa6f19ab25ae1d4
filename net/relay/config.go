package relay

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/store"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/model"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	"github.com/tandem-vr/tandem/scene"
)

// The consistency models that a room can have.
const (
	// Synchronous presents each input to everyone at its sender's stamp plus the delay.
	Synchronous = model.Synchronous
	// RelayHeld stamps on arrival, holds for the delay and then sends.
	RelayHeld = model.RelayHeld
	// Total applies one order of inputs as it arrives.
	Total = model.Total
	// Eventual shows one's own actions at once, and others' from periodic updates.
	Eventual = model.Eventual
	// Predicted is Eventual with dead reckoning.
	Predicted = model.Predicted
)

// AutoDelay is a Config's Delay that is lowered as well as raised.
const AutoDelay time.Duration = -1

// The quotas of a Config that gives none.
const (
	DefaultRoomQuota  int64 = 2 << 30
	DefaultRelayQuota int64 = 20 << 30
)

const (
	defaultSize = 256
	maxSize     = 1024
	// minSecret is in bytes.
	minSecret = 16
	minDelay  = order.MinDelay * time.Microsecond
	maxDelay  = order.MaxDelay * time.Microsecond
)

// ErrConfig is matched, with errors.Is, by an error from Start that a change to its Config or world file mends.
var ErrConfig = errors.New("bad configuration")

type configError struct{ error }

func (e configError) Unwrap() []error { return []error{e.error, ErrConfig} }

// Config describes a relay and its room "main". Only Site and Listen are required.
type Config struct {
	// Site names this relay. No other in its cluster may have the same name.
	Site string
	// Listen is the host:port for players. Port 0 is any free port.
	Listen string
	// Advertise replaces the addresses that invites give for this relay.
	Advertise []string
	// Data is the folder that keeps rooms and keys between runs. If empty, nothing is kept.
	Data string
	// PlayerHosted says that the relay runs in its host's app. When it stops, guests are told that the host left.
	PlayerHosted bool

	// World is a built-in world or a TOML file. The default is "park".
	World string
	// Model defaults to Synchronous.
	Model string
	// Delay defaults to 65 ms. Unless it is Pinned, a room whose paths need more raises it.
	Delay  time.Duration
	Pinned bool
	// MaxPlayers is the size of "main", and the largest of any room made here. The default is 256.
	MaxPlayers int
	// RoomQuota is how many bytes of files each room may keep, and RelayQuota how many all may together.
	RoomQuota, RelayQuota int64

	// Cluster is the host:port for other relays, and Peers are theirs. Peers may include this one.
	Cluster string
	Peers   []string
	// ClusterAdvertise, if set, is where the other relays are told to find this one, in place of Cluster.
	ClusterAdvertise string
	// FirstArbiter names the site that arbitrates "main" at once, before a new cluster's store has
	// elected a leader. It is for relays that all start together, and have no Data.
	FirstArbiter string
	// NATS is the URL of an existing NATS cluster with JetStream, in place of Cluster and Peers.
	NATS string
	// NATSCredentials names a .creds file with which to log in there, and NATSCA a PEM file of the
	// authorities that vouch for its servers. Both are optional, and are read again at each reconnection.
	NATSCredentials, NATSCA string
	// Secret is shared by a cluster's relays. It is at least 16 bytes, and is required off loopback.
	Secret []byte

	// Certificate is the operator's. Without one, invites pin a self-signed certificate.
	Certificate *tls.Certificate
	// CertificateFile and KeyFile hold one as PEM, and are read again when they change.
	CertificateFile, KeyFile string
	// Domain is a name for which the relay gets and renews one, from Let's Encrypt or the authority whose
	// directory is at the URL ACME. Setting it accepts that authority's terms. It needs Data.
	Domain, ACME string
	// PublicURL is the https URL at which a proxy that ends TLS serves this relay. It may have a path.
	PublicURL string
	// TrustedProxies may say whose request they pass on, with X-Forwarded-For, and need no TLS.
	TrustedProxies []netip.Prefix
	// TLS makes invites ask for TLS on loopback too. Elsewhere they always do.
	TLS bool

	// Machine defaults to this computer.
	Machine machine.Machine
	// Logger defaults to one that discards.
	Logger *slog.Logger
}

// mainRoom checks the whole Config, and returns the room that it describes.
func (c *Config) mainRoom() (*rpb.Spec, *scene.World, error) {
	c.MaxPlayers = cmp.Or(c.MaxPlayers, defaultSize)
	spec, err := newSpec(wire.MainRoom, c.Model, c.Delay, c.Pinned, c.MaxPlayers, maxSize)
	if err = cmp.Or(c.check(), c.checkCertificate(), c.checkPublicURL(), err); err != nil {
		return nil, nil, configError{err}
	}
	world, err := scene.Load(cmp.Or(c.World, scene.Builtin()[0]))
	if err != nil {
		return nil, nil, configError{err}
	}
	spec.World, spec.WorldDigest = strings.ToValidUTF8(world.Name(), ""), store.Digest(world.Bytes())
	return spec, world, nil
}

func (c *Config) check() error {
	if !room.ValidName(c.Site) {
		return fmt.Errorf("a site's name is 1 to %d characters, with no control characters; %.40q will not do", wire.MaxName, c.Site)
	}
	if err := checkListen("listen on", c.Listen); err != nil {
		return err
	}
	for _, address := range append(append([]string{}, c.Advertise...), c.Peers...) {
		if !invite.ValidAddress(address) {
			return fmt.Errorf("%q is not a host and a port, as in relay.example.com:7650", address)
		}
	}
	switch {
	case c.RoomQuota < 0 || c.RelayQuota < 0:
		return errors.New("a quota for files cannot be negative")
	case len(c.Advertise) > maxOwnAddresses:
		return fmt.Errorf("a relay advertises at most %d addresses", maxOwnAddresses)
	case len(c.Secret) > 0 && len(c.Secret) < minSecret:
		return fmt.Errorf("the cluster's secret has %d bytes and needs at least %d; make one with: openssl rand -hex 32", len(c.Secret), minSecret)
	case c.FirstArbiter != "" && c.Data != "":
		return errors.New("a relay that keeps its rooms takes their arbiter from its store, so it cannot have a FirstArbiter")
	case c.NATS != "":
		return c.checkNATS()
	case c.NATSCredentials != "" || c.NATSCA != "":
		return errors.New("credentials and a CA for NATS need the URL of an existing NATS cluster")
	case c.Cluster != "" || len(c.Peers) > 0:
		return c.checkCluster()
	}
	return nil
}

// ownCertificates counts the ways in which the operator has given one.
func (c *Config) ownCertificates() (count int) {
	for _, given := range []bool{c.Certificate != nil, c.CertificateFile != "", c.Domain != ""} {
		if given {
			count++
		}
	}
	return count
}

var domainName = regexp.MustCompile(`^(?i)([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z]([a-z0-9-]*[a-z0-9])?$`)

func (c *Config) checkCertificate() error {
	switch {
	case c.ownCertificates() > 1:
		return errors.New("a relay either gets a certificate for its domain or is given one, and not both")
	case (c.CertificateFile == "") != (c.KeyFile == ""):
		return errors.New("a certificate's file and its key's go together")
	case c.Domain == "" && c.ACME != "":
		return errors.New("an ACME authority needs a domain to certify")
	case c.Domain != "" && !domainName.MatchString(c.Domain):
		return fmt.Errorf("a domain is a name such as relay.example.com, with no scheme or port, and not %.80q", c.Domain)
	case c.Domain != "" && c.Data == "":
		return errors.New("a relay with a domain needs a data folder, since an authority limits how often it gives a certificate")
	case c.ACME != "" && !strings.HasPrefix(c.ACME, "https://"):
		return fmt.Errorf("an ACME directory's URL starts with https://, and %.80q does not", c.ACME)
	}
	return nil
}

func (c *Config) checkPublicURL() error {
	switch _, err := invite.AddressOf(c.PublicURL); {
	case c.PublicURL == "":
	case err != nil || !strings.HasPrefix(c.PublicURL, "https://") || strings.ContainsAny(c.PublicURL, "?#"):
		return errors.New("the public URL looks like https://example.com/tandem, with no password, query or #; a browser needs the https")
	case c.Domain != "" || len(c.Advertise) > 0:
		return errors.New("a public URL is all that invites name, so it goes with neither a domain nor advertised addresses")
	}
	return nil
}

func checkListen(purpose, address string) error {
	_, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return fmt.Errorf("the address to %s is a host and a port, as in 0.0.0.0:7650, and not %q", purpose, address)
	}
	return nil
}

func (c *Config) checkCluster() error {
	if err := checkListen("listen on for other relays", c.Cluster); err != nil {
		return err
	}
	if len(c.otherPeers()) == 0 {
		return errors.New("a cluster needs at least one peer other than this relay")
	}
	for _, address := range append([]string{c.Cluster}, c.Peers...) {
		if len(c.Secret) == 0 && !onLoopback(address) {
			return fmt.Errorf("%s is not on loopback, so the cluster needs a shared secret; make one with: openssl rand -hex 32", address)
		}
	}
	return nil
}

func (c *Config) checkNATS() error {
	if c.Cluster != "" || len(c.Peers) > 0 {
		return errors.New("a relay uses either an existing NATS cluster or its own peers, and not both")
	}
	for _, file := range []string{c.NATSCredentials, c.NATSCA} {
		if _, err := os.Stat(file); file != "" && err != nil {
			return fmt.Errorf("a file for NATS: %w", err)
		}
	}
	for text := range strings.SplitSeq(c.NATS, ",") {
		// The URL may hold a password, so it is never repeated.
		server, err := url.Parse(strings.TrimSpace(text))
		if err != nil || server.Hostname() == "" {
			return errors.New("a NATS URL looks like tls://nats.example.com:4222, with commas between several")
		}
		if !onLoopback(net.JoinHostPort(server.Hostname(), "0")) && (server.Scheme != "tls" || len(c.Secret) == 0) {
			return fmt.Errorf("the NATS server %s is not on loopback, so it needs a tls:// URL, and the relays a shared secret", server.Hostname())
		}
	}
	return nil
}

// newSpec checks a room's settings, and fills in the defaults. It leaves the world to its caller.
func newSpec(name, modelName string, delay time.Duration, pinned bool, size, largest int) (*rpb.Spec, error) {
	spec := &rpb.Spec{Name: name, Model: cmp.Or(modelName, Synchronous), Pinned: pinned, Size: uint32(size)}
	if err := model.Check(modelName); err != nil {
		return nil, err
	}
	switch {
	case !room.ValidName(name):
		return nil, fmt.Errorf("a room's name is 1 to %d characters, with no control characters", wire.MaxName)
	case size < 1 || size > largest:
		return nil, fmt.Errorf("a room seats 1 to %d players, and not %d", largest, size)
	case delay == AutoDelay:
		spec.Pinned = false
	case delay == 0:
		spec.DelayUs = order.DefaultDelay
	case delay < minDelay || delay > maxDelay:
		return nil, fmt.Errorf("a delay is auto, or from %v to %v, and not %v", minDelay, maxDelay, delay)
	default:
		spec.DelayUs = uint32(delay.Microseconds())
	}
	return spec, nil
}
