package overlay

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// startServer runs an embedded NATS server, whose one client shows password.
func startServer(config Config, dir, password string) (*server.Server, error) {
	host, portText, err := net.SplitHostPort(config.Cluster)
	if err != nil {
		return nil, err
	}
	port, err := strconv.Atoi(portText)
	if err != nil {
		return nil, err
	}
	// NATS would report a port that is in use only in its log.
	probe, err := net.Listen("tcp", config.Cluster)
	if err != nil {
		return nil, err
	}
	_ = probe.Close()
	options := &server.Options{
		ServerName: token(config.Site), NoSigs: true, JetStream: true, StoreDir: dir, DisableJetStreamBanner: true,
		// NATS starts no routes without a port for clients, though ours is in process.
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: password,
		// A relay that has frozen must not slow those who send to it.
		NoFastProducerStall: true,
		Cluster: server.ClusterOpts{
			Name: "tandem", Host: host, Port: port, Advertise: config.RouteAdvertise,
			// One route to each relay keeps its messages in order, and on its delay line if it has one.
			PoolSize: -1, Compression: server.CompressionOpts{Mode: server.CompressionOff},
			PingInterval: 3 * time.Second, MaxPingsOut: 2,
		},
	}
	if config.TLS != nil {
		options.Cluster.TLSConfig, options.Cluster.TLSTimeout = config.TLS.Clone(), 5
		options.Cluster.TLSConfig.ClientAuth = tls.RequireAndVerifyClientCert
	}
	for _, peer := range config.Peers {
		options.Routes = append(options.Routes, &url.URL{Scheme: "nats-route", Host: peer})
	}
	if port == 0 {
		options.Cluster.Port = server.RANDOM_PORT
	} else {
		// JetStream takes the number of routes for the size of a new cluster. NATS knows its own.
		own := host
		if ip := net.ParseIP(host); host == "" || ip.IsUnspecified() {
			own = "127.0.0.1"
		}
		options.Routes = append(options.Routes, &url.URL{Scheme: "nats-route", Host: net.JoinHostPort(own, portText)})
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	log := &serverLog{logger: config.Logger}
	s.SetLogger(log, false, false)
	s.Start()
	for deadline := time.Now().Add(10 * time.Second); !s.ReadyForConnections(50 * time.Millisecond); {
		if fatal := log.fatal.Load(); fatal != nil || time.Now().After(deadline) {
			s.Shutdown()
			if fatal == nil {
				return nil, errors.New("the embedded NATS server did not start within 10 seconds")
			}
			return nil, errors.New(*fatal)
		}
	}
	return s, nil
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
