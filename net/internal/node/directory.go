package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/net/internal/edge"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/store"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	// MaxRooms is the most that can be made on a cluster, beside "main".
	MaxRooms = 128

	directoryWithin = 2 * time.Second
	// newsWithin is how long a hello for an unknown room waits, in case it was just made elsewhere.
	newsWithin = 1500 * time.Millisecond
)

var (
	wrongKey    = wire.Refuse(wire.WrongKey, "The invite's key is not this room's. Ask its host for a new invite.")
	noRoom      = wire.Refuse(wire.NoRoom, "This relay has no such room. It may have been closed.")
	noWorld     = wire.Refuse(wire.NoRoom, "This room cannot open, because the file of its world is damaged on the relay. Tell the relay's operator.")
	noDirectory = wire.Refuse(wire.Unavailable, "This relay cannot reach the cluster's store yet. Try again in a few seconds.")
)

// rooms are those that this relay runs.
type rooms struct {
	byID map[string]*runner
	// directory is nil until it has been read.
	directory *rpb.Directory
}

func (rs *rooms) named(name string) *runner {
	for _, r := range rs.byID {
		if r.listing.GetSpec().GetName() == name {
			return r
		}
	}
	return nil
}

// followDirectory reads the directory at the start, and whenever a beacon names a later revision.
func (n *Node) followDirectory() {
	for {
		var retry <-chan time.Time
		if n.importRooms(n.ctx) != nil || n.readDirectory(n.ctx) != nil {
			retry = time.After(directoryWithin / 4)
		}
		if !n.staleNews.Wait(n.ctx, retry) {
			return
		}
	}
}

func (n *Node) readDirectory(ctx context.Context) error { return n.editDirectory(ctx, nil) }

func (n *Node) editDirectory(ctx context.Context, edit func(*rpb.Directory) error) error {
	ctx, cancel := context.WithTimeout(ctx, directoryWithin)
	defer cancel()
	directory, err := n.store.Directory(ctx, edit)
	if err != nil {
		return err
	}
	n.follow(directory)
	if edit != nil {
		n.editMesh(func(int64) { n.mesh.Hurry() })
	}
	return nil
}

// follow starts and stops rooms to match the directory.
func (n *Node) follow(directory *rpb.Directory) {
	n.directoryMu.Lock()
	defer n.directoryMu.Unlock()
	old := n.rooms.Load()
	if n.Draining() || old.directory != nil && directory.GetRevision() <= old.directory.GetRevision() {
		return
	}
	next := &rooms{byID: map[string]*runner{wire.MainRoom: old.byID[wire.MainRoom]}, directory: directory}
	for _, listing := range directory.GetRooms() {
		if next.byID[listing.GetId()] = old.byID[listing.GetId()]; next.byID[listing.GetId()] == nil {
			next.byID[listing.GetId()] = n.startRoom(listing, nil)
		}
		next.byID[listing.GetId()].listedInvite.Store(listing.GetInviteNumber())
	}
	n.rooms.Store(next)
	for id, r := range old.byID {
		if next.byID[id] == nil {
			r.mu.Lock()
			r.room.Dismiss(wire.Refuse(wire.NoRoom, "The host has closed this room."))
			r.mu.Unlock()
			r.halt()
			_, _ = n.local.Forget(n.ctx, id), n.files.Forget(id)
		}
	}
}

// rights says what a pair of keys may do in a room. Any relay's keys to "main" will do.
func (n *Node) rights(r *runner, key, hostKey string) (guest, host bool) {
	if r.listing.GetId() != wire.MainRoom {
		return r.keys.IsGuest(key), r.keys.IsHost(hostKey)
	}
	for _, site := range n.Map().Sites {
		keys := invite.Keys{First: site.Key, Host: site.HostKey}
		guest, host = guest || keys.IsGuest(key), host || keys.IsHost(hostKey)
	}
	return guest, host
}

// find returns a room if key is that of any of its invites, old or new. The room itself refuses an old one.
func (n *Node) find(ctx context.Context, name, key, hostKey string) (*runner, bool, *wire.Refusal) {
	var refusal *wire.Refusal
	name = cmp.Or(name, wire.MainRoom)
	for began := time.Now(); ; time.Sleep(newsWithin / 30) {
		rs := n.rooms.Load()
		switch r := rs.named(name); {
		case n.importing.Load():
			refusal = noDirectory
		case r != nil:
			if guest, host := n.rights(r, key, hostKey); guest {
				return r, host, nil
			}
			if refusal = wrongKey; name == wire.MainRoom && len(n.Map().Sites) < n.Map().Size && n.config.OwnKeys {
				refusal = noDirectory
			}
		case rs.directory != nil:
			refusal = noRoom
		default:
			refusal = noDirectory
		}
		if refusal == wrongKey || n.config.Overlay == nil || ctx.Err() != nil || time.Since(began) > newsWithin {
			return nil, false, refusal
		}
	}
}

