package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/desk"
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

	mixer   *sound.Mixer
	voice   *voice.Voice
	headset *headset.Headset
	link    link
	sites   sites

	lobby *lobby
	room  *room
	// entering is the way into a room, and doing says in words what it is.
	entering *task[*session]
	doing    string
	// rehearsal loads the stage of a room that is being started.
	rehearsal *task[*view.Stage]
	// leaving is closed once every room that was left has freed its ports.
	leaving <-chan struct{}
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
	if a.settings.Microphone != "" {
		a.voice.SetDevice(a.settings.Microphone)
	}
	a.headset = headset.New(headset.Config{Dir: dir, Sites: a.sites.list, Choose: a.sites.choose, Voice: a.voice})
	a.lobby = newLobby(a)
	if err != nil {
		a.lobby.problem = sentence(err)
	}
	if options.Invite != "" {
		a.lobby.invite.Reset(options.Invite)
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
	if a.room != nil && a.room.seat != nil && closed(a.room.seat.Done()) {
		err := a.room.seat.Err()
		a.abandon()
		a.leave()
		a.fail(err)
	}
	a.ui.Begin(in)
	if a.room != nil {
		a.room.frame(intent)
	} else {
		a.lobby.frame()
	}
	a.ui.End()
	if a.room != nil && a.room.left {
		a.abandon()
		a.leave()
	}
	a.offerSites()
	if in.Now.After(a.saveAt) {
		a.saveAt = in.Now.Add(saveEvery)
		a.save()
	}
}

// player is who the user is in a room.
func (a *app) player() client.Options {
	name := settings.CleanName(a.lobby.name.Text())
	if name == "" {
		name = a.settings.Name
	}
	return client.Options{Name: name, Colour: ui.RGB(a.settings.Colour)}
}

// enter starts on the way into a room, in the background.
func (a *app) enter(doing string, open func(context.Context, *session) error) {
	a.abandon()
	a.doing, a.lobby.problem = doing, ""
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

func (a *app) arrive(now time.Time) {
	s, err := a.entering.result, a.entering.err
	a.entering = nil
	if err == nil {
		a.lobby.dialogue, a.lobby.tip = nil, ""
		if a.room != nil {
			s.inherit(a.room.session)
			a.leave()
		}
		if a.room, err = newRoom(a, s, now); err != nil {
			a.later(s.close)
		}
	}
	if path := a.options.Record; err == nil && path != "" && s.client != nil {
		// Whoever asked for a recording must not play on in the belief that there is one.
		a.options.Record = ""
		if a.fatal = a.room.record(path); a.fatal != nil {
			a.leave()
		}
	}
	if err != nil {
		a.fail(err)
	}
}

func (a *app) fail(err error) {
	switch {
	case errors.Is(err, context.Canceled):
	case a.room != nil:
		a.room.notices.add(a.room.now, sentence(err), ui.Bad)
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
		a.room = nil
		r.close()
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
	// A screenshot is a script's doing, and changes nothing.
	if a.settings == a.saved || a.options.Screenshot != "" {
		return
	}
	a.saved = a.settings
	if err := settings.Save(a.dir, a.settings); err != nil && a.lobby.problem == "" {
		a.lobby.problem = sentence(err)
	}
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
