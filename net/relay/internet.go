package relay

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/portmap"
)

// internet is the port that a home router forwards to the relay, if it has been asked to.
type internet struct {
	// asking is held while the router is asked. Reading needs no lock.
	asking  sync.Mutex
	mapping atomic.Pointer[portmap.Mapping]
}

// OpenToInternet asks this network's router to forward the relay's TCP and UDP port, by NAT-PMP or UPnP.
// Invites then name the public address first. The router is asked again every minute, until
// CloseToInternet or Close. An error says why it cannot work, in words for the host.
func (r *Relay) OpenToInternet(ctx context.Context) error {
	r.internet.asking.Lock()
	defer r.internet.asking.Unlock()
	listening, err := netip.ParseAddrPort(r.Address())
	switch {
	case r.ctx.Err() != nil:
		return errClosed
	case r.internet.mapping.Load() != nil:
		return nil
	case err != nil || listening.Addr().IsLoopback() || !r.invite.TLS:
		return errors.New("it was started for this computer alone, or with no network")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.ctx, cancel)()
	mapping, err := portmap.Open(ctx, listening.Port())
	r.internet.mapping.Store(mapping)
	return err
}

// CloseToInternet gives the router its port back.
func (r *Relay) CloseToInternet() {
	r.internet.asking.Lock()
	defer r.internet.asking.Unlock()
	if mapping := r.internet.mapping.Swap(nil); mapping != nil {
		mapping.Close()
	}
}

// Internet returns the public host:port that OpenToInternet got, or why the router has since stopped giving it. With neither, the relay is not open.
func (r *Relay) Internet() (address string, err error) {
	mapping := r.internet.mapping.Load()
	if mapping == nil {
		return "", nil
	}
	public, err := mapping.Address()
	if err != nil {
		return "", err
	}
	return public.String(), nil
}

// current is the host's invite, with the room's present key and the public address.
func (r *Relay) current() invite.Invite {
	in := r.invite
	in.Key, in.Addresses = r.node.Main().InviteKey, r.addresses()
	return in
}

func (r *Relay) addresses() []string {
	if public, _ := r.Internet(); public != "" && !slices.Contains(r.invite.Addresses, public) {
		return append([]string{public}, r.invite.Addresses...)
	}
	return r.invite.Addresses
}
