// Package overlay joins relays with NATS: core NATS for messages, JetStream for the store.
package overlay

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/hex"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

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
	// Credentials and CA name the files, if any, with which to log in at URL and to trust it.
	Credentials, CA string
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
	config Config
	// embedded is nil on an existing NATS cluster.
	embedded *embedded
	conn     *nats.Conn
	inbox    chan *nats.Msg
	bulk     bulk
	health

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
	lost := func(_ *nats.Conn, err error) { o.lost.Store(new(cmp.Or(err, nats.ErrDisconnected))) }
	options := []nats.Option{
		nats.Name("tandem " + o.config.Site), nats.NoEcho(), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond),
		nats.PingInterval(2 * time.Second), nats.FlusherTimeout(2 * time.Second),
		// What could not be sent in time is of no use later.
		nats.ReconnectBufSize(-1),
		// By default the client gives up for good when its password has been refused twice.
		nats.IgnoreAuthErrorAbort(),
		nats.DisconnectErrHandler(lost), nats.ReconnectErrHandler(lost), nats.ReconnectHandler(func(*nats.Conn) { o.lost.Store(nil) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { o.noteError(err) }),
	}
	if o.config.Credentials != "" {
		options = append(options, nats.UserCredentials(o.config.Credentials))
	}
	if o.config.CA != "" {
		options = append(options, nats.RootCAs(o.config.CA))
	}
	if o.config.URL == "" {
		if o.embedded, err = startEmbedded(o.config); err != nil {
			return err
		}
		options = append(options, nats.InProcessServer(o.embedded), nats.UserInfo("relay", o.embedded.password), nats.PingInterval(time.Minute))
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
	if o.embedded == nil {
		return ""
	}
	return net.JoinHostPort(cmp.Or(o.embedded.host, "::"), strconv.Itoa(o.embedded.port))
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
	if o.embedded != nil {
		o.embedded.close()
	}
}
