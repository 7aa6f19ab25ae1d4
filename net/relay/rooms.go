package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/node"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	// maxRequest holds the largest world and its arrangement, in base64.
	maxRequest, maxArrangement = 8 << 20, 4 << 20
	// Of requests larger than smallRequest, only maxUploads are in memory at once.
	smallRequest, maxUploads = 8 << 10, 3
	// A key that a room's maker chooses has this many bytes.
	minKey, maxKey = 12, 64
)

// caller is one who has shown a room's key.
type caller struct {
	room, key string
	host      bool
}

func header(request *http.Request, name string) string {
	value, _ := url.QueryUnescape(request.Header.Get(name))
	return value
}

func (r *Relay) withKey(handle func(http.ResponseWriter, *http.Request, caller) *wire.Refusal) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		who, refusal := caller{room: cmp.Or(header(request, wire.RoomHeader), wire.MainRoom), key: header(request, wire.KeyHeader)}, r.vet(request)
		if refusal == nil {
			who.host, refusal = r.node.Check(request.Context(), who.room, who.key, header(request, wire.HostKeyHeader))
		}
		if refusal == nil {
			refusal = handle(w, request, who)
		}
		if refusal != nil {
			refuse(w, refusal)
		}
	}
}

// listRooms shows all rooms to a guest of "main", and to the guest of another only that.
func (r *Relay) listRooms(w http.ResponseWriter, _ *http.Request, who caller) *wire.Refusal {
	directory := wire.Directory{Site: r.config.Site, MaxSize: r.config.MaxPlayers}
	if who.room == wire.MainRoom {
		directory.Worlds = scene.Builtin()
	}
	for _, site := range r.node.Map().Sites {
		if site.Alive && !site.Draining {
			paths := maps.Clone(site.Paths)
			maps.DeleteFunc(paths, func(_ string, path int64) bool { return path == 0 })
			directory.Sites = append(directory.Sites, wire.Site{Name: site.Name, Addresses: site.Addresses, OneWayUs: paths})
		}
	}
	for _, listed := range r.node.Rooms() {
		switch {
		case listed.Listing.GetSpec().GetName() == who.room && listed.Invite > 0:
			directory.Rooms = append(directory.Rooms, describe(listed, listed.InviteKey))
		case listed.Listing.GetSpec().GetName() == who.room:
			directory.Rooms = append(directory.Rooms, describe(listed, who.key))
		case who.room != wire.MainRoom:
		case who.host:
			room := describe(listed, listed.InviteKey)
			room.HostKey = listed.GetHostKey()
			directory.Rooms = append(directory.Rooms, room)
		case listed.GetOpen():
			directory.Rooms = append(directory.Rooms, describe(listed, listed.InviteKey))
		default:
			directory.Rooms = append(directory.Rooms, describe(listed, ""))
		}
	}
	reply(w, http.StatusOK, &directory)
	return nil
}

// describe names the players only to one who is given the key.
func describe(listed node.Listed, key string) wire.Room {
	spec := listed.Summary.Spec
	room := wire.Room{
		Name: spec.GetName(), World: spec.GetWorld(), Model: cmp.Or(listed.Model, spec.GetModel()), Size: int(spec.GetSize()), Arbiter: listed.Arbiter, Key: key,
		DelayUs: int64(cmp.Or(listed.DelayUs, spec.GetDelayUs(), order.DefaultDelay)), SetDelayUs: int64(spec.GetDelayUs()), Pinned: spec.GetPinned(),
	}
	if used := listed.GetUsedUnix(); used != 0 {
		room.Used = time.Unix(used, 0).UTC()
	}
	for _, seat := range listed.Seats {
		if seat.GetAway() {
			continue
		}
		if room.Taken++; key != "" {
			room.Players = append(room.Players, wire.Player{Name: seat.GetName(), Site: seat.GetSite(), Colour: seat.GetColour()})
		}
	}
	if key != "" {
		for _, observer := range listed.Observers {
			room.Observers = append(room.Observers, wire.Player{Name: observer.GetName(), Site: observer.GetSite()})
		}
	}
	return room
}

