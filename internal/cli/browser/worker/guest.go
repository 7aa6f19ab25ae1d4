package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"image"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/internal/cli/browser/dom"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/feeds"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/internal/vr/headset"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/wire"
)

// kept is what a browser keeps between visits.
type kept struct {
	// Key is the browser's own, by which a room knows this player again.
	Key         []byte          `json:"key"`
	Colour      uint32          `json:"colour"`
	Appearance  string          `json:"appearance,omitempty"`
	Sensitivity float64         `json:"sensitivity"`
	Volume      float64         `json:"volume"`
	InvertLook  bool            `json:"invert_look"`
	ThirdPerson bool            `json:"third_person"`
	PushToTalk  bool            `json:"push_to_talk"`
	Headset     json.RawMessage `json:"headset,omitempty"`
}

// readKept gives the defaults for whatever cannot be read.
func readKept(text string) kept {
	random := make([]byte, 33)
	_, _ = rand.Read(random) // It never fails.
	k := kept{Colour: settings.Colours[int(random[32])%(len(settings.Colours)-1)], Sensitivity: 1, Volume: 0.8}
	if _ = json.Unmarshal([]byte(text), &k); len(k.Key) < 16 {
		k.Key = random[:32]
	}
	k.Sensitivity = min(max(k.Sensitivity, settings.MinSensitivity), settings.MaxSensitivity)
	return k
}

// guest is a player who has only the page. Outside a room they stand at its door.
type guest struct {
	*core
	// link leads to the room through the page's own relay, with the newest key.
	link, name string
	// moved means that the link now leads to another relay than the page's, which only a WebSocket may reach.
	moved   bool
	kept    kept
	saved   string
	painter dom.Painter
	devices devices
	chooser chooser

	mixer     *sound.Mixer
	voice     *voice.Voice
	stopSound func()
	// deaf is why the microphone did not open.
	deaf      string
	presenter *headset.Presenter
	// watching is worn, and sites are the visit's, for the presenter's goroutines.
	watching atomic.Bool
	sites    atomic.Pointer[[]client.Site]

	door   door
	stages stages
	// stopJoining is set while the player is on their way in, or to another site.
	stopJoining context.CancelFunc
	visit       *visit
}

func newGuest(c *core, open *Open) *guest {
	g := &guest{core: c, link: open.Link, kept: readKept(open.Kept), mixer: sound.NewMixer()}
	g.devices = devices{c.Capture, open.Captures}
	for key, printed := range open.Letters {
		desk.SetLetter(key, printed)
	}
	g.chooser.Chooser = panel.NewChooser(g.kept.Appearance)
	g.sites.Store(new([]client.Site))
	g.voice = voice.New(g.mixer)
	g.stopSound = g.voice.Divert(c.Play)
	g.presenter = headset.NewPresenter(headset.Options{
		Voice: g.voice, Pause: c.Pause, Sites: g.siteNames, Chooser: g.chooser.Chooser,
		Choose: func(site string) { go g.then(func() { g.move(site) }) },
		Keep:   func(choices []byte) { go g.then(func() { g.kept.Headset = choices }) },
	}, display{g}, g.kept.Headset)
	g.peek()
	return g
}

// display is the page as a headset's.
type display struct{ *guest }

func (d display) Watching() bool                               { return d.watching.Load() }
func (d display) Haptic(*pb.Haptic)                            {}
func (d display) EarlyHaptic(h *pb.Haptic, wait time.Duration) { d.vibrate(h, wait) }

func (d display) Paint(picture *image.RGBA) {
	d.sheet.Lock()
	defer d.sheet.Unlock()
	d.reader.Paint(picture)
}

func (g *guest) handle(now time.Time, e *Event) {
	g.watching.Store(g.worn)
	if e.PCM != nil {
		g.voice.Feed(e.PCM)
	}
	if e.Enter != nil && g.visit == nil {
		g.enter(*e.Enter)
	}
	if e.Deaf != nil {
		// In VR the panel says that the player cannot be heard. Elsewhere, unmuting again asks again.
		if g.deaf = *e.Deaf; !g.worn {
			g.voice.SetMode(voice.Muted)
		}
	}
	if g.visit != nil {
		g.visit.handle(now, e)
	} else if e.Draw != nil && e.Draw.Head == nil {
		g.Post(Fields{"picture": Fields{}})
	}
	if e.Act != nil {
		g.painter.Act(e.Act.ID, e.Act.Value)
		g.tick(now)
	}
}

func (g *guest) control(c *pb.Controls) { g.presenter.Input(c) }

func (g *guest) look(now time.Time) {
	if moment, present := g.presenter.Sight(now); present {
		g.visit.feeds.Look(now, feeds.Headset(pilot.Within(wire.DecodePose(moment.Overlay.GetOrigin()), wire.DecodePose(g.controls.GetHead()))))
		g.visit.gallery.HideCameras(false)
		g.visit.gallery.Show(moment.View, moment.Eye)
		g.sheet.Lock()
		defer g.sheet.Unlock()
		g.reader.Show(moment)
	}
}

