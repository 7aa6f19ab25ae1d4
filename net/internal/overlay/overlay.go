package overlay

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	"github.com/tandem-vr/tandem/scene"
)

// inboxLength bounds the messages that wait to be handled. NATS drops the rest.
const inboxLength = 16 << 10

// prefix keeps apart relays that could not take over from each other.
var prefix = fmt.Sprintf("tandem.p%d.r%d.", wire.Protocol, scene.RulesVersion)

// Config describes one relay's end of the overlay.
type Config struct {
	Site string
	// Cluster and Peers, which are the other relays, are for an embedded server. URL is for an existing cluster.
	Cluster string
	Peers   []string
	URL     string
	// TLS, unless nil, is for both ends of the embedded server's routes.
	TLS *tls.Config
	// Data is the relay's folder. If it is empty, the store is kept in memory.
	Data           string
	RouteAdvertise string

	Counts *tally.Counts
	Logger *slog.Logger
}

// Overlay carries envelopes between relays, in order or not at all.
type Overlay struct {
	config    Config
	server    *server.Server
	conn      *nats.Conn
	temporary string
	inbox     chan *nats.Msg
	bulk      bulk

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open joins the overlay without waiting for any peer.
func Open(config Config) (*Overlay, error) {
	o := &Overlay{config: config, inbox: make(chan *nats.Msg, inboxLength), bulk: bulk{wake: make(chan struct{}, 1)}}
	o.ctx, o.stop = context.WithCancel(context.Background())
	if err := o.connect(); err != nil {
		o.Close()
		return nil, err
	}
	o.running.Go(o.sendBulk)
	return o, nil
}

func (o *Overlay) connect() (err error) {
	options := []nats.Option{
		nats.Name("tandem " + o.config.Site), nats.NoEcho(), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond),
		nats.PingInterval(2 * time.Second), nats.FlusherTimeout(2 * time.Second),
		// What could not be sent in time is of no use later.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			o.config.Counts.Drop(tally.Overlay, 1)
			o.config.Logger.Warn("overlay", "error", err)
		}),
	}
	if o.config.URL == "" {
		dir := filepath.Join(o.config.Data, "nats")
		if o.config.Data == "" {
			if o.temporary, err = os.MkdirTemp("", "tandem-relay-"); err != nil {
				return err
			}
			dir = o.temporary
		}
		password := rand.Text()
		if o.server, err = startServer(o.config, dir, password); err != nil {
			return fmt.Errorf("cannot listen for other relays on %s: %w", o.config.Cluster, err)
		}
		options = append(options, nats.InProcessServer(o.server), nats.Token(password), nats.PingInterval(time.Minute))
	}
	if o.conn, err = nats.Connect(o.config.URL, options...); err != nil {
		return fmt.Errorf("cannot reach the NATS cluster: %w", err)
	}
	for _, subject := range []string{subject(""), subject(o.config.Site)} {
		if _, err := o.conn.ChanSubscribe(subject, o.inbox); err != nil {
			return err
		}
	}
	return nil
}

// Address returns where the embedded server listens for routes, or "".
func (o *Overlay) Address() string {
	if o.server == nil || o.server.ClusterAddr() == nil {
		return ""
	}
	return o.server.ClusterAddr().String()
}

// token makes a site's name fit for a subject, or for the name of a server.
func token(site string) string {
	if strings.Trim(site, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-") == "" {
		return site
	}
	return "_" + hex.EncodeToString([]byte(site))
}

func subject(to string) string {
	if to == "" {
		return prefix + "all"
	}
	return prefix + "site." + token(to)
}

// Send sends to one site, or to all the others if to is "". It does not block.
// The stream lane goes only to those who Listen, and a checkpoint may be overtaken.
func (o *Overlay) Send(to string, message *rpb.Envelope) {
	switch data := wire.Encode(message); {
	case message.GetStream() != nil:
		o.publish(prefix+"stream."+message.GetRoom(), data)
	case len(data) > pieceSize && message.GetCheckpoint() != nil:
		if !o.bulk.add(parcel{subject: subject(to), room: message.GetRoom(), data: data}) {
			o.config.Counts.Drop(tally.Overlay, 1)
		}
	default:
		o.publish(subject(to), data)
	}
}

func (o *Overlay) publish(subject string, data []byte) {
	if o.conn.Publish(subject, data) != nil {
		o.config.Counts.Drop(tally.Overlay, 1)
	}
}

// Listen asks for a room's stream lane, until stop is called.
func (o *Overlay) Listen(room string) (stop func()) {
	subscription, err := o.conn.ChanSubscribe(prefix+"stream."+room, o.inbox)
	if err != nil {
		return func() {}
	}
	return func() { _ = subscription.Unsubscribe() }
}

// Serve hands each envelope that arrives to receive, on one goroutine, until Close.
func (o *Overlay) Serve(receive func(*rpb.Envelope)) {
	o.running.Go(func() {
		parcels := assembler{}
		for {
			select {
			case arrived := <-o.inbox:
				if message, err := parcels.decode(arrived.Data); err != nil {
					o.config.Counts.Drop(tally.Overlay, 1)
				} else if message != nil {
					receive(message)
				}
			case <-o.ctx.Done():
				return
			}
		}
	})
}

func decode(data []byte) (*rpb.Envelope, error) {
	message := new(rpb.Envelope)
	return message, proto.Unmarshal(data, message)
}

// Close leaves the overlay.
func (o *Overlay) Close() {
	o.stop()
	o.running.Wait()
	if o.conn != nil {
		o.conn.Close()
	}
	if o.server != nil {
		o.server.Shutdown()
		o.server.WaitForShutdown()
	}
	if o.temporary != "" {
		_ = os.RemoveAll(o.temporary)
	}
}
