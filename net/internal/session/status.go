package session

import (
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// source is where views come from: the ordered, the followed or the owned world.
type source interface {
	// look returns a function that fills a view as it is at a room time.
	look(now int64) func(*view.View)
	// players lists who is in every view that look would give, or returns false if there is none yet.
	players() (ids []view.PlayerID, viewed bool)
}

func (s *Session) source() source {
	switch {
	case s.followed.reader != nil:
		return s.followed
	case s.owned.replica != nil:
		return s.owned
	}
	return s.ordered
}

// Look returns a function that fills a view with the world at now. Call it once, on any goroutine:
// a large world takes long enough to delay a haptic. Then give the view to AddRigs.
func (s *Session) Look(now int64) func(*view.View) { return s.source().look(s.Time(now)) }

// AddRigs gives players the heads, hands and speech that the stream lane has brought, and marks the presenter.
func (s *Session) AddRigs(now int64, v *view.View) {
	s.tracks.pose(v.Players, s.Time(now))
	if p := v.Player(view.PlayerID(s.status.GetPresenter())); p != nil {
		p.Presenting = true
	}
}

// Time returns room time.
func (s *Session) Time(now int64) int64 {
	s.link.at(now)
	return s.link.time()
}

// Me is 0 for an observer.
func (s *Session) Me() view.PlayerID { return view.PlayerID(s.link.me) }

// World returns the room's world and a way to its stage. Either may be nil.
func (s *Session) World() (*scene.World, func() *view.Stage) { return s.world, s.followed.stage }

// Ready says whether room time is known, and there is a view with the player in it if one was asked for.
func (s *Session) Ready() bool {
	players, viewed := s.source().players()
	return s.status != nil && s.link.settled() && (s.blind() || viewed && (s.link.observer || slices.Contains(players, s.Me())))
}

// Counts are explained by client.Status.
type Counts struct{ Late, Dropped, Divergences, Reconnections uint64 }

// Status is how a session is doing. Its messages are the last that came, and must not be changed.
type Status struct {
	Welcome *pb.Welcome
	Room    *pb.RoomStatus
	Counts
	Connected, Following, Behind bool
	// Datagrams says whether they are in use, and Loss is then the share of them that is lost.
	Datagrams bool
	Loss      float64
	// Problem says why the room stands still, or seems to.
	Problem                                             string
	Delay, Ping, InputRoundTrip, Processing, ClockError int64
}

// Status returns how the session is doing.
func (s *Session) Status(now int64) Status {
	l := s.link
	l.at(now)
	status := Status{
		Welcome: s.welcome, Room: s.status, Counts: l.counts, Connected: l.online(), Following: s.following(), Behind: s.ordered.behind,
		Problem: s.status.GetStalled(), Delay: s.frames.delay, Ping: l.estimator.LastRoundTrip(), InputRoundTrip: s.outbound.roundTrip,
		Processing: s.ordered.cost, ClockError: l.estimator.Bound(l.now) + l.relayError,
	}
	if status.Datagrams = l.online() && l.end.Up(); status.Datagrams {
		status.Loss = l.end.Loss()
	}
	switch status.Reconnections = max(s.welcomes, 1) - 1; {
	case status.Problem != "" || status.Behind || s.blind():
	case l.now-s.presenter.freshAt > staleFor:
		status.Problem = "The relay cannot simulate this world as fast as it runs, so you see it late."
	case status.Following && s.model().Owned && !s.followed.latest.Regions:
		// An arena, which has regions, is ordered in every model.
		status.Problem = "In this room's model each player simulates, which this one cannot, so the others seem to stand still."
	}
	return status
}

// Players yields each player in the view, with the mean times from their stamp to its arrival and to its being due.
func (s *Session) Players(yield func(id view.PlayerID, receive, handle int64)) {
	players, _ := s.source().players()
	for _, id := range players {
		if k := s.tracks[id]; k != nil {
			yield(id, k.receive, k.handle)
		} else {
			yield(id, 0, 0)
		}
	}
}
