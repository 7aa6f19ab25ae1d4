package swarm

import (
	"cmp"
	"image/color"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// Limits of an arena of peers.
const (
	MaxPeers = 32
	MaxBalls = 10000
)

const (
	// Silence is how long a peer may say nothing before it counts as gone.
	Silence = 2 * time.Second
	// A step ages the peer by at most longestStep, so that one which was itself
	// stopped does not take all the others for silent. It simulates at most mostTicks.
	longestStep = 100 * time.Millisecond
	mostTicks   = 3
	// reviewEvery is how often backups and streamed balls are looked at.
	reviewEvery = 100 * time.Millisecond
)

// Config says who a peer is.
type Config struct {
	ID     view.PlayerID
	Name   string
	Colour color.NRGBA
	// First is true for the peer that starts the arena, with Balls, or as many as the world has if that is 0.
	First bool
	Balls int
}

// member is a peer that this one is connected to, or this one itself.
type member struct {
	view.Player
	walker
	looks
	asked color.NRGBA
	owned int
	share *pb.PeerShare
	heard time.Duration
	// sent is the last update sent to it, for each ball that is streamed to it.
	sent map[int]told
	// forces is what its region does to this peer's balls. pulled is true if the forces last sent to it were not empty.
	forces   *pb.PeerForces
	forcesAt time.Duration
	pulled   bool
	out      *pb.PeerMessage
}

// roster is all the members, this peer among them, in the order of their IDs.
type roster []*member

// Peer is not safe for concurrent use.
type Peer struct {
	share ownership.Share
	self  *member
	// changed is when a member last came or went.
	members roster
	changed time.Duration
	balls   []ball
	// sectors are those of the round that began at roundAt.
	sectors      *pb.PeerSectors
	roundAt      time.Duration
	shareChanged bool
	// met is when one of this peer's balls last hit one of another's, by their numbers.
	met map[[2]int]time.Duration

	settings map[string]*pb.PeerSetting
	// showAll is this player's own choice.
	showAll bool
	// steps is how many single steps of a pause are still to be taken.
	steps int

	now, unstepped time.Duration
	tick           uint64
	due            struct{ review, stream, backup, player, sectors, settings time.Duration }
	// toldPlayer is the last that was sent.
	toldPlayer *pb.PeerPlayer
	events     []view.Event
	players    []view.Player
	// Remade counts the balls that this peer made afresh because nobody had them.
	Remade int
}

// New returns a peer that is alone.
func New(world *scene.World, c Config) (*Peer, error) {
	share, err := ownership.NewShare(world)
	if err != nil {
		return nil, err
	}
	p := &Peer{share: share, settings: map[string]*pb.PeerSetting{}, met: map[[2]int]time.Duration{}}
	p.self = &member{Player: view.Player{ID: c.ID, Name: c.Name, Site: Site, Colour: c.Colour}, asked: c.Colour}
	p.self.Appearance, p.self.settled = view.Unlike(nil, uint32(c.ID)), c.First
	p.members = roster{p.self}
	p.spawn()
	// A joiner has no balls until it is told how many there are.
	count := cmp.Or(c.Balls, share.Count())
	if err := share.Set(ballsSetting, 0); err != nil || !c.First {
		return p, err
	}
	return p, p.set(ballsSetting, int64(count)*1000)
}

func (r roster) find(id view.PlayerID) (int, bool) {
	return slices.BinarySearchFunc(r, id, func(m *member, id view.PlayerID) int { return cmp.Compare(m.ID, id) })
}

func (r roster) member(id view.PlayerID) *member {
	if i, found := r.find(id); found {
		return r[i]
	}
	return nil
}

// Meet says that there is a connection to a peer. With one that is known, it says that messages may have been lost.
func (p *Peer) Meet(id view.PlayerID, player *pb.Join) {
	i, found := p.members.find(id)
	if !found {
		p.members = slices.Insert(p.members, i, &member{Player: view.Player{ID: id, Name: player.GetName(), Site: Site, Appearance: view.Unlike(nil, uint32(id))}, asked: view.RGB(player.GetColour())})
		p.emit(view.Event{Kind: view.Joined, Player: id, Text: player.GetName()})
	}
	m := p.members[i]
	m.heard, m.sent = p.now, map[int]told{}
	p.tellSettings(m)
	p.tellLooks(m)
	p.regroup()
}

// Part says that the connection to a peer has ended.
func (p *Peer) Part(id view.PlayerID) {
	if i, found := p.members.find(id); found && id != p.self.ID {
		p.emit(view.Event{Kind: view.Departed, Player: id, Text: p.members[i].Name})
		p.members = slices.Delete(p.members, i, i+1)
		p.regroup()
	}
}

// regroup has all that depends on who is here sent again at once.
func (p *Peer) regroup() {
	p.changed = p.now
	p.members.recolour()
	p.due.backup, p.due.player, p.due.sectors, p.shareChanged = 0, 0, 0, true
}

// Silent returns the peers whose connections should be ended.
func (p *Peer) Silent() (ids []view.PlayerID) {
	for _, m := range p.members {
		if m != p.self && p.now-m.heard > Silence {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// Receive takes a message that has passed [Check].
func (p *Peer) Receive(from view.PlayerID, message *pb.PeerMessage) {
	m := p.members.member(from)
	if m == nil || m == p.self {
		return
	}
	m.heard = p.now
	for _, s := range message.GetSettings() {
		p.learn(s)
	}
	if player := message.GetPlayer(); player != nil {
		p.receivePlayer(m, player)
	}
	for _, input := range message.GetInputs() {
		p.announce(m, input)
	}
	if share := message.GetShare(); share != nil {
		m.share = share
	}
	if sectors := message.GetSectors(); sectors != nil && m == p.members[0] {
		p.handOver(sectors)
	}
	p.receiveClaims(m, message)
	p.receiveStream(m, message)
}

// Step advances the peer by the time since its last step.
func (p *Peer) Step(elapsed time.Duration) {
	elapsed = min(elapsed, longestStep)
	p.now += elapsed
	p.unstepped = min(p.unstepped+elapsed, mostTicks*scene.Tick)
	for ; p.unstepped >= scene.Tick; p.unstepped -= scene.Tick {
		p.simulate()
	}
	if p.every(&p.due.review, reviewEvery) {
		p.reviewBackups()
		p.forgetStreamed()
	}
	p.drawSectors()
	if p.shareChanged {
		p.tellShare()
	}
	if p.every(&p.due.backup, backupEvery) {
		p.sendBackups()
		p.takeCensus()
	}
	if p.every(&p.due.stream, p.interval()) {
		p.stream()
		p.sendForces()
	}
	if p.every(&p.due.settings, time.Second) {
		// One in turn, in case their author left before telling everyone.
		p.tellSettings(p.members[int(p.now/time.Second)%len(p.members)])
	}
	p.stepLooks()
	p.tellPlayer()
}

// every reports whether something is due, and if so when it next will be.
func (p *Peer) every(due *time.Duration, period time.Duration) bool {
	if p.now < *due {
		return false
	}
	*due = max(*due+period, p.now+period/2)
	return true
}

func (p *Peer) simulate() {
	p.tick++
	p.players = p.players[:0]
	for _, m := range p.members {
		if p.walk(m); m.placed {
			p.players = append(p.players, m.Player)
		}
	}
	if p.value(pausedSetting) != 0 {
		if p.steps == 0 {
			return
		}
		p.steps--
	}
	p.applyForces()
	p.sendHits(p.share.Step(p.self.Region, p.players))
}

// to returns the message that is being gathered for a member.
func (m *member) to() *pb.PeerMessage {
	if m.out == nil {
		m.out = &pb.PeerMessage{}
	}
	return m.out
}

// Flush gives out the messages gathered since it was last called. They must not be changed.
func (p *Peer) Flush(send func(to view.PlayerID, message *pb.PeerMessage)) {
	for _, m := range p.members {
		if m.out != nil && m != p.self {
			send(m.ID, m.out)
		}
		m.out = nil
	}
}

func (p *Peer) emit(e view.Event) {
	e.Tick = p.tick
	p.events = append(p.events, e)
}

// Events returns what has happened since it was last called.
func (p *Peer) Events() []view.Event {
	events := p.events
	p.events = nil
	return events
}

// Holdings returns the balls that this peer owns, how many it knows of with those, and how many peers there are with this one.
func (p *Peer) Holdings() (owned []int, known, peers int) {
	owned = []int{}
	for i := range p.balls {
		b := &p.balls[i]
		if b.owned {
			owned = append(owned, i)
		}
		if b.known() || b.streamed != nil {
			known++
		}
	}
	return owned, known, len(p.members)
}
