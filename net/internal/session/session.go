// Package session is the client's side of docs/protocol.md, over one connection after another.
//
// A Session has no socket, goroutine or clock. Its driver passes the time in, calls
// Advance at Next, and carries out what comes through the Outlet, so the simulation
// of faults drives the same code as a player. Times are microseconds of the driver's
// own clock, unless they are called room time.
//
// Its parts are the link to the relay, the outbound inputs, the presenter that holds
// things until they are due, and three sources of views: ordered, followed and owned.
package session

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/datagram"
	"github.com/tandem-vr/tandem/net/internal/pace"
	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// Never is the time of something that is not due.
const Never = math.MaxInt64

const (
	// Each beat pings and resends.
	beatEvery      = 250_000
	beatsPerReport = 4
	// A relay may say nothing for this many beats, before and after its welcome. Counting
	// beats leaves out the time in which this machine was stalled and could not have heard.
	patienceToJoin, patience = 80, 10
)

// Errors of the methods that send.
var (
	ErrObserver     = errors.New("an observer can only watch")
	ErrNotHost      = errors.New("only the room's host can do that")
	ErrNotPresenter = errors.New("only the host and the presenter can invite everyone to look")
	ErrMuted        = errors.New("the host has muted you")
	ErrNotAdder     = errors.New("only the host, and those whom the host allows, can add and delete in this room")
	ErrOwned        = errors.New("things cannot be added or changed in this room's model; the host can switch to synchronous, and what was added is kept")
	ErrOffline      = errors.New("the connection is down; try again when it is back")
)

// Outlet is how a Session acts. No method may block or call back into the Session.
type Outlet interface {
	// Send queues a message for the relay, or returns false if the queue is full. Stream
	// does so for one that may be lost, and leaves most of the queue to the others.
	Send(*pb.ClientMessage) bool
	Stream(*pb.ClientMessage) bool
	// Datagram is dropped while the driver has no channel from the relay's last offer.
	Datagram([]byte)
	// HangUp ends the connection. The driver then calls Disconnect.
	HangUp(*Error)
	// Simulate gives a Simulator a job. There is no other until its result has gone to Session.Simulated.
	Simulate(Job)
	// Tell takes a view.Event at the instant at which it is due, a machine.Mark, or one of the types in news.go.
	Tell(news any)
}

// Error says why a session has hung up.
type Error struct {
	Reason, Sentence string
	// Passing is true if the driver should connect again.
	Passing bool
}

// Unreadable is the error for something that does not follow the protocol.
func Unreadable(what string, cause error) *Error {
	return &Error{Reason: "protocol", Sentence: fmt.Sprintf("the relay sent %s that this version of Tandem cannot read (%v); update both", what, cause)}
}

// Config describes a Session.
type Config struct {
	// Hello says who joins. The session fills in the rest of a copy for each connection.
	Hello  *pb.Hello
	Outlet Outlet
	// Probed has the Outlet told of marks.
	Probed bool
	// WantsActs, unless nil, says whether the Outlet is to be told of each Act just now.
	WantsActs func() bool
	// StaysBlind keeps a client that asked for no simulation from getting one under an owned model.
	StaysBlind bool
}

// Session is not safe for concurrent use.
type Session struct {
	hello      *pb.Hello
	staysBlind bool
	// mustFollow says why this client cannot simulate, or is empty.
	mustFollow string
	welcome    *pb.Welcome
	welcomes   uint64
	// absences counts the times that a frame has shown the player away for good.
	absences   uint64
	status     *pb.RoomStatus
	world      *scene.World
	worldSum   [sha256.Size]byte
	connection connection
	// answer is the last that the player gave in a study.
	answer *pb.Answer

	link      *link
	presenter *presenter
	outbound  *outbound
	frames    *frames
	ordered   *ordered
	followed  *followed
	owned     *owning
	tracks    tracks
	shares    map[video.Kind]share

	poseSequence  uint8
	voiceSequence uint32
}

// New returns a session that has yet to connect.
func New(c Config) *Session {
	l, shown := &link{outlet: c.Outlet, observer: c.Hello.GetObserver(), uploads: pace.New(0), delays: wire.DelaysOf(nil, 0)}, new(ticks)
	l.end = datagram.NewEnd(l)
	p := &presenter{link: l, probed: c.Probed, wantsActs: c.WantsActs}
	s := &Session{
		hello: proto.CloneOf(c.Hello), staysBlind: c.StaysBlind, link: l, presenter: p, outbound: &outbound{link: l}, tracks: tracks{}, shares: map[video.Kind]share{},
		ordered:  &ordered{ticks: shown, link: l, presenter: p},
		followed: &followed{link: l, presenter: p},
		owned:    &owning{ticks: shown, link: l, presenter: p},
	}
	s.frames = &frames{link: l, presenter: p, outbound: s.outbound}
	s.hello.Protocol, s.hello.RulesVersion, s.hello.CanWait, s.hello.TakesPrefixes = wire.Protocol, scene.RulesVersion, true, true
	return s
}

