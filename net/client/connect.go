package client

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	pingEvery      = 250 * time.Millisecond
	pingsPerReport = 4
	// silence is how long a relay may say nothing before another connection is tried.
	silence = 2500 * time.Millisecond
	// giveUpAfter is how long the client tries to come back. Time asleep does not count.
	giveUpAfter = 10 * time.Minute
	// awaitHostFor replaces giveUpAfter in a room that runs in its host's app.
	awaitHostFor = 4 * time.Hour
	firstBackoff = 50 * time.Millisecond
	lastBackoff  = time.Second
)

// stayConnected makes one connection after another, until the client ends.
func (c *Client) stayConnected() {
	addresses := slices.Clone(c.invite.Addresses)
	r := receiver{Client: c}
	backoff, lostAt := firstBackoff, time.Now()
	for connection := uint32(1); ; connection++ {
		l, failure := c.dial(addresses)
		if l != nil {
			r.begin(l)
			failure = lostError(c.serve(l, connection, &r))
			addresses = nextAddresses(addresses, l.address, r.relays)
			if r.welcomed {
				if time.Since(r.welcomedAt) > lastBackoff {
					backoff = firstBackoff
				}
				lostAt = time.Now()
			}
		}
		c.mu.Lock()
		if c.link != nil && c.lab.timings != nil {
			c.lab.timings.Disconnects++
		}
		patience := giveUpAfter
		if c.status.PlayerHosted {
			patience, failure = awaitHostFor, c.explainHostsAbsence(failure)
		}
		c.link, c.status.Connected, c.status.Problem = nil, false, failure.Sentence
		c.mu.Unlock()
		if !failure.passing || r.welcomes == 0 || time.Since(lostAt) > patience {
			c.end(failure)
		}
		// At random, so that the players of a relay that died do not all come back at once.
		select {
		case <-time.After(backoff/2 + rand.N(backoff/2)):
			backoff = min(2*backoff, lastBackoff)
		case <-c.ctx.Done():
			return
		}
	}
}

// nextAddresses adds the relays that were heard of. The one that was lost stays
// first, being the player's choice, unless it is where the last connection failed too.
func nextAddresses(addresses []string, lost string, heard []string) []string {
	if len(heard) == 0 {
		at := slices.Index(addresses, lost)
		return append(slices.Delete(addresses, at, at+1), lost)
	}
	for _, address := range heard {
		if len(addresses) < 2*invite.MaxAddresses && invite.ValidAddress(address) && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// serve runs one connection, and returns why it ended.
func (c *Client) serve(l *link, connection uint32, r *receiver) error {
	var helpers sync.WaitGroup
	lost := make(chan struct{})
	defer helpers.Wait()
	defer l.drop()
	defer close(lost)
	defer context.AfterFunc(c.ctx, func() {
		select {
		case <-time.After(farewellTimeout):
			l.drop()
		case <-lost:
		}
	})()

	if !l.send(&pb.ClientMessage{Body: &pb.ClientMessage_Hello{Hello: c.hello(connection)}}) {
		return &Error{Reason: ReasonInvite, Sentence: "the name or the invite is not valid UTF-8 text"}
	}
	helpers.Go(func() { l.write(c.ctx.Done(), lost) })
	helpers.Go(func() { c.keepAlive(l, lost) })
	for patience := joinTimeout; ; {
		_ = l.socket.SetReadDeadline(time.Now().Add(patience))
		_, data, err := l.socket.ReadMessage()
		if err != nil {
			return err
		}
		arrived := c.clock.local.Now()
		message := new(pb.ServerMessage)
		if err := proto.Unmarshal(data, message); err != nil {
			return protocolError("a message", err)
		}
		if err := r.take(message, arrived); err != nil {
			return err
		}
		if r.welcomed {
			patience = silence
		}
	}
}

func (c *Client) hello(connection uint32) *pb.Hello {
	o := c.options
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.mustFollow != "" {
		o.Simulation = pb.Simulation_SIMULATION_FOLLOW
	} else if model.Named(c.status.Model).Owned && o.Simulation == pb.Simulation_SIMULATION_NONE {
		o.Simulation = pb.Simulation_SIMULATION_UNSPECIFIED
	}
	return &pb.Hello{
		Protocol: wire.Protocol, RulesVersion: scene.RulesVersion,
		Room: c.invite.Room, Key: cmp.Or(c.newKey, c.invite.Key), HostKey: c.invite.HostKey,
		Identity: c.invite.Identity(o.Installation), CanWait: true,
		Name: o.Name, Colour: uint32(o.Colour.R)<<16 | uint32(o.Colour.G)<<8 | uint32(o.Colour.B),
		Secret: c.secret, Connection: connection, Simulation: o.Simulation, Observer: o.Observer,
	}
}

// keepAlive pings, reports and resends, once the relay has welcomed the client.
func (c *Client) keepAlive(l *link, lost <-chan struct{}) {
	ticker := time.NewTicker(pingEvery)
	defer ticker.Stop()
	for beat := 1; ; beat++ {
		select {
		case <-ticker.C:
		case <-lost:
			return
		}
		c.mu.Lock()
		if c.link == l {
			c.ping(l)
			c.sendInputs(c.Now())
			if beat%pingsPerReport == 0 && c.report.frames > 0 {
				l.send(&pb.ClientMessage{Body: &pb.ClientMessage_Report{Report: c.report.take()}})
			}
		}
		var timings *pb.Timings
		if beat%pingsPerReport == 0 && c.lab.timings != nil {
			c.reportTimings()
			timings = proto.CloneOf(c.lab.timings)
		}
		c.mu.Unlock()
		if timings != nil {
			c.tellTimings(c.Me(), timings)
		}
	}
}

func (c *Client) ping(l *link) {
	l.send(&pb.ClientMessage{Body: &pb.ClientMessage_Ping{Ping: &pb.Ping{ClientUs: c.clock.local.Now()}}})
}
