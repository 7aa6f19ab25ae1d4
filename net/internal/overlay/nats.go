package overlay

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tandem-vr/tandem/net/internal/tally"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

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

func streamSubject(room string) string { return prefix + "stream." + room }

func (o *Overlay) sendByNATS(to string, message *rpb.Envelope, data []byte) {
	switch {
	case message.GetStream() != nil:
		o.publish(streamSubject(message.GetRoom()), data)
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

func (o *Overlay) serveNATS(receive func(*rpb.Envelope)) {
	for parcels := (assembler{}); ; {
		select {
		case arrived := <-o.inbox:
			if message, err := parcels.decode(arrived.Data); err != nil {
				o.config.Counts.Drop(tally.Overlay, 1)
			} else if message != nil && !slices.Contains(message.GetServed(), o.config.Site) {
				receive(message)
			}
		case <-o.ctx.Done():
			return
		}
	}
}
