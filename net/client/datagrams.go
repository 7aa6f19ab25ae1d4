package client

import (
	"context"
	"net"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/datagram"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Transport is what carries a player's inputs, frames, poses and voice.
type Transport string

// The transports.
const (
	Datagram  Transport = "datagram"
	WebSocket Transport = "websocket"
)

// answerer returns nil for a machine that has no datagrams.
func answerer(m machine.Machine) machine.Answerer {
	if m.NoDatagrams {
		return nil
	} else if m.Answerer != nil {
		return m.Answerer
	}
	return ownAnswerer
}

// carry accepts an offer, and passes its datagrams to the session until ctx ends. If anything
// fails, play goes on over the WebSocket, and the relay makes another offer later.
func (c *connector) carry(ctx context.Context, l *link, offer string) {
	address := reachedAddress(l.address)
	answer, raw, err := answerer(c.options.Machine)(ctx, wire.WithCandidate(offer, address), address)
	if err != nil {
		return
	}
	conn := c.impairment.Datagrams(netem.LastHop(ctx).Datagrams(netem.AsConn(raw)))
	l.channel.Store(&conn)
	l.send(&pb.ClientMessage{Body: &pb.ClientMessage_Answer{Answer: answer}})
	l.channels.Go(func() {
		<-ctx.Done()
		l.channel.CompareAndSwap(&conn, nil)
		_ = conn.Close()
	})
	for buffer := make([]byte, 2*datagram.MaxBytes); ; {
		n, err := conn.Read(buffer)
		if err != nil {
			return
		}
		packet := new(pb.Packet)
		if err := proto.Unmarshal(buffer[:n], packet); err != nil {
			l.hangUp(protocolError("a datagram", err))
			return
		}
		c.receive(l, &pb.ServerMessage{Packet: packet}, n)
	}
}

// reachedAddress is the host:port of a relay's address. Browsers take no candidate that is named localhost.
func reachedAddress(address string) string {
	address = invite.HostPort(address)
	if host, port, _ := net.SplitHostPort(address); host == "localhost" {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return address
}

// Datagram implements session.Outlet.
func (d *driver) Datagram(data []byte) {
	if conn := d.link.channel.Load(); conn != nil {
		_, _ = (*conn).Write(data) // The session notices a channel that does not deliver.
	}
}
