package app

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// restingPitch looks a little down, at where things lie.
const restingPitch = -0.14

// play turns the user's input into a body and a camera, and knows when that input is for something else.
type play struct {
	*visit
	// pilot is set if the user can act.
	pilot  *pilot.Pilot
	state  pilot.State
	body   desk.Body
	crank  crank
	region region

	eye     eye
	camera  render.Camera
	effects effects
	// halved means that the window is shared with a second view.
	halved bool

	// page and chat take the input while they are open.
	page page
	chat chat
	// pointing: the mouse and the steering keys work the panels, not the player.
	pointing bool
	// overPanel: the mouse was on a panel in the last frame.
	overPanel bool
}

// ears is where the player hears from, relative to their body. It is called on other goroutines.
func (p *play) ears() view.Pose {
	if p.can.act {
		return p.pilot.Rig().Head
	}
	if pose := p.eye.heard.Load(); pose != nil {
		return *pose
	}
	return view.Pose{Rotation: mgl32.QuatIdent()}
}

// captures says whether the mouse turns the head.
func (p *play) captures() bool {
	return !p.pointing && p.page == noPage && !p.chat.open && p.eye.mode != above && !p.state.Headset && p.app.asking == noExit && p.app.options.Screenshot == ""
}

// route gives this frame's input to either the widgets or the player, and clears it for the other.
func (p *play) route(in *desk.Intent) {
	keys := &p.ui.In
	talk := in.Buttons[desk.Talk]
	switch {
	case p.app.asking != noExit:
	case !p.app.focused && p.app.options.Screenshot == "":
		p.pointing = p.pointing || p.captures()
	case p.page != noPage:
		if in.Pressed(desk.Menu) || p.page == helpOverlay && in.Pressed(desk.Help) {
			p.page = noPage
		}
	case p.chat.open || p.ui.Typing():
		if keys.Take(ebiten.KeyEscape) {
			p.chat.open = false
			p.ui.Focus("")
		}
	case in.Pressed(desk.Menu):
		keys.Keys = nil
		p.open(playersPage)
	case in.Pressed(desk.Help):
		p.open(helpOverlay)
	case in.Pressed(desk.Pointer), p.pointing && keys.Take(ebiten.KeyEscape):
		keys.Keys, p.pointing = nil, !p.pointing
		p.ui.Focus("")
	case p.pointing && p.eye.mode != above && in.Pressed(desk.RightHand):
		// The click that takes the mouse back grabs nothing.
		p.pointing = false
	case p.pointing:
		p.toggles(in)
		if !p.app.gamepad {
			*in = desk.Intent{Walk: in.Walk}
			in.Buttons[desk.Talk] = talk
			p.body.Relax()
			return
		}
	case in.Pressed(desk.Chat) && p.can.act:
		keys.Keys, keys.Runes, p.chat.open = nil, nil, true
	default:
		keys.Keys = nil
		p.toggles(in)
		return
	}
	*in = desk.Intent{}
	if !p.ui.Typing() && !p.app.gamepad {
		in.Buttons[desk.Talk] = talk
	}
	p.body.Relax()
}

func (p *play) toggles(in *desk.Intent) {
	if in.Pressed(desk.Camera) && p.kind != replayed {
		p.setEye(p.eye.mode + 1)
	}
	if in.Pressed(desk.Plots) && p.hasPlots() {
		p.app.settings.Plots = !p.app.settings.Plots
	}
}

// move moves the player and the camera.
func (p *play) move(in *desk.Intent) {
	p.body.Sensitivity, p.body.InvertLook = float32(p.app.settings.Sensitivity), p.app.settings.InvertLook
	if p.kind == replayed && p.borrowEyes(in) {
		return
	}
	if !p.can.act {
		p.fly(in)
		return
	}
	if p.view.Regions {
		p.influence(in)
	}
	if p.eye.mode == above {
		p.walkOnMap(in)
	}
	p.pilot.Follow(p.view.Player(p.me.ID))
	p.assist(in)
	p.state = p.body.Drive(p.pilot, p.now, in)
	p.placeCamera()
	if in.Pressed(desk.WalkThere) || in.Pressed(desk.Teleport) {
		spot, found := p.spot()
		switch {
		case !found:
			p.notices.Add(p.now, "Point at the ground where you want to go.", palette.Muted)
		case in.Pressed(desk.Teleport):
			p.pilot.Teleport(spot)
		default:
			p.travel(spot)
		}
	}
}

func (p *play) travel(to mgl32.Vec3) {
	if p.send(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: scene.Millis(p.within(to))}}}) {
		p.effects.list = p.effects.list.With(panel.Effect{Began: p.now, Destination: true, At: to, Colour: p.me.Colour})
	}
}

func (p *play) holding() bool {
	return p.state.Hands[view.Left].Held != 0 || p.state.Hands[view.Right].Held != 0
}

func (p *play) open(next page) {
	p.page = next
	p.ui.Focus("Resume")
}
