package netem

import (
	"net"
	"sync"
	"time"
)

// Network carries packets between sockets in memory.
type Network struct {
	// Path returns the way from one address to another, or nil if there is none.
	Path func(from, to string) *Path

	sockets sync.Map
}

// Listen returns the socket of an address, which is an IP address and a port.
func (n *Network) Listen(address string) (net.PacketConn, error) {
	local, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	s := &socket{mailbox: mailbox{newLine()}, network: n, local: local, address: local.String()}
	n.sockets.Store(s.address, s)
	return s, nil
}

type socket struct {
	mailbox
	network *Network
	local   net.Addr
	address string
}

func (s *socket) WriteTo(packet []byte, to net.Addr) (int, error) {
	address := to.String()
	if receiver, found := s.network.sockets.Load(address); found {
		if path := s.network.Path(s.address, address); path != nil {
			receiver.(*socket).post(path, s.local, packet)
		}
	}
	return len(packet), nil
}

func (s *socket) Close() error {
	s.network.sockets.CompareAndDelete(s.address, s)
	s.close()
	return nil
}

func (s *socket) SetReadDeadline(t time.Time) error {
	s.setDeadline(t)
	return nil
}

func (s *socket) LocalAddr() net.Addr              { return s.local }
func (s *socket) SetDeadline(t time.Time) error    { return s.SetReadDeadline(t) }
func (s *socket) SetWriteDeadline(time.Time) error { return nil }
