package relay

import (
	"crypto/tls"
	"log/slog"
	"time"
)

// The consistency models that a room can have.
const (
	// Synchronous presents each input to everyone at its sender's stamp plus the delay.
	Synchronous = "synchronous"
	// RelayHeld stamps on arrival, holds for the delay and then sends.
	RelayHeld = "relay-held"
)

// AutoDelay, as a Config's Delay, lowers the delay as well as raising it.
const AutoDelay time.Duration = -1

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

	// World is a built-in world or a TOML file. The default is "park".
	World string
	// Model defaults to Synchronous.
	Model string
	// Delay defaults to 65 ms. Unless it is Pinned, a room whose paths need more raises it.
	Delay  time.Duration
	Pinned bool
	// MaxPlayers is the size of "main", and the largest of any room made here. The default is 256.
	MaxPlayers int

	// Cluster is the host:port for other relays, and Peers are theirs. Peers may include this one.
	Cluster string
	Peers   []string
	// NATS is the URL of an existing NATS cluster with JetStream, in place of Cluster and Peers.
	NATS string
	// Secret is shared by a cluster's relays. It is required off loopback.
	Secret []byte

	// Certificate is the operator's. Without one, invites pin a self-signed certificate.
	Certificate *tls.Certificate
	// TLS makes invites ask for TLS on loopback too. Elsewhere they always do.
	TLS bool

	// Logger defaults to one that discards.
	Logger *slog.Logger
}

// Stats are a relay's counts since it started.
type Stats struct {
	// Inputs were taken from players here, and Clamped of them had their stamps moved.
	Inputs, Clamped uint64
	// Divergences are reports from players here of a hash that differed.
	Divergences uint64
	// Drops counts what was discarded, by reason.
	Drops map[string]uint64
}
