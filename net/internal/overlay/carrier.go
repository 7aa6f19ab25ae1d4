package overlay

import (
	"errors"
	"net"
)

// datagramBytes is more than any packet holds.
const datagramBytes = 1500

// carrier moves datagrams between this relay and the addresses of others.
type carrier interface {
	// write does not block, and drops what cannot go.
	write(address string, packet []byte)
	// serve runs until close. It may call receive from several goroutines, and reuses the packet afterwards.
	serve(receive func(address string, packet []byte))
	close()
}

// plain is the carrier of a cluster with no secret, which is on loopback or emulated.
type plain struct {
	socket net.PacketConn
	// names has the peers as they were given, by their IP addresses, and peers is its reverse.
	names map[string]string
	peers map[string]net.Addr
}

func newPlain(socket net.PacketConn, peers []string) *plain {
	p := &plain{socket, map[string]string{}, map[string]net.Addr{}}
	for _, name := range peers {
		if address, err := net.ResolveUDPAddr("udp", name); err == nil {
			p.names[address.String()], p.peers[name] = name, address
		}
	}
	return p
}

func (p *plain) write(address string, packet []byte) {
	to, known := p.peers[address]
	if !known {
		var err error
		if to, err = net.ResolveUDPAddr("udp", address); err != nil {
			return
		}
	}
	_, _ = p.socket.WriteTo(packet, to)
}

func (p *plain) serve(receive func(string, []byte)) {
	for buffer := make([]byte, datagramBytes); ; {
		n, from, err := p.socket.ReadFrom(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			// Windows reports here that an earlier packet found no listener.
			continue
		}
		address := from.String()
		if name, isPeer := p.names[address]; isPeer {
			address = name
		}
		receive(address, buffer[:n])
	}
}

func (p *plain) close() { _ = p.socket.Close() }
