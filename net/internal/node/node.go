// Package node runs a relay's rooms: it gives their state machines a clock,
// goroutines, the overlay and the store.
package node

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/files"
	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/overlay"
	"github.com/tandem-vr/tandem/net/internal/store"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	// drainWithin bounds the handing over of rooms.
	drainWithin = 3 * time.Second
	// linger lets a relay that was in a busy room take the last frames of an
	// arbiter that is stopping with it.
	linger = 400 * time.Millisecond
)

// Config describes a Node.
type Config struct {
	// Self has the relay's name, its addresses and its keys to "main".
	Self mesh.Site
	// OwnKeys means that other relays have other keys to "main", which their beacons bring.
	OwnKeys bool
	// Size is the least number of relays in the cluster.
	Size      int
	Main      *rpb.Spec
	MainWorld *scene.World
	// FirstArbiter, if set, arbitrates "main" without waiting for the store.
	FirstArbiter string
	// PlayerHosted means that the relay runs in its host's app.
	PlayerHosted bool

	// Overlay is nil for a relay that is alone. Then the Folder is its store too.
	Overlay *overlay.Overlay
	Folder  *store.Folder
	// Files lacks only its stores and its logger.
	Files files.Config

	Clock  *clock.Clock
	Probe  func(machine.Mark)
	Counts *tally.Counts
	Logger *slog.Logger
}

// Node is safe for concurrent use.
type Node struct {
	config Config
	clock  *clock.Clock
	// local is this relay's folder. For a relay that is alone, it is the store too.
	store, local *store.Store
	files        *files.Keeper
	// importing is set while the folder has rooms from a time alone that the cluster's store lacks.
	importing atomic.Bool

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	// known and rooms are replaced, never changed.
	known atomic.Pointer[mesh.Map]
	rooms atomic.Pointer[rooms]

	meshMu sync.Mutex
	mesh   *mesh.Mesh
	// These wake sendBeacons, followDirectory and noteUse.
	meshNews, staleNews, useNews clock.Signal

	processors processors
	unpacking  *semaphore.Weighted
	stages     stages
	memory     *memory

	// directoryMu is held while rooms is replaced.
	directoryMu sync.Mutex
	draining    atomic.Bool
}

// Start runs the room "main", and those in the store as soon as that can be read.
func Start(config Config) (*Node, error) {
	n := &Node{config: config, clock: config.Clock, meshNews: make(clock.Signal, 1), staleNews: make(clock.Signal, 1), useNews: make(clock.Signal, 1)}
	n.processors, n.unpacking, n.memory = newProcessors(), semaphore.NewWeighted(1), newMemory()
	n.ctx, n.stop = context.WithCancel(context.Background())
	n.mesh = mesh.New(config.Self, rand.Uint64(), config.Size)
	n.known.Store(n.mesh.Map(n.clock.Now()))
	n.rooms.Store(new(rooms))
	n.local = store.New(config.Folder)
	n.store = n.local
	if config.Overlay != nil {
		backend, err := config.Overlay.JetStream(n.standing)
		if err != nil {
			return nil, err
		}
		n.store, config.Files.Cluster = store.New(backend), backend
		n.importing.Store(n.local.HasRooms(n.ctx))
	}
	config.Files.Store, config.Files.Logger = n.store, config.Logger
	n.files = files.New(config.Files)
	main := n.startRoom(&rpb.Listing{Id: wire.MainRoom, Spec: config.Main}, config.MainWorld)
	n.rooms.Store(&rooms{byID: map[string]*runner{wire.MainRoom: main}})
	if config.Overlay != nil {
		config.Overlay.Serve(n.receive)
		n.running.Go(n.sendBeacons)
		n.running.Go(n.followDirectory)
	} else if err := n.readDirectory(n.ctx); err != nil {
		n.Close()
		return nil, err
	}
	n.running.Go(n.noteUse)
	n.running.Go(n.sweep)
	n.running.Go(n.sweepFiles)
	return n, nil
}

// Map returns what is known of the cluster.
func (n *Node) Map() *mesh.Map { return n.known.Load() }

func (n *Node) standing() overlay.Standing {
	s := overlay.Standing{Map: n.Map()}
	for _, r := range n.rooms.Load().byID {
		s.Busy = s.Busy || r.sealing.Load()
	}
	return s
}

func (n *Node) receive(message *rpb.Envelope) {
	beacon := message.GetBeacon()
	switch {
	case message.GetFrom() == n.config.Self.Name:
		if beacon != nil {
			n.config.Logger.Error("another relay has this relay's site name; give each its own")
		}
	case beacon != nil:
		n.editMesh(func(now int64) { n.mesh.Receive(now, message.GetFrom(), beacon) })
		if beacon.GetDirectoryRevision() > n.rooms.Load().directory.GetRevision() {
			n.staleNews.Raise()
		}
	default:
		if r := n.rooms.Load().byID[message.GetRoom()]; r != nil {
			r.receive(message)
		}
	}
}

func (n *Node) editMesh(edit func(now int64)) {
	now := n.clock.Now()
	n.meshMu.Lock()
	defer n.meshMu.Unlock()
	due := n.mesh.Next(now)
	edit(now)
	if known := n.mesh.Map(now); n.known.Swap(known).Alive() != known.Alive() {
		n.config.Logger.Info("relays", "answering", known.Alive(), "of", known.Size)
	}
	if n.mesh.Next(now) != due {
		n.meshNews.Raise()
	}
}

func (n *Node) sendBeacons() {
	for n.ctx.Err() == nil {
		var wait int64
		n.editMesh(func(now int64) {
			if n.mesh.Next(now) <= now {
				beacon := n.mesh.Beacon(now)
				beacon.DirectoryRevision = n.rooms.Load().directory.GetRevision()
				n.config.Overlay.Send("", &rpb.Envelope{From: n.config.Self.Name, Body: &rpb.Envelope_Beacon{Beacon: beacon}}, n.Map())
			}
			wait = n.mesh.Next(now) - now
		})
		n.meshNews.Wait(n.ctx, time.After(clock.Duration(wait)))
	}
}

// Draining says whether Close has begun.
func (n *Node) Draining() bool { return n.draining.Load() }

// Close sends clients elsewhere, hands over or saves each room, and stops.
func (n *Node) Close() error {
	n.directoryMu.Lock()
	n.draining.Store(true)
	all := n.rooms.Load().byID
	n.directoryMu.Unlock()
	n.editMesh(func(int64) { n.mesh.Drain() })

	var closing errgroup.Group
	for _, r := range all {
		closing.Go(r.close)
	}
	err := closing.Wait()
	n.stop()
	n.running.Wait()
	n.files.Close()
	return err
}
