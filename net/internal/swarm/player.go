package swarm

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/pose"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// Site is where every peer's player is said to be.
const Site = "peer"

const (
	// Speeds are in m/s, and lengths in metres.
	fastestWalk, travelSpeed = 6, 3.5
	bodyRadius               = 0.3
	leastRegion, firstRegion = 1, 8
	// A player is sent when they change, at most every playerEvery, and at least every heartbeat.
	playerEvery = 50 * time.Millisecond
	heartbeat   = 400 * time.Millisecond
	// In each tick, another player is moved this share of the way to their estimated position.
	easing       = 0.25
	rumbleLength = 120 * time.Millisecond
)

// walker is how a member's player moves. Each peer moves its own at once.
type walker struct {
	// placed is false until anything is known of where the player is.
	placed   bool
	velocity mgl32.Vec3
	// goal is where this peer's player is travelling to, or where another is thought to be.
	goal       mgl32.Vec3
	travelling bool
	goalRig    view.Rig
	toldAt     time.Duration
}

// spawn stands the player on a circle, facing the centre, with their region before them.
func (p *Peer) spawn() {
	m := p.self
	out := direction(uint32(m.ID) * 40503 % turn)
	m.Position, m.Heading, m.placed = out.Mul(0.6*p.share.Wall()), float32(math.Atan2(float64(out[0]), float64(out[2]))), true
	m.Region = view.Region{Centre: m.Position.Sub(out.Mul(firstRegion / 2)), Radius: firstRegion}
}

// limit returns a point of the floor no further than reach from the centre.
func limit(v mgl32.Vec3, reach float32) mgl32.Vec3 {
	if v[1] = 0; v.Len() > reach {
		return v.Mul(reach / v.Len())
	}
	return v
}

func (p *Peer) inside(v mgl32.Vec3) mgl32.Vec3 { return limit(v, p.share.Wall()-bodyRadius) }

func (p *Peer) region(r *pb.Influence) view.Region {
	wall := p.share.Wall()
	return view.Region{
		Centre: limit(scene.Metres(r.GetCentre()), wall), Strength: float32(r.GetStrength()) / 1000,
		Radius: mgl32.Clamp(float32(r.GetRadiusMm())/1000, leastRegion, wall),
	}
}

// Input applies what this peer's player does. It must have passed [scene.CheckInput].
func (p *Peer) Input(input *pb.Input) {
	m := p.self
	var err error
	switch action := input.GetAction().(type) {
	case *pb.Input_Walk:
		m.velocity = limit(scene.Metres(&pb.Millis{X: action.Walk.GetXMmS(), Z: action.Walk.GetZMmS()}), fastestWalk)
		m.travelling = m.travelling && m.velocity == mgl32.Vec3{}
	case *pb.Input_Travel:
		m.goal, m.travelling = p.inside(scene.Metres(action.Travel.GetTo())), true
	case *pb.Input_Teleport:
		if m.travelling {
			m.velocity, m.travelling = mgl32.Vec3{}, false
		}
		m.Position = p.inside(scene.Metres(action.Teleport.GetTo()))
	case *pb.Input_Influence:
		m.Region = p.region(action.Influence)
	case *pb.Input_Setting:
		err = p.choose(action.Setting)
	case *pb.Input_Command:
		err = p.command(action.Command.GetName())
	case *pb.Input_Rumble, *pb.Input_Chat, *pb.Input_Appearance, *pb.Input_React, *pb.Input_RaiseHand:
		p.announce(m, input)
		for _, other := range p.members {
			if out := other.to(); len(out.Inputs) < mostSmall {
				out.Inputs = append(out.Inputs, input)
			}
		}
	}
	if err != nil {
		p.emit(view.Event{Kind: view.Told, Player: m.ID, Text: err.Error()})
	}
}

func (p *Peer) announce(m *member, input *pb.Input) {
	switch {
	case input.GetRumble() != nil:
		p.emit(view.Event{Kind: view.Rumbled, Player: m.ID, Position: m.Position, Side: view.Left, Amplitude: 1, Duration: rumbleLength})
	case input.GetChat() != nil:
		p.emit(view.Event{Kind: view.Said, Player: m.ID, Text: input.GetChat().GetText()})
	default:
		p.changeLooks(m, input)
	}
}

// Pose sets the head and hands of this peer's player.
func (p *Peer) Pose(rig view.Rig) { p.self.Rig, p.self.Posed = rig, true }

func (p *Peer) walk(m *member) {
	dt := float32(scene.Tick.Seconds())
	if m != p.self {
		m.goal = p.inside(m.goal.Add(m.velocity.Mul(dt)))
		m.Position = m.Position.Add(limit(m.goal.Sub(m.Position).Mul(easing), 2*fastestWalk*dt))
		if m.Posed {
			m.Rig = m.Rig.Blend(m.goalRig, easing)
		}
		return
	}
	if m.travelling {
		if m.velocity = limit(m.goal.Sub(m.Position).Mul(1/dt), travelSpeed); m.velocity.Len() < 0.01 {
			m.velocity, m.travelling = mgl32.Vec3{}, false
		}
	}
	m.Position = p.inside(m.Position.Add(m.velocity.Mul(dt)))
}

// receivePlayer takes another player's word for where they are.
func (p *Peer) receivePlayer(m *member, told *pb.PeerPlayer) {
	const leap = 2 // m
	m.goal, m.velocity = p.inside(scene.Metres(told.GetPosition())), limit(scene.Metres(told.GetVelocity()), fastestWalk)
	if !m.placed || m.goal.Sub(m.Position).Len() > leap {
		m.Position, m.placed = m.goal, true
	}
	m.Heading, m.Region, m.owned = float32(told.GetHeadingMrad())/1000, p.region(told.GetRegion()), int(told.GetOwned())
	if len(told.GetPose()) > 0 {
		if m.goalRig = pose.Decode(told.GetPose()); !m.Posed {
			m.Rig, m.Posed = m.goalRig, true
		}
	}
}

func (p *Peer) tellPlayer() {
	m := p.self
	if p.now-m.toldAt < playerEvery {
		return
	}
	player := &pb.PeerPlayer{
		Position: scene.Millis(m.Position), Velocity: scene.Millis(m.velocity), HeadingMrad: scene.Thousandths(m.Heading),
		Region: scene.Influence(m.Region),
	}
	if m.Posed {
		player.Pose = pose.Encode(m.Rig, 0, 0)
	}
	// The count is only for the board, and waits for a heartbeat.
	if player.Owned = p.toldPlayer.GetOwned(); p.every(&p.due.player, heartbeat) || !proto.Equal(player, p.toldPlayer) {
		player.Owned, p.toldPlayer, m.toldAt = uint32(m.owned), player, p.now
		for _, other := range p.members {
			other.to().Player = player
		}
	}
}