// Connect begins a connection that the driver has just opened.
func (s *Session) Connect(now int64) {
	s.link.connect(now)
	s.connection = connection{beatAt: now + beatEvery}
	s.frames.loaded, s.followed.due = false, 0
	s.hello.Connection++
	hello := proto.CloneOf(s.hello)
	hello.Key = cmp.Or(s.status.GetKey(), hello.GetKey())
	if s.mustFollow != "" {
		hello.Simulation = pb.Simulation_SIMULATION_FOLLOW
	} else if s.mustOwn() && s.blind() {
		hello.Simulation = pb.Simulation_SIMULATION_UNSPECIFIED
	}
	if !s.link.outlet.Send(&pb.ClientMessage{Body: &pb.ClientMessage_Hello{Hello: hello}}) {
		s.link.hangUp(&Error{Reason: "invite", Sentence: "the name or the invite is not valid UTF-8 text"})
	}
}

// Disconnect ends a connection, and says whether it had been welcomed. Inputs wait for the next.
func (s *Session) Disconnect() (welcomed bool) {
	if welcomed = s.link.welcomed; welcomed && s.presenter.timings != nil {
		s.presenter.timings.Disconnects++
	}
	s.link.open, s.link.welcomed = false, false
	return welcomed
}

// Leave sends over the WebSocket all that datagrams have yet to deliver, so that a goodbye does not overtake it.
func (s *Session) Leave() {
	if s.link.open {
		s.link.end.Close()
	}
}

// Next returns when Advance is next due.
func (s *Session) Next() int64 {
	next := min(s.presenter.next(), s.outbound.next(), s.ordered.next(), s.owned.next())
	if s.link.open {
		next = min(next, s.connection.beatAt, s.link.end.Next(), s.link.nextProbe())
	}
	return next
}

// Advance does what is due.
func (s *Session) Advance(now int64) {
	s.link.at(now)
	s.presenter.release()
	if s.link.open && now >= s.connection.beatAt {
		s.beat()
	}
	if now >= s.link.nextProbe() {
		s.link.probeAt = now + pace.SampleEvery
		s.link.ping()
	}
	if now >= s.outbound.next() {
		s.outbound.flush()
	}
	if now >= s.owned.next() {
		s.owned.step()
	}
	if s.link.open {
		s.link.end.Advance(s.link.now)
	}
	s.simulate()
}

func (s *Session) beat() {
	c := &s.connection
	c.beatAt, c.beats, c.silentBeats = s.link.now+beatEvery, c.beats+1, c.silentBeats+1
	if c.silentBeats > patienceToJoin || c.silentBeats > patience && s.link.welcomed {
		s.link.hangUp(Lost)
		return
	}
	s.link.ping()
	s.outbound.flush()
	if c.beats%beatsPerReport == 0 {
		s.frames.report()
		s.presenter.reportTimings()
		s.repeatAnswer()
	}
}

// simulate hands out the next job, if the simulator is free and one is due.
func (s *Session) simulate() { s.ordered.dispatch(s.world, s.owned) }

// Simulated takes the result of the last job, and the time that it took.
func (s *Session) Simulated(now int64, result Result, took int64) {
	s.link.at(now)
	defer s.simulate()
	job := s.ordered.finish()
	switch {
	case result.Err != nil:
		s.link.hangUp(Unreadable("a snapshot", result.Err))
	case s.following():
	case job.Frame == nil:
		s.followed.stop()
		s.ordered.restored(result.Tick)
	case job.Prefix:
		s.ordered.begun(result, s.owned.replica != nil)
	default:
		if s.own(job.Frame, result.Copy) {
			result.Events = nil
		}
		s.ordered.stepped(result, took)
	}
}

// own follows each ordered step: it starts, feeds or ends the owned world, and returns true if there is one. On a change
// it carries the player's place and walk over. If one of those inputs fails, they start from their last ordered place.
func (s *Session) own(frame *pb.Frame, copied *scene.State) bool {
	was, position := s.owned.replica, s.owned.position
	s.owned.follow(frame, copied)
	if s.owned.replica == was {
		return was != nil
	}
	if was == nil && !s.link.observer {
		_ = s.order(&pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{}}})
		for _, hand := range []pb.Hand{pb.Hand_HAND_LEFT, pb.Hand_HAND_RIGHT} {
			_ = s.order(&pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: hand}}})
		}
	}
	if position != nil {
		_ = s.Send(s.link.now, &pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: position}}})
	}
	if s.owned.walk != nil {
		_ = s.Send(s.link.now, s.owned.walk)
	}
	return s.owned.replica != nil
}

