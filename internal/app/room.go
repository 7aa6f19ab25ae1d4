package app

import (
	"context"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// restingPitch looks a little down, at where things lie.
const restingPitch = -0.14

// room is the screen on which one plays.
type room struct {
	*session
	app      *app
	ui       *ui.Context
	stage    *view.Stage
	renderer *render.Renderer
	minimap  *ebiten.Image
	entered  time.Time

	// What is so in this frame. An observer's me has no ID.
	now     time.Time
	elapsed float32
	view    view.View
	me      view.Player
	status  client.Status
	state   pilot.State
	camera  render.Camera

	// pilot is nil for an observer.
	pilot *pilot.Pilot
	body  desk.Body
	crank crank
	eye   eye
	// pointing: the mouse and the steering keys work the panels, not the player.
	pointing bool
	// overPanel: the mouse was on a panel in the last frame.
	overPanel bool
	page      page
	// panels are the sides that the last frame filled, where no label is drawn.
	panels [2]ui.Rect

	// nearby finds the other sites of a room on real relays.
	nearby *task[*cluster]

	events  *events
	notices panel.Notices
	effects effects
	metrics metrics
	chat    chat
	tour    tour
	region  region
	tuning  tuning
	speech  voice.State
	pushed  bool
	taping  taping
	split   split

	// What the menu is in the middle of.
	copied    string
	copiedAt  time.Time
	copyError error
	kicking   view.PlayerID
	closing   *task[bool]
	sure      bool
	renewing  bool
	lab       lab
	study     study
	links     links
	moveTo    string
}

func newRoom(a *app, s *session, now time.Time) (*room, error) {
	r := &room{session: s, app: a, ui: &a.ui, stage: s.feed.Stage(), entered: now, now: now}
	var err error
	if r.renderer, err = render.New(r.stage); err != nil {
		return nil, err
	}
	r.renderer.Scale = 1
	r.minimap = ebiten.NewImageFromImage(s.overhead.Image)
	r.look()
	if s.feed.Me() != 0 {
		r.pilot = pilot.New(s.seat)
		s.own = append(s.own, r.pilot.Close)
		a.headset.Enter(s.seat, r.pilot)
	}
	a.voice.Enter(s.feed, r.ears)
	if r.pilot != nil && s.client != nil {
		a.voice.SetMode(voice.Mode(index(voiceModes, a.settings.Voice)))
	}
	r.body.Pitch = restingPitch
	r.ui.Focus("")
	r.startEye()
	r.events = listen(s.feed)
	if r.canTour() && !a.settings.Toured {
		r.tour.begin(now)
	}
	r.pointing = s.replay != nil
	if s.client != nil && s.relay == nil && s.continent == nil {
		r.nearby = start(a.ctx, func(ctx context.Context) (*cluster, error) { return look(ctx, s.ticket) })
	}
	if s.made {
		r.open(invitePage)
	}
	return r, nil
}

// close frees what belongs to the window's goroutine. The session closes later.
func (r *room) close() {
	if trials := r.study.session; trials != nil {
		r.own = append(r.own, quietly(trials.Close))
	}
	r.stopRecording()
	r.stopSplit()
	r.events.stop()
	r.app.headset.Leave()
	r.app.voice.SetMode(voice.Muted)
	r.app.voice.Leave()
	r.renderer.Close()
	r.minimap.Deallocate()
}

// ears is where the player hears from, relative to their body. It is called on other goroutines.
func (r *room) ears() view.Pose {
	if r.pilot != nil {
		return r.pilot.Rig().Head
	}
	if pose := r.eye.heard.Load(); pose != nil {
		return *pose
	}
	return view.Pose{Rotation: mgl32.QuatIdent()}
}

// captures says whether the mouse turns the head.
func (r *room) captures() bool {
	return !r.pointing && r.page == noPage && !r.chat.open && r.eye.mode != above && !r.state.Headset && r.app.asking == noExit && r.app.options.Screenshot == ""
}

func (r *room) look() {
	r.feed.View(&r.view)
	r.lookAtTwin()
	if r.seat != nil {
		r.status = r.seat.Status()
	}
	if me := r.view.Player(r.feed.Me()); me != nil {
		if me.Rides != 0 && me.Rides != r.me.Rides {
			// A rider starts by facing the way that the vehicle does.
			r.body.Yaw, r.body.Pitch = 0, restingPitch
		}
		r.me = *me
	}
}

func (r *room) frame(in *desk.Intent) {
	now := r.ui.In.Now
	r.now, r.elapsed = now, float32(min(now.Sub(r.now), time.Second/4).Seconds())
	r.look()
	r.events.drain(r.hear)
	r.metrics.sample(now, &r.status, r.view.Gauges)
	r.watchRecording()
	r.sendConditions()
	r.study.collect()
	r.steerReplay(in)
	r.route(in)
	r.speak(in)
	r.play(in)
	r.advanceTour(in)

	options := scene.AvatarOptions{Me: r.me.ID, FirstPerson: r.eye.inHead}
	if r.pilot != nil && r.eye.mode != above && !r.panel().Hidden().GetHideGhosts() {
		options.Ghost = &r.state.Rig
	}
	if r.replay != nil {
		r.replay.AddAvatars(&r.view, scene.AvatarOptions{Me: r.replay.eyes, FirstPerson: true})
	} else {
		scene.AddAvatars(&r.view, options)
	}
	r.decorate()
	r.dressSplit(options)

	r.ui.Inert(r.page != noPage || r.captures(), r.drawHUD)
	r.drawPage()
	r.overPanel = r.ui.Covered()
}

// route gives this frame's input to either the widgets or the player, and clears it for the other.
func (r *room) route(in *desk.Intent) {
	keys := &r.ui.In
	talk := in.Buttons[desk.Talk]
	switch {
	case r.app.asking != noExit:
	case !r.app.focused && r.app.options.Screenshot == "":
		r.pointing = r.pointing || r.captures()
	case r.page != noPage:
		if in.Pressed(desk.Menu) || r.page == helpOverlay && in.Pressed(desk.Help) {
			r.page = noPage
		}
	case r.chat.open || r.ui.Typing():
		if keys.Take(ebiten.KeyEscape) {
			r.chat.open = false
			r.ui.Focus("")
		}
	case in.Pressed(desk.Menu):
		keys.Keys = nil
		r.open(playersPage)
	case in.Pressed(desk.Help):
		r.open(helpOverlay)
	case in.Pressed(desk.Pointer), r.pointing && keys.Take(ebiten.KeyEscape):
		keys.Keys, r.pointing = nil, !r.pointing
		r.ui.Focus("")
	case r.pointing && r.eye.mode != above && in.Pressed(desk.RightHand):
		// The click that takes the mouse back grabs nothing.
		r.pointing = false
	case r.pointing:
		r.toggles(in)
		if !r.app.gamepad {
			*in = desk.Intent{Walk: in.Walk}
			in.Buttons[desk.Talk] = talk
			r.body.Relax()
			return
		}
	case in.Pressed(desk.Chat) && r.pilot != nil:
		keys.Keys, keys.Runes, r.chat.open = nil, nil, true
	default:
		keys.Keys = nil
		r.toggles(in)
		return
	}
	*in = desk.Intent{}
	if !r.ui.Typing() && !r.app.gamepad {
		in.Buttons[desk.Talk] = talk
	}
	r.body.Relax()
}

func (r *room) toggles(in *desk.Intent) {
	if in.Pressed(desk.Camera) && r.replay == nil {
		r.setEye(r.eye.mode + 1)
	}
	if in.Pressed(desk.Plots) && r.hasPlots() {
		r.app.settings.Plots = !r.app.settings.Plots
	}
}

// play moves the player and the camera.
func (r *room) play(in *desk.Intent) {
	r.body.Sensitivity, r.body.InvertLook = float32(r.app.settings.Sensitivity), r.app.settings.InvertLook
	if r.replay != nil && r.borrowEyes(in) {
		return
	}
	if r.pilot == nil {
		r.fly(in)
		return
	}
	if r.view.Regions {
		r.influence(in)
	}
	if r.eye.mode == above {
		r.walkOnMap(in)
	}
	r.pilot.Follow(r.view.Player(r.me.ID))
	r.assist(in)
	r.state = r.body.Drive(r.pilot, r.now, in)
	r.placeCamera()
	if in.Pressed(desk.WalkThere) || in.Pressed(desk.Teleport) {
		spot, found := r.spot()
		switch {
		case !found:
			r.notices.Add(r.now, "Point at the ground where you want to go.", palette.Muted)
		case in.Pressed(desk.Teleport):
			r.pilot.Teleport(spot)
		default:
			r.travel(spot)
		}
	}
}

func (r *room) travel(to mgl32.Vec3) {
	if r.send(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: scene.Millis(r.within(to))}}}) {
		r.effects.add(effect{kind: destination, began: r.now, at: to, colour: r.me.Colour})
	}
}

// within is the nearest point that players can reach.
func (r *room) within(p mgl32.Vec3) mgl32.Vec3 {
	for _, axis := range [...]int{0, 2} {
		p[axis] = mgl32.Clamp(p[axis], r.stage.Min[axis], r.stage.Max[axis])
	}
	return p
}

// send tells the player if an input is refused.
func (r *room) send(input *pb.Input) bool { return r.report(r.seat.Send(input)) }

// report shows an error, and says whether there was none.
func (r *room) report(err error) bool {
	if err != nil {
		r.notices.Add(r.now, panel.Sentence(err), palette.Bad)
	}
	return err == nil
}

// panel words this frame.
func (r *room) panel() panel.Room {
	return panel.Room{View: &r.view, Me: r.me.ID, Status: &r.status, SiteName: city}
}
