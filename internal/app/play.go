package app

import (
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/scene/view"
)

// play turns the user's input into a body and a camera, and knows when that input is for something else.
type play struct {
	*visit
	desk.Player
	// heard is where an observer hears from, for other goroutines.
	heard atomic.Pointer[view.Pose]
	// halved means that the window is shared with a second view.
	halved bool

	// page and chat take the input while they are open.
	page page
	chat chat
	// toolbar keeps a card open only while the mouse is free.
	toolbar panel.Toolbar
	// pointing: the mouse and the steering keys work the panels, not the player.
	pointing bool
	// freed: a card or a flat item had the mouse in the last frame.
	freed bool
	// overPanel: the mouse was on a panel in the last frame.
	overPanel bool
}

// ears is where the player hears from, relative to their body. It is called on other goroutines.
func (p *play) ears() view.Pose {
	if p.can.act {
		return p.Pilot.Rig().Head
	}
	if pose := p.heard.Load(); pose != nil {
		return *pose
	}
	return view.Pose{Rotation: mgl32.QuatIdent()}
}

// captures says whether the mouse turns the head.
func (p *play) captures() bool {
	return !p.pointing && p.page == noPage && !p.chat.open && !p.FreesMouse() && p.Eye != desk.Above && !p.State.Headset && p.app.asking == noExit && p.app.options.Screenshot == ""
}

// route gives this frame's input to either the widgets or the player, and clears it for the other.
func (p *play) route(in *desk.Intent) {
	keys := &p.ui.In
	talk := in.Buttons[desk.Talk]
	if frees := p.FreesMouse(); frees != p.freed {
		// The mouse is the card's or the flat item's, and afterwards the head's again.
		p.freed, p.pointing = frees, p.can.seek && !frees
	}
	if p.captures() {
		p.toolbar.Close()
	}
	switch {
	case p.app.asking != noExit:
	case !p.app.focused && p.app.options.Screenshot == "":
		p.pointing = p.pointing || p.captures()
	case p.page != noPage:
		if in.Pressed(desk.Menu) || p.page == helpOverlay && in.Pressed(desk.Help) {
			p.page = noPage
		}
	case p.chat.open || p.ui.Typing() || p.Tools.Writing():
		if keys.Take(ebiten.KeyEscape) {
			p.chat.open = false
			p.Tools.Close()
			p.ui.Focus("")
		}
	case in.Pressed(desk.Menu) && p.toolbar.Open():
		keys.Keys = nil
		p.toolbar.Close()
	case in.Pressed(desk.Menu) && p.Back():
	case in.Pressed(desk.Menu):
		keys.Keys = nil
		p.open(playersPage)
	case in.Pressed(desk.Help):
		p.open(helpOverlay)
	case in.Pressed(desk.Pointer), p.pointing && keys.Take(ebiten.KeyEscape):
		keys.Keys, p.pointing = nil, !p.pointing
		p.ui.Focus("")
	case p.pointing && p.Eye != desk.Above && in.Pressed(desk.RightHand):
		// The click that takes the mouse back grabs nothing.
		p.pointing = false
	// While the mouse is free, Enter first presses whichever widget has the keys.
	case in.Pressed(desk.Chat) && p.can.act && (!p.pointing || p.ui.Focused() == ""):
		keys.Keys, keys.Runes, p.chat.open = nil, nil, true
	case p.pointing:
		p.toggles(in)
		if !p.app.gamepad {
			*in = in.Unaimed()
			p.Body.Relax()
			return
		}
	default:
		keys.Keys = nil
		p.toggles(in)
		return
	}
	*in = desk.Intent{}
	if !p.ui.Typing() && !p.app.gamepad {
		in.Buttons[desk.Talk] = talk
	}
	p.Body.Relax()
}

func (p *play) toggles(in *desk.Intent) {
	if in.Pressed(desk.Camera) && p.kind != replayed {
		p.setEye(p.Eye + 1)
	}
	if in.Pressed(desk.Plots) && p.hasPlots() {
		p.app.settings.Plots = !p.app.settings.Plots
	}
}

// follow gives the desk this frame of the room and the window.
func (p *play) follow() {
	p.Frame = desk.Frame{
		Now: p.now, Elapsed: p.elapsed, Stage: p.stage, View: &p.view, Me: p.me, Send: p.send, Notices: &p.notices,
		Size: sizeOf(p.pane(0)), Pointer: mgl32.Vec2{p.ui.In.Pointer.X, p.ui.In.Pointer.Y}, Gamepad: p.app.gamepad,
	}
	if !p.halved {
		p.Covered = mgl32.Vec2{leftColumn, rightColumn}
	}
}

// move moves the player and the camera.
func (p *play) move(in *desk.Intent) {
	p.Body.Sensitivity, p.Body.InvertLook = float32(p.app.settings.Sensitivity), p.app.settings.InvertLook
	p.Captured, p.OverWorld = p.captures(), p.page == noPage && !p.overPanel
	if p.kind != replayed || !p.borrowEyes(in) {
		p.Move(in)
	}
	if !p.can.act && p.Eye != desk.Above {
		p.heard.Store(new(p.Camera.Pose))
	}
}

func (p *play) open(next page) {
	p.page = next
	p.ui.Focus("Resume")
}
