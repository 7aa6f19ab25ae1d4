package experiment

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// HostName is what participants see over a host who is only a program.
const HostName = "Experimenter"

// venue is where a group does its trials.
type venue interface {
	// enter takes the participants to one of the plan's worlds, and returns the host's client there.
	enter(ctx context.Context, world string, resting *pb.Conditions) (*client.Client, error)
	close()
}

// tour is the venue of people. A room has one world for good, so it opens a room for each further
// world beside the host's own, and has all the others send their guests on to the one in use.
type tour struct {
	worlds map[string]*scene.World
	// rooms have the host's client in each world. That of "" is the host's own room, to which links lead.
	rooms map[string]*client.Client
	// before is what that room goes back to at the end.
	before *pb.Conditions
}

func newTour(home *client.Client, worlds map[string]*scene.World) (*tour, error) {
	if len(worlds) > 1 && client.RoomName(home.Invite()) != "main" {
		return nil, errors.New(`each world of this study needs a room, and only the host of a relay's room "main" can open those; run it there`)
	}
	t := &tour{worlds: worlds, rooms: map[string]*client.Client{"": home}, before: home.Status().Conditions}
	if t.before.GetTrial() != 0 || t.before.GetQuestions() != nil || t.before.GetElsewhere() != nil {
		// These were left by a host who crashed.
		t.before = nil
	}
	return t, nil
}

func (t *tour) enter(ctx context.Context, world string, resting *pb.Conditions) (*client.Client, error) {
	// All are opened at the start, so that a relay with no space for one says so before anybody has given their time.
	for name, w := range t.worlds {
		if t.rooms[name] == nil {
			room, err := t.open(ctx, w, resting)
			if err != nil {
				return nil, fmt.Errorf("cannot open a room for the world %q: %w", w.Title(), err)
			}
			t.rooms[name] = room
		}
	}
	return t.rooms[world], t.gather(t.rooms[world], resting, resting)
}

// open joins a world's room, which a host who crashed may have left, with participants in it.
func (t *tour) open(ctx context.Context, world *scene.World, resting *pb.Conditions) (*client.Client, error) {
	home := t.rooms[""]
	if err := set(home, resting); err != nil {
		return nil, err
	}
	lobby, own := home.Lobby(), home.Status()
	like := client.RoomOptions{Name: fmt.Sprintf("study-%.8x", sha256.Sum256(world.Bytes())), Custom: world, Model: own.Model, Delay: own.SetDelay, Pinned: own.Pinned}
	if like.Delay == 0 {
		like.Delay = client.AutoDelay
	}
	rooms, err := lobby.Rooms(ctx, home.Invite())
	var invite string
	if i := slices.IndexFunc(rooms, func(r client.Room) bool { return r.Name == like.Name }); i >= 0 {
		invite = rooms[i].HostInvite
	} else if err == nil {
		invite, err = lobby.CreateRoom(ctx, home.Invite(), like)
	}
	if err != nil {
		return nil, err
	}
	return client.Join(ctx, client.WithName(invite, HostName), client.Options{Machine: lobby.Machine})
}

// gather has every other room send its guests to one. That one stops sending first, or they would go round in a circle.
func (t *tour) gather(to *client.Client, there, elsewhere *pb.Conditions) error {
	if to.Status().Conditions.GetElsewhere() != nil {
		if err := set(to, there); err != nil {
			return err
		}
	}
	onward := proto.CloneOf(elsewhere)
	onward.Elsewhere = &pb.OtherRoom{Name: client.RoomName(to.Invite()), Key: client.Key(to.Invite())}
	for _, room := range t.rooms {
		// Two names in a plan can be of one world, and so of one room.
		if client.RoomName(room.Invite()) != onward.GetElsewhere().GetName() {
			if err := set(room, onward); err != nil {
				return err
			}
		}
	}
	return nil
}

// set returns once a room has some conditions. They are sent again, since the host may be between two connections.
func set(room *client.Client, conditions *pb.Conditions) error {
	var sent time.Time
	return await("take the study's settings", func() bool {
		taken := proto.Equal(room.Status().Conditions, conditions) || proto.Size(room.Status().Conditions)+proto.Size(conditions) == 0
		if !taken && time.Since(sent) > askAgainAfter {
			sent, _ = time.Now(), room.SetConditions(proto.CloneOf(conditions))
		}
		return taken
	})
}

// close brings everyone back and closes the rooms that were opened. If the relay is out of reach they stay, for the next group.
func (t *tour) close() {
	home := t.rooms[""]
	reached := len(t.rooms) > 1 && home.Err() == nil && t.gather(home, t.before, new(pb.Conditions)) == nil
	_ = home.SetConditions(t.before) // A host who has left the room has nothing to put back.
	for world, room := range t.rooms {
		if world == "" {
			continue
		}
		if reached {
			_ = await("empty", func() bool { return !hasGuests(room) }) // Whoever stays is told that the room has closed.
			ctx, cancel := context.WithTimeout(context.Background(), roomPatience)
			_ = home.Lobby().CloseRoom(ctx, room.Invite())
			cancel()
		}
		room.Close()
		delete(t.rooms, world)
	}
}

func hasGuests(room *client.Client) bool {
	var v view.View
	room.View(&v)
	return slices.ContainsFunc(v.Players, func(p view.Player) bool { return !p.Away && p.Name != HostName })
}
