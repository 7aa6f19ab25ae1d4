package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"image/color"
	"slices"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

// AutoDelay is a room's delay that follows what its players' paths need.
const AutoDelay time.Duration = -1

// batchBytes is about how much of a room's files is in memory while they are copied to another.
const batchBytes = 32 << 20

// Site is one relay of a cluster.
type Site struct {
	Name string
	// Invite leads to the same room through this site.
	Invite string
	// Ping is the shortest of a few round trips, unless Err says why there is none.
	Ping time.Duration
	Err  error
	// Players are those of the room who are here.
	Players []Player
	// Paths are one way to the other sites, as the relays measure them.
	Paths map[string]time.Duration
}

// Player is someone who is present in a room.
type Player struct {
	Name, Site string
	Colour     color.NRGBA
}

// Room is a room as a lobby lists it.
type Room struct {
	Name, World, Model, Arbiter string
	// Taken of Size seats have a player who is present.
	Taken, Size int
	Delay       time.Duration
	// A Locked room's Invite lacks its key: add that with WithKey. Its Players are not listed.
	Locked  bool
	Invite  string
	Players []Player
	// Observers listen without a seat. One may have no name.
	Observers []Player
	// HostInvite has the host's rights. Only the host of "main" is given it, for the other rooms.
	HostInvite string
	// Used is when the room was made or last had somebody in it, to within an hour. It is zero for "main".
	Used time.Time
}

// RoomOptions describe a new room. Only Name is required.
type RoomOptions struct {
	Name string
	// World is built in. Custom, unless nil, is sent to the relay instead.
	World  string
	Custom *scene.World
	// Arrangement, unless nil, is where things start, as when a room moves here from another relay.
	Arrangement *pb.Arrangement
	// Files, unless nil, has the files that the arrangement names. They are stored in the new room, or else that is closed again.
	Files asset.Source
	Model string
	// Delay defaults to 65 ms. Unless it is Pinned, a room whose paths need more raises it.
	Delay  time.Duration
	Pinned bool
	Size   int
	// Key is 12 to 64 characters, or empty for a random one.
	Key string
	// Open lets in anyone who can list the rooms.
	Open bool
}

// Lobby lists, makes and closes rooms from another machine than this computer.
type Lobby struct{ Machine machine.Machine }

// Sites pings each relay that serves an invite's room, and returns them nearest first.
func Sites(ctx context.Context, invitation string) ([]Site, error) {
	return Lobby{}.Sites(ctx, invitation)
}

// Sites is the function [Sites], from the lobby's machine.
func (l Lobby) Sites(ctx context.Context, invitation string) ([]Site, error) {
	in, directory, err := l.list(ctx, invitation)
	if err != nil {
		return nil, err
	}
	var players []Player
	for _, room := range directory.Rooms {
		if room.Name == in.Room {
			players = listedPlayers(room.Players)
		}
	}
	sites := make([]Site, len(directory.Sites))
	var pinging sync.WaitGroup
	for i, listed := range directory.Sites {
		through := in
		// The invite's own address is known to work, which an advertised one is not.
		if through.Addresses = listed.Addresses; listed.Name == directory.Site {
			through.Addresses = in.Addresses
		}
		site := &sites[i]
		*site = Site{Name: listed.Name, Invite: through.String(), Paths: map[string]time.Duration{}}
		site.Players = slices.DeleteFunc(slices.Clone(players), func(p Player) bool { return p.Site != site.Name })
		for other, path := range listed.OneWayUs {
			site.Paths[other] = clock.Duration(path)
		}
		pinging.Go(func() { site.Ping, site.Err = l.pingSite(ctx, through) })
	}
	pinging.Wait()
	slices.SortStableFunc(sites, func(a, b Site) int { return cmp.Compare(cmp.Or(a.Ping, time.Hour), cmp.Or(b.Ping, time.Hour)) })
	return sites, nil
}

// Rooms lists a cluster's rooms. An invite to a room other than "main" lists only that room.
func Rooms(ctx context.Context, invitation string) ([]Room, error) {
	return Lobby{}.Rooms(ctx, invitation)
}

// Rooms is the function [Rooms], from the lobby's machine.
func (l Lobby) Rooms(ctx context.Context, invitation string) ([]Room, error) {
	in, directory, err := l.list(ctx, invitation)
	var rooms []Room
	for _, listed := range directory.Rooms {
		to := in
		if to.Key = listed.Key; listed.Name != in.Room {
			to.Room, to.HostKey = listed.Name, ""
		}
		rooms = append(rooms, Room{
			Name: listed.Name, World: listed.World, Model: listed.Model, Arbiter: listed.Arbiter, Taken: listed.Taken, Size: listed.Size,
			Delay: clock.Duration(listed.DelayUs), Locked: listed.Key == "", Invite: to.String(), Used: listed.Used,
			Players: listedPlayers(listed.Players), Observers: listedPlayers(listed.Observers),
		})
		if to.HostKey = listed.HostKey; to.HostKey != "" {
			rooms[len(rooms)-1].HostInvite = to.String()
		}
	}
	return rooms, err
}

// CreateRoom makes a room on the relays of an invite to "main". It returns an
// invite with the host's rights; GuestInvite gives one to share.
func CreateRoom(ctx context.Context, invitation string, o RoomOptions) (string, error) {
	return Lobby{}.CreateRoom(ctx, invitation, o)
}

