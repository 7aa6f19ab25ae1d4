package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/internal/vr/headset"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/peer"
	"github.com/tandem-vr/tandem/scene/view"
)

// saveEvery spaces the writes of settings that keep changing, as under a slider.
const saveEvery = time.Second

// app is the lobby or a room, and what lasts between them. It belongs to the window's goroutine.
type app struct {
	ctx     context.Context
	options Options
	ui      ui.Context
	// gamepad says which buttons hints should name.
	gamepad, focused, quit bool

	dir             string
	settings, saved settings.Settings
	saveAt          time.Time
	// key is the installation's, by which rooms know this player again.
	key []byte

	mixer   *sound.Mixer
	voice   *voice.Voice
	headset *headset.Headset
	link    link
	sites   sites

	chooser chooser

	lobby *lobby
	room  *room
	// entering is the session that is being opened, and doing says in words what is happening.
	entering *task[*session]
	doing    string
	// waiting means that the host has yet to let the player in.
	waiting atomic.Bool
	// warmingUp loads the stage of a room that is being started, so that its shaders can be compiled early.
	warmingUp *task[*view.Stage]
	// buildPage, unless nil, readies the page for browsers, and buildingPage is its run.
	buildPage    func() error
	buildingPage *task[bool]
	// opened brings the invites that the system asks a running app to open.
	opened <-chan string
	// followAt is the earliest that a room that has moved may be followed.
	followAt time.Time
	// leaving is closed once every room that was left has freed its ports.
	leaving <-chan struct{}
	// asking is the exit that a host has yet to confirm, and exiting the one to take after this frame.
	asking, exiting exit
	// fatal is a failure to do what the command line asked, which ends the app.
	fatal error
}

func newApp(ctx context.Context, options Options, dir string, clipboard ui.Clipboard, mixer *sound.Mixer) *app {
	left := make(chan struct{})
	close(left)
	a := &app{ctx: ctx, options: options, dir: dir, leaving: left, focused: true, mixer: mixer, voice: voice.New(mixer)}
	a.ui.Clipboard = clipboard
	var err error
	a.settings, err = settings.Load(dir)
	a.voice.CancelEcho(!a.settings.KeepEcho)
	if a.settings.Microphone != "" {
		a.voice.SetDevice(a.settings.Microphone)
	}
	a.chooser = chooser{Chooser: panel.NewChooser(a.settings.Appearance), ui: &a.ui}
	a.headset = headset.New(headset.Config{Chooser: a.chooser.Chooser, Dir: dir, Sites: a.sites.list, Choose: a.sites.choose, Voice: a.voice})
	a.lobby = newLobby(a)
	a.lobby.failed(err)
	// A run for a screenshot has no key, so that it cannot take over the user's seat.
	if options.Screenshot == "" {
		a.key, err = settings.Key(dir)
		a.lobby.failed(err)
	}
	if options.Invite != "" {
		a.lobby.invite.Reset(options.Invite)
		a.ui.Focus(string(joinWay))
		a.join(options.Invite, "")
	}
	if options.Peer != nil {
		a.enter("Opening the arena…", func(_ context.Context, s *session) error {
			s.sitAsPeer(options.Peer)
			return nil
		})
	}
	if options.Replay != "" {
		a.watch(options.Replay)
	}
	return a
}

// frame acts on one frame's input and lays out what to draw.
func (a *app) frame(in ui.Input, intent *desk.Intent) {
	if a.entering.finished() {
		a.arrive(in.Now)
	}
	if a.room != nil && a.room.kind != replayed && closed(a.room.seat.Done()) {
		err := a.room.seat.Err()
		a.abandon()
		a.leave()
		a.fail(err)
	}
	if a.entering != nil && a.waiting.Load() {
		a.doing = "Waiting for the host to let you in…"
	}
	a.takeOpened()
	a.followInvite()
	a.followMove(in.Now)
	a.ui.Begin(in)
	switch {
	case a.room == nil:
		a.lobby.frame()
	case a.asking != noExit:
		a.ui.Inert(true, func() { a.room.frame(new(desk.Intent)) })
		a.drawExitQuestion()
	default:
		a.room.frame(intent)
	}
	a.ui.End()
	a.followExit()
	a.offerSites()
	if in.Now.After(a.saveAt) {
		a.saveAt = in.Now.Add(saveEvery)
		a.save()
	}
}

// player is who the user is in a room.
func (a *app) player() client.Options {
	name := cmp.Or(settings.CleanName(a.lobby.name.Text()), a.settings.Name)
	return client.Options{Name: name, Colour: palette.RGB(a.settings.Colour), Installation: a.key, Waiting: func() { a.waiting.Store(true) }}
}

// enter starts on the way into a room, in the background.
func (a *app) enter(doing string, open func(context.Context, *session) error) {
	a.abandon()
	a.doing, a.lobby.problem = doing, ""
	a.waiting.Store(false)
	leaving := a.leaving
	a.entering = start(a.ctx, func(ctx context.Context) (*session, error) {
		<-leaving
		return openSession(ctx, open)
	})
}

