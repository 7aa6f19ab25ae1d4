package desk

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/tools"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// RestingPitch looks a little down, at where things lie, and seatedPitch a little up, at where screens hang.
const RestingPitch, seatedPitch = -0.14, 0.12

// Frame is the room and the screen at one moment.
type Frame struct {
	Now time.Time
	// Elapsed is the seconds since the frame before.
	Elapsed float32
	Stage   *view.Stage
	View    *view.View
	// An observer's Me has no ID.
	Me view.Player
	// Send tells the player of any refusal, and says whether there was none.
	Send    func(*pb.Input) bool
	Notices *panel.Notices

	// Size is the picture's. Panels have Covered so much of its left and of its right.
	Size, Covered mgl32.Vec2
	// FieldOfView is the camera's, unless it is 0.
	FieldOfView float32
	// Pointer is where the mouse or a finger is. It turns the head while Captured, and is on no panel while OverWorld.
	Pointer             mgl32.Vec2
	Captured, OverWorld bool
	// Gamepad says which buttons hints should name.
	Gamepad bool
}

// Player is someone at a flat screen: their body, their camera, and the help that their hands get.
// Its owner sets Frame, and then calls Move.
type Player struct {
	Frame
	// Pilot is nil for an observer, whose camera is at Flying.
	Pilot  *pilot.Pilot
	Flying mgl32.Vec3
	State  pilot.State
	Body   Body
	// Region is the player's circle of influence as they want it, ahead of the world.
	Region view.Region

	Eye    Eye
	Camera drawlist.Camera
	// InHead says that the camera is so near the player's own head that it must not be drawn.
	InHead  bool
	Effects Effects
	// Tools is set by Equip. facing is the item, or the screen, that is flat before the player.
	Tools  *tools.Kit
	facing view.ThingID

	// hintSeconds is how long each hint has shown in a meeting.
	hintSeconds map[Hint]float32

	spotlight spotlight
	boom      float32
	crank     crank
	region    region
	rides     view.ThingID
}

// Start chooses the first view of a world.
func (p *Player) Start() {
	if p.View.Regions {
		p.Eye = Above
	}
	p.Flying = p.Stage.Min.Add(p.Stage.Max).Mul(0.5)
	p.Flying[1] = 0
	if len(p.View.Players) > 0 {
		p.Flying = p.View.Players[0].Position
	}
	p.Flying = p.Flying.Add(mgl32.Vec3{0, 3, 6})
	p.Body.Pitch, p.Camera.Rotation = RestingPitch, mgl32.QuatIdent()
}

// Move moves the player and the camera.
func (p *Player) Move(in *Intent) {
	p.react(in)
	p.followSpotlight(in)
	trigger := p.takeToolInput(in)
	if p.Pilot == nil {
		p.fly(in)
	} else {
		p.Body.Aiming = p.View.Shooting || trigger.Down
		p.play(in)
	}
	p.faceCamera()
	p.useTools(trigger)
}

func (p *Player) play(in *Intent) {
	if p.Me.Rides != 0 && p.Me.Rides != p.rides {
		// A rider starts by facing the way that the vehicle does.
		if p.Body.Yaw, p.Body.Pitch = 0, RestingPitch; p.Me.Seated {
			p.Body.Pitch = seatedPitch
		}
	}
	p.rides = p.Me.Rides
	if p.View.Regions {
		p.influence(in)
	}
	if p.Eye == Above {
		p.walkOnMap(in)
	}
	p.Pilot.Follow(p.View.Player(p.Me.ID))
	p.assist(in)
	p.State = p.Body.Drive(p.Pilot, p.Now, in)
	p.placeCamera()
	if in.Pressed(WalkThere) || in.Pressed(Teleport) {
		spot, found := p.spot()
		switch {
		case !found:
			p.Notices.Add(p.Now, "Point at the ground where you want to go.", palette.Muted)
		case in.Pressed(Teleport):
			p.Pilot.Teleport(spot)
		default:
			p.Travel(spot)
		}
	}
}

// react acts on the keys that react and raise a hand.
func (p *Player) react(in *Intent) {
	if p.Pilot == nil {
		return
	}
	for reaction := view.ThumbsUp; reaction <= view.Puzzled; reaction++ {
		if in.Pressed(ThumbsUp + Action(reaction-view.ThumbsUp)) {
			p.Send(panel.React(reaction))
		}
	}
	if in.Pressed(RaiseHand) {
		p.Send(panel.ToggleHand(&p.Me))
	}
}

// Travel has the world walk the player to a place.
func (p *Player) Travel(to mgl32.Vec3) {
	if p.Send(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: scene.Millis(p.within(to))}}}) {
		p.Effects.List = p.Effects.List.With(panel.Effect{Began: p.Now, Destination: true, At: to, Colour: p.Me.Colour})
	}
}

// Holding says whether either hand holds something.
func (p *Player) Holding() bool {
	return p.State.Hands[view.Left].Held != 0 || p.State.Hands[view.Right].Held != 0
}

// Avatars says how to add them to this player's view. Ghosts are the hands as they are now, ahead of the delay.
func (p *Player) Avatars(ghosts bool) scene.AvatarOptions {
	options := scene.AvatarOptions{Me: p.Me.ID, FirstPerson: p.InHead}
	if ghosts && p.Pilot != nil && p.Eye != Above {
		options.Ghost = &p.State.Rig
	}
	return options
}

// within is the nearest point that players can reach.
func (p *Player) within(point mgl32.Vec3) mgl32.Vec3 {
	for _, axis := range [...]int{0, 2} {
		point[axis] = mgl32.Clamp(point[axis], p.Stage.Min[axis], p.Stage.Max[axis])
	}
	return point
}