// Send stamps an input that has passed scene.CheckInput, keeps it, and has it take effect exactly once.
func (s *Session) Send(now int64, input *pb.Input) error {
	switch s.link.at(now); {
	case s.link.observer:
		return ErrObserver
	case s.owned.act(input):
		return nil
	case input.GetShare() != nil:
		return s.share(input)
	case input.GetHost() != nil && !s.welcome.GetHost():
		return ErrNotHost
	case input.GetSpotlight() != nil && !s.welcome.GetHost() && s.status.GetPresenter() != s.link.me:
		return ErrNotPresenter
	case wire.Speaks(input) && s.muted():
		return ErrMuted
	case wire.ChangesAdditions(input) && s.model().Owned:
		return ErrOwned
	case scene.AddsOrDeletes(input) && !s.Allowed(s.Me()):
		return ErrNotAdder
	}
	if input.GetShoot() != nil && s.status.GetConditions().GetNoLagCompensation() {
		// The rules judge a shot that names a tick yet to come by the latest that they have.
		input.GetShoot().SeenTick = math.MaxInt64
	}
	return s.order(input)
}

func (s *Session) order(input *pb.Input) error {
	sequence, err := s.outbound.outbox.Add(input, s.link.time())
	if err == nil {
		s.presenter.markInput(machine.Made, &pb.OrderedInput{Player: s.link.me, Sequence: sequence, Input: input}, false)
		s.outbound.flush()
	}
	return err
}

// MayAdd returns why this player cannot add and delete now, or nil.
func (s *Session) MayAdd() error {
	switch {
	case s.link.observer:
		return ErrObserver
	case s.model().Owned:
		return ErrOwned
	case !s.Allowed(s.Me()):
		return ErrNotAdder
	}
	return nil
}

// Allowed says whether the host lets a player add and delete.
func (s *Session) Allowed(player view.PlayerID) bool {
	return !s.status.GetAddingRestricted() || slices.Contains(s.status.GetAdders(), uint32(player))
}

// Transferring counts transfers of files that begin or end. It returns the pacer of those that this connection sends.
func (s *Session) Transferring(change int) *pace.Pacer {
	s.link.transfers += change
	return s.link.uploads
}

// Sequences returns those of the player's latest input, and of their last that the room has saved.
func (s *Session) Sequences() (sent, saved uint64) { return s.outbound.outbox.Last(), s.link.saved }

// SendPose streams the player's head and hands.
func (s *Session) SendPose(now int64, rig view.Rig) {
	switch s.link.at(now); {
	case !s.link.online() || s.link.observer:
	case s.owned.replica != nil:
		s.owned.replica.Pose(rig)
	default:
		s.poseSequence++
		s.presenter.markPose(machine.Made, s.Me(), s.poseSequence, false)
		s.link.stream(&pb.ClientMessage{Body: &pb.ClientMessage_Pose{Pose: pose.Encode(rig, s.link.time(), s.poseSequence)}})
	}
}

// SendVoice streams an Opus packet whose first sample is age old. Its loudness is from 0 to 1, or less if it is unknown.
func (s *Session) SendVoice(now int64, opus []byte, age int64, loudness float32) {
	if s.link.at(now); !s.link.online() || s.link.observer || len(opus) == 0 || len(opus) > wire.MaxVoice || s.muted() {
		return
	}
	s.voiceSequence++
	voice := &pb.Voice{Sequence: s.voiceSequence, StampUs: s.link.time() - age, Opus: opus, Loudness: encodeLoudness(loudness)}
	s.link.stream(&pb.ClientMessage{Body: &pb.ClientMessage_Voice{Voice: voice}})
	s.hear(s.Me(), voice)
}

// SendAsHost sends a message that needs the host's rights.
func (s *Session) SendAsHost(message *pb.ClientMessage) error {
	if !s.welcome.GetHost() {
		return ErrNotHost
	} else if !s.link.send(message) {
		return ErrOffline
	}
	return nil
}

// SetStage answers NeedStage. The views so far could not be read, so they begin again.
func (s *Session) SetStage(stage *view.Stage) {
	s.followed.stage = func() *view.Stage { return stage }
	s.link.reload("", false)
}

func (s *Session) model() model.Model { return model.Named(s.status.GetModel()) }
func (s *Session) muted() bool        { return slices.Contains(s.status.GetMuted(), s.link.me) }

// mustOwn says whether the player needs a world, because nobody else moves their body.
func (s *Session) mustOwn() bool { return s.model().Owned && !s.staysBlind }

// blind says whether the player asked for no view.
func (s *Session) blind() bool { return s.hello.GetSimulation() == pb.Simulation_SIMULATION_NONE }

func (s *Session) following() bool {
	return s.welcome.GetSimulation() == pb.Simulation_SIMULATION_FOLLOW
}
