package memnet

import (
	"bytes"
	"context"
	"crypto/rand"
	"net"
	"sync"

	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/machine"
)

// pipeLength is how many datagrams may wait for a reader.
const pipeLength = 1024

// Answer is a machine.Answerer for a relay whose Accepter is this network's. Its datagrams never leave the process.
func (n *Network) Answer(context.Context, string, string) (string, machine.Datagrams, error) {
	up, down, closed, answer := make(chan []byte, pipeLength), make(chan []byte, pipeLength), make(chan struct{}), rand.Text()
	end := sync.OnceFunc(func() {
		n.answers.Delete(answer)
		close(closed)
	})
	n.answers.Store(answer, &pipe{up, down, closed, end})
	return answer, &pipe{down, up, closed, end}, nil
}

// Accept is a machine's Accepter.
func (n *Network) Accept(answer string) machine.Datagrams {
	far, _ := n.answers.LoadAndDelete(answer)
	conn, _ := far.(machine.Datagrams)
	return conn
}

// Answer is [Network.Answer] over this path.
func (p *Path) Answer(ctx context.Context, offer, address string) (string, machine.Datagrams, error) {
	answer, conn, err := p.network.Answer(ctx, offer, address)
	return answer, netem.NewHop(0, p.profile).Datagrams(netem.AsConn(conn)), err
}

// pipe is one end of a connection of whole messages.
type pipe struct {
	in, out chan []byte
	closed  chan struct{}
	end     func()
}

func (p *pipe) Read(b []byte) (int, error) {
	select {
	case message := <-p.in:
		return copy(b, message), nil
	case <-p.closed:
		return 0, net.ErrClosed
	}
}

func (p *pipe) Write(b []byte) (int, error) {
	select {
	case p.out <- bytes.Clone(b):
	default:
	}
	return len(b), nil
}

func (p *pipe) Close() error {
	p.end()
	return nil
}