func (g *guest) tick(now time.Time) {
	if v := g.visit; v != nil && v.client.Err() != nil {
		g.leave()
		g.refused(v.client.Err())
	}
	g.painter = dom.Painter{}
	if g.visit != nil {
		g.visit.tick(now)
	} else {
		g.paintDoor(now)
	}
	g.kept.Appearance = g.chooser.Kept()
	g.mixer.SetVolume(float32(g.kept.Volume))
	g.listen(g.voice.State().Mode != voice.Muted)
	if data, err := json.Marshal(g.kept); err == nil && string(data) != g.saved {
		g.saved = string(data)
		g.Post(Fields{"keep": g.saved})
	}
}

// setMode also remembers which way the player likes to speak.
func (g *guest) setMode(mode voice.Mode) {
	if g.voice.SetMode(mode); mode != voice.Muted {
		g.kept.PushToTalk, g.deaf = mode == voice.PushToTalk, ""
	}
}

func (g *guest) toggleMute() {
	switch {
	case g.voice.State().Mode != voice.Muted:
		g.setMode(voice.Muted)
	case g.kept.PushToTalk:
		g.setMode(voice.PushToTalk)
	default:
		g.setMode(voice.Open)
	}
}

func (g *guest) enter(name string) {
	// The page has gone ahead and said that the player is entering, so it is told whatever follows.
	g.shown = status{}
	if g.name = settings.CleanName(name); g.name == "" {
		g.door.refusal = "Give a name, so that the others know who you are."
		return
	}
	g.door.refusal, g.door.doing = "", status{phase: "joining", sentence: "Entering…"}
	g.join(g.link, g.refused)
}

// move takes a new seat at another site, and only then gives up the old one.
func (g *guest) move(name string) {
	sites := *g.sites.Load()
	i := slices.IndexFunc(sites, func(s client.Site) bool { return s.Name == name })
	if v := g.visit; i >= 0 && v != nil && name != v.status.Site {
		v.notices.Add(time.Now(), "Moving to "+city(name)+"…", palette.Blue)
		g.join(sites[i].Invite, func(err error) {
			text := panel.Sentence(err)
			if reason(err) == client.ReasonUnreachable {
				text = "You stay here: " + city(name) + " does not answer, or has a certificate that this browser does not trust."
			}
			v.notices.Add(time.Now(), text, palette.Bad)
		})
	}
}

func (g *guest) siteNames() (names []string) {
	for _, site := range *g.sites.Load() {
		names = append(names, site.Name)
	}
	return names
}

func (g *guest) join(invite string, failed func(error)) {
	g.abandon()
	ctx, stop := context.WithCancel(g.ctx)
	g.stopJoining = stop
	options := client.Options{Name: g.name, Colour: palette.RGB(g.kept.Colour), Installation: g.kept.Key, Machine: g.Machine, Waiting: func() {
		go g.then(func() {
			if ctx.Err() == nil {
				g.door.doing = status{phase: "waiting", sentence: "Waiting for the host to let you in…"}
			}
		})
	}}
	go func() {
		c, err := g.takeSeat(ctx, invite, options)
		g.then(func() {
			if ctx.Err() != nil {
				if err == nil {
					go c.Close()
				}
				return
			}
			g.abandon()
			if g.Post(Fields{"connected": true}); err != nil {
				failed(err)
				return
			}
			mode := g.voice.State().Mode
			g.leave()
			g.voice.SetMode(mode)
			g.visit = newVisit(g, c)
			g.tick(time.Now())
		})
	}()
}

// abandon gives up on joining.
func (g *guest) abandon() {
	if g.stopJoining != nil {
		g.stopJoining()
		g.stopJoining = nil
	}
}

func (g *guest) leave() {
	g.abandon()
	if v := g.visit; v != nil {
		g.visit, g.door = nil, door{}
		g.voice.SetMode(voice.Muted)
		v.close()
	}
}

func (g *guest) close() {
	g.leave()
	g.presenter.Close()
	g.stopSound()
	g.voice.Close()
}

func (g *guest) refused(err error) { g.door.refusal = explain(err) }

func reason(err error) string {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal.Reason
	}
	return ""
}

// explain words an error for someone who has only a link, and says what they can do next.
func explain(err error) string {
	const wholeLink = "Check that you have the whole link, with all that follows its #, or ask the host for a new one."
	said := panel.Sentence(err)
	return cmp.Or(map[string]string{
		client.ReasonInvite:      "This link is cut short or damaged. " + wholeLink,
		client.ReasonUnreachable: said + " Check your network, or ask the host whether the room is open, and try again.",
		"wrong-key":              "This link's key does not open the room. " + wholeLink,
		"no-room":                said + " Ask the host for a new link.",
		"full":                   said + " Press Enter again when someone has left.",
		"locked":                 said + " Ask the host to let you in, then press Enter again.",
		"kicked":                 said + " You can come back only if they allow it.",
		"replaced":               "You have entered this room again somewhere else. Press Enter to play here instead.",
		"version":                "The relay has another version of Tandem now. Reload this page.",
	}[reason(err)], said)
}
