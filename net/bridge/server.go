package bridge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/sniff"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	socketPath = "/bridge"
	// mostBridges may be connected at once. One more replaces the longest silent,
	// which is how a headset that slept gets past its own half-open socket.
	mostBridges = 8
	// handover is the silence after which another bridge may take the controls.
	handover = 250 * time.Millisecond
	// patience bounds a handshake, and a write to a bridge that does not read.
	patience = 10 * time.Second
)

// Config says what a server does with what bridges send. All of it is optional.
// The functions are called one at a time, and must not block.
type Config struct {
	// Input is given the controls of one bridge at a time, already checked, and
	// empty ones when that bridge goes.
	Input func(*pb.Controls)
	// Audio is given a microphone's samples: 16-bit little-endian mono at 48 kHz.
	Audio func(pcm []byte)
	// Page is served beside the socket, from /.
	Page http.Handler
	// Logger defaults to one that discards.
	Logger *slog.Logger
}

// Server serves bridges. Its methods may be called from any goroutine.
type Server struct {
	config Config
	clock  *clock.Clock
	sheet  sheet
	work   sync.WaitGroup

	// calling orders the calls of Config's functions, and guards who makes them.
	calling sync.Mutex
	driver  *conn
	droveAt int64

	mu      sync.Mutex
	conns   []*conn
	servers []*http.Server
	closed  bool
}

// Status is what the connected bridges want.
type Status struct {
	Bridges int
	// Views and Voice are true if any bridge has subscribed to them.
	Views, Voice bool
}

// New returns a server that is not yet listening.
func New(config Config) *Server {
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	return &Server{config: config, clock: clock.New(time.Second, 0)}
}

// Listen serves plain HTTP on a loopback address, and returns the socket's URL.
// Port 0 is any free port. Bridges there need no pairing code.
func (s *Server) Listen(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", fmt.Errorf("the bridge's address %q is not host:port", address)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	if !loopback(host) {
		return "", fmt.Errorf("the bridge's address %s is not loopback; other machines must pair", address)
	}
	listener, err := listen(net.JoinHostPort(host, port))
	if err != nil {
		return "", err
	}
	if err := s.serve(listener, s.handler(nil)); err != nil {
		return "", err
	}
	return "ws://" + listener.Addr().String() + socketPath, nil
}

func listen(address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if cause := new(net.OpError); errors.As(err, &cause) {
		err = cause.Err
	}
	if err != nil {
		return nil, fmt.Errorf("the bridge cannot listen on %s (%w); choose another address, or port 0 for any free port", address, err)
	}
	return listener, nil
}

func (s *Server) serve(listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: patience, MaxHeaderBytes: 16 << 10, ConnContext: sniff.ConnContext,
		// Every browser fails one handshake before it shows its certificate warning.
		ErrorLog: slog.NewLogLogger(s.config.Logger.Handler(), slog.LevelDebug),
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errors.Join(errors.New("the bridge is closed"), listener.Close())
	}
	s.servers = append(s.servers, server)
	s.work.Go(func() { _ = server.Serve(listener) })
	return nil
}

// admit starts serving a connection, unless the server is closed.
func (s *Server) admit(c *conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	if len(s.conns) == mostBridges {
		quietest := slices.MinFunc(s.conns, func(a, b *conn) int { return int(a.heardAt.Load() - b.heardAt.Load()) })
		quietest.end(errReplaced)
		s.drop(quietest)
	}
	s.conns = append(slices.Clip(s.conns), c)
	s.work.Go(c.write)
	s.work.Go(func() {
		c.read()
		s.mu.Lock()
		s.drop(c)
		s.mu.Unlock()
		s.release(c)
	})
	return true
}

// drop makes a new list, so that one taken earlier can be read without the lock.
func (s *Server) drop(c *conn) {
	s.conns = slices.DeleteFunc(slices.Clone(s.conns), func(other *conn) bool { return other == c })
}

func (s *Server) connected() []*conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conns
}

// drive passes on a bridge's controls, unless another bridge is using them.
func (s *Server) drive(c *conn, controls *pb.Controls) {
	s.calling.Lock()
	defer s.calling.Unlock()
	now := s.clock.Now()
	if s.driver != nil && s.driver != c && clock.Duration(now-s.droveAt) < handover {
		return
	}
	// A bridge that only says that it is idle keeps nobody out.
	if controls.Head != nil || controls.Left != nil || controls.Right != nil {
		s.driver, s.droveAt = c, now
	}
	if s.config.Input != nil {
		s.config.Input(controls)
	}
}

func (s *Server) release(c *conn) {
	s.calling.Lock()
	defer s.calling.Unlock()
	if s.driver == c {
		s.driver = nil
		if s.config.Input != nil {
			s.config.Input(&pb.Controls{})
		}
	}
}

// Haptic sends a haptic that is due now to every bridge that has not synchronised its clock.
func (s *Server) Haptic(h *pb.Haptic) {
	for _, c := range s.connected() {
		if !c.synchronised.Load() {
			c.send(&pb.ToBridge{Haptic: h})
		}
	}
}

// EarlyHaptic sends a haptic, due after a wait, to the bridges that [Server.Haptic] leaves out.
func (s *Server) EarlyHaptic(h *pb.Haptic, wait time.Duration) {
	early := &pb.Haptic{Hand: h.GetHand(), Amplitude: h.GetAmplitude(), DurationMs: h.GetDurationMs(), DueUs: s.clock.Now() + wait.Microseconds()}
	for _, c := range s.connected() {
		if c.synchronised.Load() {
			c.send(&pb.ToBridge{Haptic: early})
		}
	}
}

// Status says what the bridges want now.
func (s *Server) Status() (status Status) {
	for _, c := range s.connected() {
		wants := c.wants.Load()
		status = Status{status.Bridges + 1, status.Views || wants.GetViews(), status.Voice || wants.GetVoice()}
	}
	return status
}

// Close stops listening, and ends every connection.
func (s *Server) Close() (err error) {
	s.mu.Lock()
	s.closed = true
	for _, server := range s.servers {
		err = errors.Join(err, server.Close())
	}
	for _, c := range s.conns {
		c.end(errClosing)
	}
	s.mu.Unlock()
	s.work.Wait()
	return err
}
