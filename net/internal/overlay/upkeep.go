package overlay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tandem-vr/tandem/net/internal/disk"
)

const (
	// metaGroup is the Raft group in which JetStream's servers agree on who holds which stream.
	metaGroup = "_meta_"
	// restartEvery spaces restarts, since each interrupts all that goes by NATS.
	restartEvery = 20 * time.Second
	// stepDownEvery keeps leadership from going round and round when every relay is busy.
	stepDownEvery = 15 * time.Second
)

// upkeep does for an embedded JetStream what NATS leaves to its operator.
type upkeep struct {
	*embedded
	js                     jetstream.JetStream
	restarted, steppedDown time.Time
	founded                bool
}

// repair does the chores that are due. It returns why JetStream is not running here, or nil.
// streams is empty while the store does not answer.
func (u *upkeep) repair(ctx context.Context, s Standing, gathered bool, streams []*jetstream.StreamInfo) error {
	if err := u.revive(); err != nil {
		return err
	}
	if gathered && !s.complete() && !u.founded && u.allEmpty(ctx, s) {
		return u.found(s)
	}
	ctx, cancel := context.WithTimeout(ctx, requestWithin)
	defer cancel()
	if s.complete() && u.server().JetStreamIsLeader() {
		u.removeReplaced(ctx, s)
	}
	for _, info := range streams {
		config, want := info.Config, replicas(s.Alive())
		if info.Cluster.Leader == token(u.config.Site) && (config.Replicas < want || config.Replicas > want && s.complete()) {
			config.Replicas = want
			_, _ = u.js.UpdateStream(ctx, config)
		}
	}
	// The bucket's leader is kept off a busy arbiter, so that one crash does not take both.
	if s.Busy && s.Alive() >= 3 && time.Since(u.steppedDown) > stepDownEvery && u.server().JetStreamIsStreamLeader(account, valueStream) {
		u.steppedDown = time.Now()
		_ = u.server().JetStreamStepdownStream(account, valueStream)
	}
	return nil
}

// revive restarts the server once its disk takes writes again. After one failed write, JetStream stays stopped.
func (u *upkeep) revive() error {
	status := u.server().Healthz(nil).Error
	if u.server().Running() && u.server().JetStreamEnabled() && !strings.Contains(status, "write error") {
		return nil
	}
	if err := disk.Probe(u.config.Data); err != nil {
		return err
	}
	if time.Since(u.restarted) < restartEvery {
		return fmt.Errorf("this relay's part of the store has stopped: %s", status)
	}
	u.restarted = time.Now()
	u.config.Logger.Warn("restarting this relay's part of the store", "why", status)
	return u.start(u.routes)
}

// found lets a majority begin a new cluster. JetStream's servers elect their first leader only
// with the votes of all, and count all by the routes that they had when their folders were made.
func (u *upkeep) found(s Standing) error {
	u.founded = true
	u.config.Logger.Info("starting a new store without the relays that are missing", "answering", s.Alive(), "of", s.Size)
	u.stop()
	return errors.Join(os.RemoveAll(u.folder), u.start(u.routes[:min(s.Majority(), len(u.routes))]), u.start(u.routes))
}

// allEmpty says whether every relay that answers, and any other server in reach, has never been part of a store.
func (u *upkeep) allEmpty(ctx context.Context, s Standing) bool {
	empty := func(status *server.RaftzStatus) bool {
		if status == nil {
			return false
		}
		group, found := (*status)[server.DEFAULT_SYSTEM_ACCOUNT][metaGroup]
		return found && group.PIndex == 0
	}
	ownEmpty := func() bool {
		info, err := u.server().Jsz(nil)
		return err == nil && info.Streams == 0 && empty(u.server().Raftz(new(server.RaftzOptions)))
	}
	if !ownEmpty() {
		return false
	}
	system, err := u.loginAsSystem()
	if err != nil {
		return false
	}
	defer system.Close()
	replies, err := system.SubscribeSync(nats.NewInbox())
	if err != nil || system.PublishRequest("$SYS.REQ.SERVER.PING.RAFTZ", replies.Subject, nil) != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, requestWithin/2)
	defer cancel()
	for count := 0; ; count++ {
		message, err := replies.NextMsgWithContext(ctx)
		if err != nil {
			return count >= s.Alive() && ownEmpty()
		}
		var reply struct{ Data *server.RaftzStatus }
		if json.Unmarshal(message.Data, &reply) != nil || !empty(reply.Data) {
			return false
		}
	}
}

// removeReplaced takes a server out of the store when the cluster is complete without it.
// JetStream then stops counting it towards a majority, and moves its copies to the others.
func (u *upkeep) removeReplaced(ctx context.Context, s Standing) {
	info, err := u.server().Jsz(nil)
	if err != nil || info.Meta == nil || info.Meta.Size <= s.Size {
		return
	}
	for _, peer := range info.Meta.Replicas {
		if peer.Current && !peer.Offline || s.answers(peer.Name) {
			continue
		}
		system, err := u.loginAsSystem()
		if err != nil {
			return
		}
		u.config.Logger.Info("removing a relay that has been replaced", "relay", peer.Name)
		request, _ := json.Marshal(server.JSApiMetaServerRemoveRequest{Peer: peer.Peer})
		_, _ = system.RequestWithContext(ctx, server.JSApiRemoveServer, request)
		system.Close()
		// Raft changes its members one at a time.
		return
	}
}

func (e *embedded) loginAsSystem() (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(e), nats.UserInfo(systemUser, e.password), nats.NoReconnect())
}
