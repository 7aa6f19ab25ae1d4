// Package relay runs one site of a Tandem network.
package relay

import (
	"context"
	"errors"
)

// Relay is a running relay.
type Relay struct{}

// Start listens and returns at once, without waiting for any peer. The relay
// runs until Close, or until ctx is done.
func Start(context.Context, Config) (*Relay, error) { return nil, errors.ErrUnsupported }

// Ready waits until the room "main" can seat players.
func (r *Relay) Ready(context.Context) error { return errors.ErrUnsupported }

// Invite returns a guest's invite to the room "main".
func (r *Relay) Invite() string { return "" }

// HostInvite is Invite with the host's rights.
func (r *Relay) HostInvite() string { return "" }

// Address returns the host:port on which the relay listens for players.
func (r *Relay) Address() string { return "" }

// ClusterAddress returns the host:port on which it listens for other relays, if it does.
func (r *Relay) ClusterAddress() string { return "" }

// Stats returns the relay's counts.
func (r *Relay) Stats() Stats { return Stats{} }

// Close hands over or saves the relay's rooms, sends its players elsewhere and stops it.
func (r *Relay) Close() error { return nil }
