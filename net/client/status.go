package client

import (
	"slices"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/session"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Status is how a client and its room are doing.
type Status struct {
	Connected bool
	// Problem is a sentence on why the connection is down or the room stands still.
	Problem              string
	Site, Arbiter, Model string
	// Conditions are what the host has set, or nil. They must not be changed.
	Conditions *pb.Conditions
	// Question is the one of those that this player is being asked, or nil.
	Question *pb.Question
	// Host is true if this player has the host's rights.
	Host bool
	// PlayerHosted is true if the relay runs in the host's app, and stops with it. HostLeft
	// is true from then until the host is back, when the client rejoins by itself.
	PlayerHosted, HostLeft bool
	// MovedTo, unless empty, is the invite of a room on another relay to which the host has moved this one, or of
	// one on the same relays in which a study goes on. Join that, and then close this client.
	MovedTo string
	// A Locked room refuses newcomers. In one with a WaitingRoom, they wait until the host lets them in.
	Locked, WaitingRoom bool
	// Observers hear the room without a seat. Waiting, which only a host is told, ask
	// to be let in. Neither slice may be changed.
	Observers, Waiting []Visitor
	// MayAdd says whether this player may add and delete things now. If not, CannotAdd is a sentence that says why.
	MayAdd    bool
	CannotAdd string
	// AddingRestricted means that only hosts, and the players whom they allow, may add and delete.
	AddingRestricted bool
	// Banned counts, for a host, those who were kicked and may not come back.
	Banned int
	// Following is true if the arbiter simulates for this client.
	Following bool
	// Behind is true while this machine cannot step the world as fast as it runs.
	// If that lasts, the client becomes a follower.
	Behind bool

	// Delay is the room's now, and SetDelay the one that it was given: 0 for auto.
	Delay, SetDelay time.Duration
	Pinned          bool
	// NeededDelay is what this player's path needs. If it is more than Delay, they run late.
	NeededDelay time.Duration

	// Transport is Datagram while datagrams get through, and otherwise WebSocket. Loss is the share of
	// recent datagrams that were lost, in the worse direction. A WebSocket hides its losses, so there it is 0.
	Transport Transport
	Loss      float64
	// Ping is the last round trip to the relay.
	Ping time.Duration
	// InputRoundTrip is from making the last input to seeing it in a frame.
	InputRoundTrip time.Duration
	// Processing is the time that a tick takes to step and view.
	Processing time.Duration
	// ClockError bounds the error in room time.
	ClockError time.Duration

	// Late counts the inputs and poses that missed their frame or came after they were due.
	Late uint64
	// Dropped counts the poses, voice and events that found a queue full.
	Dropped uint64
	// Divergences counts hashes that differed from the arbiter's.
	Divergences   uint64
	Reconnections uint64

	// Players ascend by ID.
	Players []PlayerStatus
}

// PlayerStatus is how one player's doings reach this client.
type PlayerStatus struct {
	ID view.PlayerID
	// Receive is from their stamp to arrival here, and Handle to being handed to the app.
	Receive, Handle time.Duration
	// Muted is the host's doing, and covers voice, chat and notes.
	Muted bool
	// MayAdd is false if the host has restricted adding and deleting, and has not allowed this player.
	MayAdd bool
}

// Status returns the client's status now.
func (c *Client) Status() (status Status) {
	c.driver.read(func(of *session.Session, now int64) {
		s, span := of.Status(now), clock.Duration
		welcome, room := s.Welcome, s.Room
		status = Status{
			Connected: s.Connected, Problem: s.Problem, Following: s.Following, Behind: s.Behind,
			Site: welcome.GetSite(), Host: welcome.GetHost(), PlayerHosted: welcome.GetPlayerHosted(), HostLeft: c.connector.hostLeft,
			Arbiter: room.GetArbiter(), Model: room.GetModel(), Conditions: room.GetConditions(), Question: of.Question(), MovedTo: room.GetMovedTo(),
			Locked: room.GetLocked(), WaitingRoom: room.GetWaitingRoom(), Banned: int(room.GetBanned()),
			Observers: visitors(room.GetObservers()), Waiting: visitors(room.GetWaiting()),
			Delay: span(s.Delay), SetDelay: span(int64(room.GetSetDelayUs())), Pinned: room.GetPinned(), NeededDelay: span(int64(room.GetNeededDelayUs())),
			Ping: span(s.Ping), InputRoundTrip: span(s.InputRoundTrip), Processing: span(s.Processing), ClockError: span(s.ClockError),
			Late: s.Late, Dropped: s.Dropped, Divergences: s.Divergences, Reconnections: s.Reconnections,
			Transport: WebSocket, Loss: s.Loss, MayAdd: true, AddingRestricted: room.GetAddingRestricted(),
		}
		if other := room.GetConditions().GetElsewhere(); other != nil && !status.Host && status.MovedTo == "" {
			to := c.connector.invite
			to.Room, to.Key, to.HostKey = other.GetName(), other.GetKey(), ""
			status.MovedTo = to.String()
		}
		if err := of.MayAdd(); err != nil {
			status.MayAdd, status.CannotAdd = false, err.Error()
		}
		if s.Datagrams {
			status.Transport = Datagram
		}
		if !s.Connected {
			status.Problem = c.connector.problem
		}
		of.Players(func(id view.PlayerID, receive, handle int64) {
			status.Players = append(status.Players, PlayerStatus{id, span(receive), span(handle), slices.Contains(room.GetMuted(), uint32(id)), of.Allowed(id)})
		})
	})
	return status
}
