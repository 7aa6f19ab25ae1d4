package app

import (
	"context"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/feeds"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/tools"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/internal/vr/headset"
	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/scene"
)

// parts each own one thing that the user can do in a room. The HUD and the menu show them all.
type parts struct {
	*visit
	play      *play
	speech    *speech
	recording *ownRecording
	tour      *tour
	lab       *lab
	split     *split
	files     *files
}

// room is the screen on which one plays. It makes the parts, and gives each its turn in a frame.
type room struct {
	parts
	renderer *render.Renderer
	events   *events
	hud      *hud
	menu     *menu
	asked    *questionnaire
	// sharer is nil for a player who cannot share.
	sharer *feeds.Sharer
}

func newRoom(a *app, s *session, now time.Time) (*room, error) {
	v := newVisit(a, s, now)
	p := &play{visit: v}
	all := parts{
		visit: v, play: p, speech: &speech{visit: v, play: p}, recording: &ownRecording{visit: v},
		tour: &tour{visit: v, play: p}, lab: &lab{visit: v, links: links{visit: v}}, split: &split{visit: v, play: p},
		files: &files{visit: v, play: p, transfers: tools.NewTransfers()},
	}
	r := &room{parts: all, hud: &hud{parts: all, tuning: tuning{visit: v}}}
	r.menu = &menu{hud: r.hud, inviting: inviting{visit: v}}
	r.asked = &questionnaire{visit: v, play: p}
	var err error
	if r.renderer, err = render.New(r.stage); err != nil {
		return nil, err
	}
	r.renderer.Scale = 1
	r.hud.minimap = ebiten.NewImageFromImage(s.overhead.Image)
	r.look()
	if r.can.act {
		p.Pilot = pilot.New(s.seat)
		s.own = append(s.own, p.Pilot.Close)
		var room headset.Room = s.seat
		if s.client != nil && !r.can.moderate {
			// The wrapper hides the client's Moderate, so that the headset does not offer it either.
			room = struct {
				headset.Room
				video.Source
			}{room, s.client}
		}
		a.headset.Enter(room, p.Pilot, v.gallery)
	}
	var pick func()
	if r.can.addFiles {
		pick = r.files.pick
	}
	p.Equip(v.gallery, pick)
	r.fillToolbar()
	a.voice.Enter(s.feed, p.ears)
	if r.can.speak {
		a.voice.SetMode(voice.Mode(index(voiceModes, a.settings.Voice)))
	}
	r.ui.Focus("")
	p.startEye()
	r.events = listen(s.feed)
	if r.tour.offered() && !a.settings.Toured {
		r.tour.begin(now)
	}
	p.pointing = r.can.seek
	if s.kind == joined {
		r.nearby = start(a.ctx, func(ctx context.Context) (*cluster, error) { return look(ctx, s.ticket) })
	}
	if s.made {
		p.open(invitePage)
	}
	return r, nil
}

// fillToolbar gives the toolbar what this session can do.
func (r *room) fillToolbar() {
	p, bar := r.play, &r.play.toolbar
	bar.Leave = func() { r.app.exit(toLobby) }
	if r.can.speak {
		bar.Mute = r.speech.toggleMute
		r.sharer = &feeds.Sharer{Room: r.client, Devices: new(feeds.Displays), Pages: &r.pages, Notices: &r.notices}
		r.sharer.Offer(bar)
	}
	if r.can.act {
		bar.Chat = func() { p.chat.open = !p.chat.open }
	}
	if r.can.invite {
		bar.Invite = func() { p.open(invitePage) }
	}
}

// close frees what belongs to the window's goroutine. The session closes later.
func (r *room) close() {
	if trials := r.lab.study.session; trials != nil {
		r.own = append(r.own, quietly(trials.Close))
	}
	r.recording.stopRecording()
	r.sharer.Close()
	r.split.stop()
	r.files.transfers.Close()
	r.events.stop()
	r.app.headset.Leave()
	r.app.voice.SetMode(voice.Muted)
	r.app.voice.Leave()
	r.gallery.Close()
	r.renderer.Close()
	r.hud.minimap.Deallocate()
}

func (r *room) look() {
	r.feed.View(&r.view)
	r.split.lookAtTwin()
	if r.kind != replayed {
		r.status = r.seat.Status()
	}
	if me := r.view.Player(r.feed.Me()); me != nil {
		r.me, r.pages.Me = *me, me.ID
	}
	r.play.follow()
}

func (r *room) frame(in *desk.Intent) {
	now := r.ui.In.Now
	r.now, r.elapsed = now, float32(min(now.Sub(r.now), time.Second/4).Seconds())
	r.look()
	r.app.chooser.Follow(now, r.pages)
	r.events.drain(r.hear)
	r.play.chat.log.Follow(now, &r.view)
	r.files.add(r.ui.In.Dropped)
	r.hud.metrics.Sample(now, r.pages.Room)
	r.recording.watchRecording()
	r.sharer.Update(now)
	r.lab.sendConditions()
	r.lab.study.collect()
	r.play.steerReplay(in)
	r.play.route(in)
	r.asked.follow()
	r.speech.speak(in)
	r.play.move(in)
	r.tour.advance(in)

	options := r.play.Avatars(!r.pages.Hidden().GetHideGhosts())
	if r.kind == replayed {
		scene.AddAvatars(&r.view, r.stage, scene.AvatarOptions{Me: r.replay.eyes, FirstPerson: true})
	} else {
		scene.AddAvatars(&r.view, r.stage, options)
	}
	r.play.AddEffects()
	r.feeds.Look(now, r.play.Camera.Viewpoint(r.play.Size.Mul(r.ui.Scale)))
	r.gallery.HideCameras(r.play.Facing())
	r.gallery.Show(&r.view, r.play.Camera.Position)
	r.split.addAvatars(options)

	r.ui.Inert(r.play.page != noPage || r.play.captures(), r.hud.draw)
	r.menu.draw()
	r.asked.draw()
	r.ui.Inert(r.play.captures(), r.hud.drawBadge)
	r.play.overPanel = r.ui.Covered()
}

// pace sets the 3D resolution. A flat board or slide is for reading, so it keeps the window's own however slow that is.
func (r *room) pace(scale float32) {
	if r.renderer.Scale = scale; r.play.Facing() {
		r.renderer.Scale = max(scale, 1)
	}
}

// drawWorld draws the one picture, or the two.
func (r *room) drawWorld(screen *ebiten.Image) {
	if !r.split.on() {
		r.renderer.Draw(screen, &r.view, render.Camera(r.play.Camera))
		return
	}
	left, right := screen.Bounds(), screen.Bounds()
	left.Max.X, right.Min.X = left.Dx()/2, right.Max.X-left.Dx()/2
	r.renderer.Draw(screen.SubImage(left).(*ebiten.Image), &r.view, render.Camera(r.play.Camera))
	r.renderer.Draw(screen.SubImage(right).(*ebiten.Image), &r.split.twinView, render.Camera(r.split.twinCamera))
}