// CreateRoom is the function [CreateRoom], from the lobby's machine.
func (l Lobby) CreateRoom(ctx context.Context, invitation string, o RoomOptions) (string, error) {
	asked := wire.NewRoom{Name: o.Name, World: o.World, Model: o.Model, DelayUs: o.Delay.Microseconds(), Pinned: o.Pinned, Size: o.Size, Key: o.Key, Open: o.Open}
	if o.Delay == AutoDelay {
		asked.DelayUs = -1
	}
	if o.Custom != nil {
		asked.WorldData = o.Custom.Bytes()
	}
	asked.Arrangement = wire.Encode(o.Arrangement)
	body, err := json.Marshal(asked)
	if err != nil {
		return "", err
	}
	var made wire.Room
	in, err := l.ask(ctx, invitation, "POST", body, &made)
	if err != nil {
		return "", err
	}
	in.Room, in.Key, in.HostKey = made.Name, made.Key, made.HostKey
	if len(asked.Arrangement) > 0 && !made.Arranged {
		old := &Error{Reason: string(wire.Version), Sentence: "that relay runs an older Tandem, which cannot take a room's things; ask its operator to upgrade it"}
		return "", errors.Join(old, l.CloseRoom(ctx, in.String()))
	}
	if err := l.copyFiles(ctx, in.String(), o); err != nil {
		return "", errors.Join(err, l.CloseRoom(context.WithoutCancel(ctx), in.String()))
	}
	return in.String(), nil
}

// copyFiles stores in a new room all that its arrangement names. It passes over what their source lacks.
func (l Lobby) copyFiles(ctx context.Context, hostInvite string, o RoomOptions) error {
	items, archives := scene.StoredFiles(o.Arrangement)
	if o.Files == nil || len(items)+len(archives) == 0 {
		return nil
	}
	to, err := Join(ctx, hostInvite, Options{Name: "The host's files", Simulation: pb.Simulation_SIMULATION_NONE, Machine: l.Machine})
	if err != nil {
		return err
	}
	defer to.Close()
	var batch [][]byte
	queue, seen, size := slices.Concat(items, archives), map[view.Digest]bool{}, 0
	for i := 0; i < len(queue); i++ {
		if seen[queue[i]] {
			continue
		}
		seen[queue[i]] = true
		data, err := o.Files.Fetch(ctx, queue[i], nil)
		if refusal, ok := errors.AsType[*Error](err); ok && refusal.Reason == ReasonNoFile {
			continue
		} else if err != nil {
			return err
		}
		if i < len(items) {
			file, _ := asset.ReadFile(data) // What cannot be read names nothing.
			for _, blob := range asset.Blobs(file) {
				queue = append(queue, view.AsDigest(blob.GetDigest()))
			}
		}
		if batch, size = append(batch, data), size+len(data); size > batchBytes || len(batch) == wire.MaxOffered {
			if _, err := to.store(ctx, batch, nil); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	_, err = to.store(ctx, batch, nil)
	return err
}

// CloseRoom removes the room of a host's invite, for good.
func CloseRoom(ctx context.Context, invitation string) error {
	return Lobby{}.CloseRoom(ctx, invitation)
}

// CloseRoom is the function [CloseRoom], from the lobby's machine.
func (l Lobby) CloseRoom(ctx context.Context, invitation string) error {
	_, err := l.ask(ctx, invitation, "DELETE", nil, nil)
	return err
}

// GuestInvite returns an invite without the host's rights or a participant's name, or "" for what is no invite.
func GuestInvite(invitation string) string {
	return editInvite(invitation, func(in *invite.Invite) { in.HostKey, in.Name = "", "" })
}

// WithName returns an invite with which a player joins under this name, whatever their own. It is "" for what is no invite.
func WithName(invitation, name string) string {
	return editInvite(invitation, func(in *invite.Invite) { in.Name = name })
}

// Link returns what a browser opens to join an invite's room, through the invite's first address.
// It has the same rights as the invite. Whatever takes an invite also takes a link.
func Link(invitation string) (string, error) {
	in, err := invite.Parse(invitation)
	if err != nil {
		return "", &Error{Reason: ReasonInvite, Sentence: err.Error()}
	}
	return in.Link(), nil
}

// Links returns a link through each of an invite's addresses, or none for what is no invite.
func Links(invitation string) (links []string) {
	in, _ := invite.Parse(invitation)
	for ; len(in.Addresses) > 0; in.Addresses = in.Addresses[1:] {
		links = append(links, in.Link())
	}
	return links
}

// RoomName returns the name of an invite's room, or "" for what is no invite.
func RoomName(invitation string) string {
	in, _ := invite.Parse(invitation)
	return in.Room
}

// Key returns an invite's key, or "" for what is no invite.
func Key(invitation string) string {
	in, _ := invite.Parse(invitation)
	return in.Key
}

// WithKey returns an invite with this key, or "" for what is no invite.
func WithKey(invitation, key string) string {
	return editInvite(invitation, func(in *invite.Invite) { in.Key = key })
}

func editInvite(invitation string, edit func(*invite.Invite)) string {
	in, err := invite.Parse(invitation)
	if err != nil {
		return ""
	}
	edit(&in)
	return in.String()
}

func listedPlayers(listed []wire.Player) (players []Player) {
	for _, p := range listed {
		players = append(players, Player{p.Name, p.Site, view.RGB(p.Colour)})
	}
	return players
}

func (l Lobby) list(ctx context.Context, invitation string) (invite.Invite, wire.Directory, error) {
	var directory wire.Directory
	in, err := l.ask(ctx, invitation, "GET", nil, &directory)
	return in, directory, err
}
