// Package rtc makes the WebRTC data channel that carries datagrams between a relay and a client.
//
// A relay is an ICE-lite agent on one UDP port: it only answers, and only those who know the password in an
// offer. A client sends to the address by which it reached the WebSocket. So neither uses STUN servers or mDNS.
package rtc

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"

	"github.com/tandem-vr/tandem/net/internal/wire"
)

const (
	// sctpWindow keeps SCTP's congestion control from holding datagrams back, since the relay's
	// budget does that job. What waits beyond it would be stale, and is dropped.
	sctpWindow = 64 << 10
	// socketBuffer rides out a stall of a crowded relay.
	socketBuffer = 4 << 20
)

var quiet = &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled}

// Port is one UDP socket, shared by any number of channels.
type Port struct {
	mux      sharedSocket
	channels sync.WaitGroup
}

// Listen opens a port at a host:port.
func Listen(ctx context.Context, address string) (*Port, error) {
	conn, err := new(net.ListenConfig).ListenPacket(ctx, "udp", address)
	if err != nil {
		return nil, err
	}
	udp, _ := conn.(*net.UDPConn)
	_ = udp.SetReadBuffer(socketBuffer)
	return newPort(patientSocket{udp}), nil
}

func newPort(conn net.PacketConn) *Port {
	return &Port{mux: sharedSocket{ice.NewUDPMuxDefault(ice.UDPMuxParams{UDPConn: conn, Logger: quiet.NewLogger("")})}}
}

// Close waits for the port's channels, whose contexts must have ended.
func (p *Port) Close() error {
	p.channels.Wait()
	return p.mux.Close()
}

// Offer begins a channel that lasts until ctx ends. The offer has no candidates.
func (p *Port) Offer(ctx context.Context) (offer string, accept func(answer string) (io.ReadWriteCloser, error), err error) {
	c, err := p.newChannel(func(s *webrtc.SettingEngine) { s.SetLite(true) })
	if err != nil {
		return "", nil, err
	}
	p.channels.Go(func() {
		<-ctx.Done()
		_ = c.Close()
	})
	description, err := c.peer.CreateOffer(nil)
	if err == nil {
		err = c.peer.SetLocalDescription(description)
	}
	return description.SDP, func(answer string) (io.ReadWriteCloser, error) {
		return c, c.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: wire.WithoutCandidates(answer)})
	}, err
}

// Answer is a machine.Answerer. Whatever candidates the offer names, it sends only to the host in address.
func Answer(ctx context.Context, offer, address string) (string, io.ReadWriteCloser, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", nil, err
	}
	resolved, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return "", nil, err
	}
	allowed, local := map[netip.Addr]bool{}, ":0"
	for _, ip := range resolved {
		allowed[ip.Unmap()], offer = true, wire.WithCandidate(offer, net.JoinHostPort(ip.Unmap().String(), port))
	}
	if first := resolved[0].Unmap(); first.IsLoopback() && len(resolved) == 1 {
		// A socket that other machines could reach makes some firewalls ask the user.
		local = netip.AddrPortFrom(first, 0).String()
	}
	own, err := Listen(ctx, local)
	if err != nil {
		return "", nil, err
	}
	c, err := own.newChannel(func(s *webrtc.SettingEngine) {
		s.SetRemoteIPFilter(func(ip net.IP) bool {
			parsed, _ := netip.AddrFromSlice(ip)
			return allowed[parsed.Unmap()]
		})
	})
	if err != nil {
		return "", nil, errors.Join(err, own.Close())
	}
	c.own = own
	answer, err := c.answer(offer)
	if err != nil {
		return "", nil, errors.Join(err, c.Close())
	}
	return answer, c, nil
}

// channel is a machine.Datagrams.
type channel struct {
	peer *webrtc.PeerConnection
	data *webrtc.DataChannel
	// own is the port of a client, which ends with its channel.
	own *Port
	// settled is closed once stream is set, or never will be.
	settled chan struct{}
	settle  sync.Once
	stream  io.ReadWriter
}

func (p *Port) newChannel(configure func(*webrtc.SettingEngine)) (*channel, error) {
	s := webrtc.SettingEngine{LoggerFactory: quiet}
	s.SetICEUDPMux(p.mux)
	s.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.SetDTLSRetransmissionInterval(200 * time.Millisecond)
	s.SetSCTPMinCwnd(sctpWindow)
	s.SetSCTPMaxReceiveBufferSize(4 * sctpWindow)
	s.SetSCTPRTOMax(time.Second)
	s.EnableSCTPZeroChecksum(true)
	s.DetachDataChannels()
	configure(&s)
	api := webrtc.NewAPI(webrtc.WithSettingEngine(s), webrtc.WithMediaEngine(new(webrtc.MediaEngine)), webrtc.WithInterceptorRegistry(new(interceptor.Registry)))
	peer, err := api.NewPeerConnection(webrtc.Configuration{})
	if err != nil {
		return nil, err
	}
	c := &channel{peer: peer, settled: make(chan struct{})}
	c.data, err = peer.CreateDataChannel("tandem", &webrtc.DataChannelInit{Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(0))})
	if err != nil {
		return nil, errors.Join(err, peer.Close())
	}
	c.data.OnOpen(func() {
		if stream, err := c.data.Detach(); err == nil {
			c.settleWith(stream)
		}
	})
	return c, nil
}

func (c *channel) settleWith(stream io.ReadWriter) {
	c.settle.Do(func() {
		c.stream = stream
		close(c.settled)
	})
}

func (c *channel) answer(offer string) (string, error) {
	if err := c.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return "", err
	}
	description, err := c.peer.CreateAnswer(nil)
	if err != nil {
		return "", err
	}
	return description.SDP, c.peer.SetLocalDescription(description)
}

func (c *channel) Read(p []byte) (int, error) {
	if <-c.settled; c.stream == nil {
		return 0, net.ErrClosed
	}
	return c.stream.Read(p)
}

func (c *channel) Write(p []byte) (int, error) {
	select {
	case <-c.settled:
		if c.stream != nil && c.data.BufferedAmount() < sctpWindow {
			return c.stream.Write(p)
		}
	default:
	}
	return len(p), nil
}

func (c *channel) Close() error {
	c.settleWith(nil)
	err := c.peer.GracefulClose()
	if c.own != nil {
		err = cmp.Or(err, c.own.Close())
	}
	return err
}

// sharedSocket gives a channel one local candidate for each family, where pion would make one for each of
// the machine's addresses. They are never told to anyone, so their addresses do not matter.
type sharedSocket struct{ *ice.UDPMuxDefault }

func (s sharedSocket) GetListenAddresses() []net.Addr {
	local, _ := s.LocalAddr().(*net.UDPAddr)
	if !local.IP.IsUnspecified() {
		return []net.Addr{local}
	}
	return []net.Addr{&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: local.Port}, &net.UDPAddr{IP: net.IPv6loopback, Port: local.Port}}
}

// patientSocket reads on after an error, such as Windows gives for an oversized packet. pion would close the port for everybody.
type patientSocket struct{ *net.UDPConn }

func (s patientSocket) ReadFromAddrPort(p []byte) (int, netip.AddrPort, error) {
	for {
		if n, from, err := s.ReadFromUDPAddrPort(p); err == nil || errors.Is(err, net.ErrClosed) {
			return n, from, err
		}
	}
}

func (s patientSocket) WriteToAddrPort(p []byte, to netip.AddrPort) (int, error) {
	return s.WriteToUDPAddrPort(p, to)
}
