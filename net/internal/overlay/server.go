package overlay

import (
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	// account holds the relays' subjects and streams. systemUser logs in to NATS's own account instead.
	account    = server.DEFAULT_GLOBAL_ACCOUNT
	systemUser = "system"

	startWithin = 10 * time.Second
	// A route is given up when so many pings in a row go unanswered. Until then the store cannot take a way round.
	routePing, routePingsOut = time.Second, 2
)

// embedded is the NATS server inside a relay. It can be restarted, and its clients then reconnect.
type embedded struct {
	config   Config
	folder   string
	host     string
	port     int
	routes   []*url.URL
	password string
	running  atomic.Pointer[server.Server]

	// mu is held while the server is started or its options change. It has the detours as routes too.
	mu      sync.Mutex
	options *server.Options
	detours []*url.URL
}

func startEmbedded(config Config) (*embedded, error) {
	// NATS would report a port that is in use only in its log.
	probe, err := net.Listen("tcp", config.Cluster)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for other relays on %s: %w", config.Cluster, err)
	}
	_ = probe.Close()
	e := &embedded{config: config, folder: filepath.Join(config.Data, "nats"), port: server.RANDOM_PORT, password: rand.Text()}
	host, port, _ := net.SplitHostPort(config.Cluster)
	e.host = host
	addresses := slices.Clone(config.Peers)
	if number, _ := strconv.Atoi(port); number != 0 {
		// JetStream takes the number of routes for the size of a new cluster, so this relay needs one too. NATS never dials it.
		e.port = number
		addresses = append(addresses, e.ownAddress())
	}
	for _, address := range addresses {
		e.routes = append(e.routes, routeURL(address))
	}
	if config.Data == "" {
		if e.folder, err = os.MkdirTemp("", "tandem-relay-"); err != nil {
			return nil, err
		}
	}
	if err := e.start(e.routes); err != nil {
		e.close()
		return nil, fmt.Errorf("cannot start the cluster's store: %w", err)
	}
	// A restart keeps the port that the other relays know.
	e.port = e.server().ClusterAddr().Port
	return e, nil
}

func routeURL(address string) *url.URL { return &url.URL{Scheme: "nats-route", Host: address} }

// ownAddress is where this machine finds the server's port for routes.
func (e *embedded) ownAddress() string {
	host := e.host
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, strconv.Itoa(e.port))
}

// setDetours replaces the routes that the server has beside those that it was started with.
func (e *embedded) setDetours(detours []*url.URL) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if slices.EqualFunc(detours, e.detours, func(a, b *url.URL) bool { return a.Host == b.Host }) {
		return nil
	}
	options := e.options.Clone()
	options.Routes, e.detours = append(options.Routes, detours...), detours
	return e.server().ReloadOptions(options)
}

func (e *embedded) server() *server.Server { return e.running.Load() }

// start stops the server, if one is running, and runs another.
func (e *embedded) start(routes []*url.URL) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stop()
	options := &server.Options{
		ServerName: token(e.config.Site), NoSigs: true, JetStream: true, StoreDir: e.folder, DisableJetStreamBanner: true,
		// By default JetStream syncs every 2 minutes, and a power cut would lose what it had acknowledged since.
		SyncAlways: e.config.Data != "",
		// By default it keeps to the space that was free at its start, however much is freed later.
		JetStreamMaxStore: server.JetStreamMaxStoreDefault,
		// NATS starts no routes without a port for clients, though ours are in process.
		Host: "127.0.0.1", Port: server.RANDOM_PORT, CustomClientAuthentication: e,
		// A relay that has frozen must not slow those who send to it.
		NoFastProducerStall: true,
		Routes:              routes,
		Cluster: server.ClusterOpts{
			Name: "tandem", Host: e.host, Port: e.port, Advertise: e.config.RouteAdvertise,
			// One route to each relay keeps its messages in order.
			PoolSize: -1, Compression: server.CompressionOpts{Mode: server.CompressionOff},
			PingInterval: routePing, MaxPingsOut: routePingsOut,
		},
	}
	if e.config.TLS != nil {
		options.Cluster.TLSConfig, options.Cluster.TLSTimeout = e.config.TLS.Clone(), 5
		options.Cluster.TLSConfig.ClientAuth = tls.RequireAndVerifyClientCert
	}
	e.options, e.detours = options.Clone(), nil
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	log := &serverLog{logger: e.config.Logger}
	s.SetLogger(log, false, false)
	e.running.Store(s)
	s.Start()
	for deadline := time.Now().Add(startWithin); !s.ReadyForConnections(50 * time.Millisecond); {
		if fatal := log.fatal.Load(); fatal != nil {
			e.stop()
			return errors.New(*fatal)
		} else if time.Now().After(deadline) {
			e.stop()
			return fmt.Errorf("the embedded NATS server did not start within %v", startWithin)
		}
	}
	return nil
}

func (e *embedded) stop() {
	if s := e.server(); s != nil {
		s.Shutdown()
		s.WaitForShutdown()
	}
}

func (e *embedded) close() {
	if e.stop(); e.config.Data == "" {
		_ = os.RemoveAll(e.folder)
	}
}

// InProcessConn implements nats.InProcessConnProvider.
func (e *embedded) InProcessConn() (net.Conn, error) { return e.server().InProcessConn() }

// Check implements server.Authentication. Only this process knows the password.
func (e *embedded) Check(client server.ClientAuthentication) bool {
	login := client.GetOpts()
	if subtle.ConstantTimeCompare([]byte(login.Password), []byte(e.password)) != 1 {
		return false
	}
	if login.Username == systemUser {
		client.RegisterUser(&server.User{Username: systemUser, Account: e.server().SystemAccount()})
	}
	return true
}

// serverLog passes on what NATS says. Its warnings are routine while a relay is down.
type serverLog struct {
	logger *slog.Logger
	fatal  atomic.Pointer[string]
}

func (l *serverLog) Tracef(string, ...any) {}
func (l *serverLog) Debugf(string, ...any) {}

func (l *serverLog) Noticef(format string, v ...any) {
	l.logger.Debug("nats", "says", fmt.Sprintf(format, v...))
}

func (l *serverLog) Warnf(format string, v ...any) { l.Noticef(format, v...) }

func (l *serverLog) Errorf(format string, v ...any) {
	l.logger.Warn("nats", "says", fmt.Sprintf(format, v...))
}

func (l *serverLog) Fatalf(format string, v ...any) {
	text := fmt.Sprintf(format, v...)
	l.fatal.CompareAndSwap(nil, &text)
	l.logger.Error("nats", "says", text)
}
