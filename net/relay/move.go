package relay

import (
	"github.com/tandem-vr/tandem/net/internal/invite"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Arrangement returns where things are in the room "main" now. With client.RoomOptions it starts a room on another relay.
func (r *Relay) Arrangement() (*pb.Arrangement, error) { return r.node.Arrangement() }

// Forward tells all who are in "main", and all who are let in later, that it has moved to the room of this
// host's invite. They find it in client.Status.MovedTo. Only a host is given the host's rights there.
func (r *Relay) Forward(hostInvite string) error {
	host, err := invite.Parse(hostInvite)
	if err != nil {
		return err
	}
	guest := host
	guest.HostKey = ""
	r.node.Forward(guest.String(), host.String())
	return nil
}