// Enter seats a client in the room that its hello names.
func (n *Node) Enter(ctx context.Context, hello *pb.Hello, link room.Link) (edge.Seat, *wire.Refusal) {
	r, host, refusal := n.find(ctx, hello.GetRoom(), hello.GetKey(), hello.GetHostKey())
	if refusal != nil {
		return nil, refusal
	}
	return r.admit(hello, host, link)
}

// Listed is a room and how it stands.
type Listed struct {
	*rpb.Listing
	room.Summary
}

// Rooms returns all rooms, "main" first and then by name.
func (n *Node) Rooms() (all []Listed) {
	rs := n.rooms.Load()
	for _, listing := range rs.directory.GetRooms() {
		all = append(all, Listed{listing, rs.byID[listing.GetId()].summary()})
	}
	slices.SortFunc(all, func(a, b Listed) int { return strings.Compare(a.GetSpec().GetName(), b.GetSpec().GetName()) })
	main := rs.byID[wire.MainRoom]
	return slices.Insert(all, 0, Listed{main.listing, main.summary()})
}

// Main says how the room "main" stands.
func (n *Node) Main() room.Summary {
	main := n.rooms.Load().byID[wire.MainRoom].summary()
	main.Ready = main.Ready && !n.importing.Load()
	return main
}

// Check refuses keys that are not a room's, and says whether they are its host's.
func (n *Node) Check(ctx context.Context, name, key, hostKey string) (host bool, refusal *wire.Refusal) {
	r, host, refusal := n.find(ctx, name, key, hostKey)
	if refusal == nil && !host && invite.Number(key) < r.summary().Invite {
		refusal = room.OldInvite
	}
	return host, refusal
}

// Create adds a room, and gives it an id, a host's key, and a key if it has none. The arrangement may be nil.
func (n *Node) Create(ctx context.Context, listing *rpb.Listing, world *scene.World, arrangement *pb.Arrangement) *wire.Refusal {
	spec := listing.GetSpec()
	listing.Id, listing.HostKey, spec.WorldDigest = strings.ToLower(rand.Text()[:16]), rand.Text(), store.Digest(world.Bytes())
	if listing.UsedUnix = time.Now().Unix(); listing.GetKey() == "" {
		listing.Key = rand.Text()
	}
	fits := func(names []string) error {
		if spec.GetName() == wire.MainRoom || slices.Contains(names, spec.GetName()) {
			return wire.Refuse(wire.Taken, fmt.Sprintf("There is a room named %q already.", spec.GetName()))
		} else if len(names) >= MaxRooms {
			return wire.Refuse(wire.Full, fmt.Sprintf("These relays have their %d rooms. Close one first.", MaxRooms))
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, loadWithin)
	defer cancel()
	directory, err := n.store.Directory(ctx, nil)
	if err == nil {
		err = fits(names(directory))
	}
	if err == nil {
		err = n.store.SaveWorld(ctx, listing.GetId(), world.Bytes())
	}
	if err == nil && arrangement != nil {
		err = n.saveArrangement(ctx, listing, arrangement)
	}
	if err != nil {
		return n.storeRefusal(err)
	}
	err = n.editDirectory(ctx, func(d *rpb.Directory) error {
		err := fits(names(d))
		d.Rooms = append(d.Rooms, listing)
		return err
	})
	if errors.As(err, new(*wire.Refusal)) {
		_ = n.store.Forget(ctx, listing.GetId())
	}
	return n.storeRefusal(err)
}

func names(directory *rpb.Directory) (names []string) {
	for _, listing := range directory.GetRooms() {
		names = append(names, listing.GetSpec().GetName())
	}
	return names
}

func unlist(directory *rpb.Directory, id string) error {
	directory.Rooms = slices.DeleteFunc(directory.Rooms, func(l *rpb.Listing) bool { return l.GetId() == id })
	return nil
}

// Delete removes a room that was made with Create, and all that is stored of it.
func (n *Node) Delete(ctx context.Context, name string) *wire.Refusal {
	r := n.rooms.Load().named(name)
	if r == nil || name == wire.MainRoom {
		return noRoom
	}
	err := n.editDirectory(ctx, func(d *rpb.Directory) error { return unlist(d, r.listing.GetId()) })
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, loadWithin)
		defer cancel()
		if err := n.forget(ctx, r.listing.GetId()); err != nil {
			r.logger.Warn("cannot remove a closed room from the store", "error", err)
		}
	}
	return n.storeRefusal(err)
}

func (n *Node) storeRefusal(err error) *wire.Refusal {
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok || err == nil {
		return refusal
	}
	if errors.Is(err, store.ErrNoWorld) {
		return noWorld
	}
	n.config.Logger.Warn("cannot use the store", "error", err)
	return noDirectory
}

// Guests counts this relay's clients in all rooms.
func (n *Node) Guests() int { return int(n.config.Counts.Guests.Load()) }
