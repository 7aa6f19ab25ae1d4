package machine

import (
	"context"
	"io"
)

// Datagrams is a connection of whole messages, which may be lost, repeated or reordered: one Read or Write is one message.
// Write never blocks, and drops what cannot go, as it does until the connection has opened. Close ends a Read that is under way.
type Datagrams = io.ReadWriteCloser

// Answerer accepts a relay's offer of datagrams, and returns without waiting for the connection to open. The context bounds only that.
//
// The offer and the answer are WebRTC's SDP, for one data channel that is negotiated with id 0, unordered and never retransmitted.
// The address is the host:port that reached the WebSocket, and is among the offer's candidates. The answer needs no candidates.
type Answerer func(ctx context.Context, offer, address string) (answer string, conn Datagrams, err error)

// Accept returns nil for an answer that is for a relay's own WebRTC.
func (m Machine) Accept(answer string) Datagrams {
	if m.Accepter == nil {
		return nil
	}
	return m.Accepter(answer)
}