// join enters a room through a site, or with none through the invite's own.
func (a *app) join(invite, site string) {
	if peer.IsInvite(invite) {
		a.playAsPeer(invite)
		return
	}
	player, hop := a.player(), a.options.LastHop
	player.Observer = a.lobby.observe
	a.enter("Joining the room…", func(ctx context.Context, s *session) error {
		return s.join(ctx, through(ctx, invite, site), player, hop)
	})
}

// rejoin enters a recent room. It was reached before, so if it does not answer the error leaves out the advice on routers.
func (a *app) rejoin(room settings.Room) {
	player := a.player()
	a.enter("Joining the room…", func(ctx context.Context, s *session) error {
		err := s.join(ctx, room.Invite, player, a.options.LastHop)
		if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Reason == client.ReasonUnreachable {
			return errors.New("that room does not answer. Try again when its host is back, or ask them for a new invite")
		}
		return err
	})
}

func (a *app) arrive(now time.Time) {
	s, err := a.entering.result, a.entering.err
	a.entering = nil
	if err == nil {
		a.lobby.dialogue = nil
		replaces := ""
		if a.room != nil {
			replaces = a.room.ticket
			s.inherit(a.room.session)
			a.leave()
		}
		if a.room, err = newRoom(a, s, now); err != nil {
			a.later(s.close)
		} else {
			a.remember(replaces)
		}
	}
	if path := a.options.Record; err == nil && path != "" && a.room.can.record {
		// Whoever asked for a recording must not play on in the belief that there is one.
		a.options.Record = ""
		if a.fatal = a.room.recording.record(path); a.fatal != nil {
			a.leave()
		}
	}
	if err != nil {
		a.fail(err)
	}
}

// takeOpened joins an invite from the system. A player who is in a room keeps their seat, and finds the invite in the lobby.
func (a *app) takeOpened() {
	select {
	case invite := <-a.opened:
		if a.lobby.invite.SetText(invite); a.room == nil {
			a.join(invite, "")
		} else {
			a.room.notices.Add(a.room.now, "An invite is waiting in the lobby. Leave this room to join it.", palette.Blue)
		}
	default:
	}
}

// followInvite takes up a new invite that the host has issued.
func (a *app) followInvite() {
	if r := a.room; r != nil && r.kind.onRelay() {
		if old, ticket := r.ticket, r.client.Invite(); ticket != old {
			r.ticket, r.invite = ticket, client.GuestInvite(ticket)
			a.remember(old)
		}
	}
}

// remember keeps what is needed to come back to the room, in place of an older invite to it.
func (a *app) remember(replaces string) {
	switch r := a.room; {
	case r.kind == hosted:
		a.settings.LastPort, a.lobby.recent.hosted = portOf(r.relay), r.now
	case r.kind == joined && a.options.Screenshot == "":
		room := settings.Room{Invite: r.ticket, Host: r.status.Host, Name: client.RoomName(r.ticket), World: r.stage.Title, Site: r.status.Site, Visited: r.now}
		for _, p := range r.view.Players {
			if p.ID != r.me.ID && len(room.With) < 3 {
				room.With = append(room.With, p.Name)
			}
		}
		if err := a.lobby.recent.add(room, replaces); err != nil {
			a.fail(err)
		}
	}
}

func (a *app) fail(err error) {
	switch {
	case errors.Is(err, context.Canceled):
	case a.room != nil:
		a.room.report(err)
	default:
		if a.options.Screenshot != "" {
			a.fatal = err
		}
		a.lobby.failed(err)
	}
}

// abandon gives up on entering a room.
func (a *app) abandon() {
	if t := a.entering; t != nil {
		a.entering = nil
		t.cancel()
		a.later(func() {
			if <-t.done; t.result != nil {
				t.result.close()
			}
		})
	}
}

func (a *app) leave() {
	if r := a.room; r != nil {
		a.room, a.asking = nil, noExit
		r.close()
		a.ui.Focus("")
		a.later(r.session.close)
	}
}

// later does slow tidying in the background, in order.
func (a *app) later(tidy func()) {
	before, done := a.leaving, make(chan struct{})
	a.leaving = done
	go func() {
		defer close(done)
		<-before
		tidy()
	}()
}

func (a *app) save() {
	a.settings.Appearance = a.chooser.Kept()
	// A run for a screenshot must not change the user's settings.
	if a.settings == a.saved || a.options.Screenshot != "" {
		return
	}
	if err := settings.Save(a.dir, a.saved, a.settings); a.lobby.problem == "" {
		a.lobby.failed(err)
	}
	a.saved = a.settings
}

func (a *app) close() {
	a.save()
	a.stopXR()
	a.abandon()
	a.leave()
	<-a.leaving
	// The process is ending, so nobody is left to tell of a failure.
	_ = a.headset.Close()
	a.voice.Close()
	a.mixer.Close()
}

// index is where a value is in a list, or 0.
func index[T comparable](list []T, value T) int { return max(0, slices.Index(list, value)) }