func (r *Relay) createRoom(w http.ResponseWriter, request *http.Request, who caller) *wire.Refusal {
	if who.room != wire.MainRoom {
		return wire.Refuse(wire.Forbidden, "Making a room needs the invite that the relay itself gives.")
	}
	ctx, cancel := context.WithTimeout(request.Context(), requestWithin/2)
	defer cancel()
	if request.ContentLength < 0 || request.ContentLength > smallRequest {
		if r.uploads.Acquire(ctx, 1) != nil {
			return wire.Refuse(wire.Busy, "This relay is receiving other worlds. Try again in a few seconds.")
		}
		defer r.uploads.Release(1)
	}
	var asked wire.NewRoom
	if err := json.NewDecoder(http.MaxBytesReader(w, request.Body, maxRequest)).Decode(&asked); errors.As(err, new(*http.MaxBytesError)) {
		return wire.Refuse(wire.Oversized, fmt.Sprintf("A request is at most %d bytes.", maxRequest))
	} else if err != nil {
		return wire.Refuse(wire.Malformed, "The request is not the JSON of a new room: "+err.Error())
	}
	var listing *rpb.Listing
	var world *scene.World
	var arrangement *pb.Arrangement
	var err error
	unpack := func() {
		if listing, world, err = newListing(asked, r.config.MaxPlayers); err == nil {
			arrangement, err = readArrangement(asked.Arrangement, world)
		}
	}
	if refusal := r.node.Unpack(ctx, unpack); refusal != nil {
		return refusal
	} else if err != nil {
		return wire.Refuse(wire.OutOfRange, err.Error())
	}
	if refusal := r.node.Create(request.Context(), listing, world, arrangement); refusal != nil {
		return refusal
	}
	r.config.Logger.Info("room made", "room", asked.Name, "world", world.Name(), "from", request.RemoteAddr)
	made := node.Listed{Listing: listing}
	made.Summary.Spec = listing.GetSpec()
	room := describe(made, listing.GetKey())
	room.HostKey, room.Arranged = listing.GetHostKey(), arrangement != nil
	reply(w, http.StatusCreated, &room)
	return nil
}

func newListing(asked wire.NewRoom, largest int) (*rpb.Listing, *scene.World, error) {
	delay := AutoDelay
	if asked.DelayUs != -1 {
		delay = time.Duration(min(max(asked.DelayUs, -1e12), 1e12)) * time.Microsecond
	}
	spec, err := newSpec(strings.TrimSpace(asked.Name), asked.Model, delay, asked.Pinned, cmp.Or(asked.Size, largest), largest)
	if err != nil {
		return nil, nil, err
	}
	if asked.Key != "" && (len(asked.Key) < minKey || len(asked.Key) > maxKey) {
		return nil, nil, fmt.Errorf("a key is %d to %d characters; leave it empty for a random one", minKey, maxKey)
	}
	var world *scene.World
	// A name is never taken for a path: that would read the relay's own files.
	switch name := cmp.Or(asked.World, scene.Builtin()[0]); {
	case len(asked.WorldData) > 0:
		world, err = scene.DecodeWorld(asked.WorldData)
	case slices.Contains(scene.Builtin(), name):
		world, err = scene.Load(name)
	default:
		err = fmt.Errorf("there is no world %.40q; there are %s", name, strings.Join(scene.Builtin(), ", "))
	}
	if err != nil {
		return nil, nil, err
	}
	spec.World = strings.ToValidUTF8(world.Name(), "")
	return &rpb.Listing{Spec: spec, Key: asked.Key, Open: asked.Open}, world, nil
}

// readArrangement keeps only what fits the world. It returns nil for no data.
func readArrangement(data []byte, world *scene.World) (*pb.Arrangement, error) {
	arrangement := new(pb.Arrangement)
	switch {
	case len(data) == 0:
		return nil, nil
	case len(data) > maxArrangement || proto.Unmarshal(data, arrangement) != nil:
		return nil, fmt.Errorf("an arrangement is an encoded Arrangement of at most %d bytes", maxArrangement)
	}
	return scene.Arrange(world, arrangement, 0).Arrangement(), nil
}

// deleteRoom closes the caller's room, or the one that the host of "main" names.
func (r *Relay) deleteRoom(w http.ResponseWriter, request *http.Request, who caller) *wire.Refusal {
	name := cmp.Or(request.URL.Query().Get("name"), who.room)
	switch {
	case name == wire.MainRoom:
		return wire.Refuse(wire.Forbidden, `The room "main" lasts as long as its relay.`)
	case !who.host || who.room != name && who.room != wire.MainRoom:
		return wire.Refuse(wire.Forbidden, "Only its host may close a room.")
	}
	if refusal := r.node.Delete(request.Context(), name); refusal != nil {
		return refusal
	}
	r.config.Logger.Info("room closed", "room", name, "from", request.RemoteAddr)
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (r *Relay) sendStage(w http.ResponseWriter, request *http.Request, who caller) *wire.Refusal {
	return r.node.SendStage(request.Context(), who.room, func(stage []byte) {
		w.Header().Set("Content-Type", "application/x-protobuf")
		_, _ = w.Write(stage)
	})
}
