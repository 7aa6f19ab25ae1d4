package worker

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/usmap"
	"github.com/tandem-vr/tandem/internal/cli/browser/dom"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/feeds"
	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/tools"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/internal/vr/sight"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxNews wait for a tick.
	maxNews = 256
	// sitesPeriod is how often the room's sites are listed.
	sitesPeriod = time.Minute
	// A screen narrower than wideScreen has no panels down its sides. They are of these widths, as in style.css.
	wideScreen, leftColumn, rightColumn = 900, 306, 190
	// A phone that is held upright still sees this far to each side, as a tangent, unless that takes more than tallestView radians.
	narrowestView, tallestView = 0.5, 1.7
)

// visit is a guest's stay in a room.
type visit struct {
	*guest
	client        seat
	gallery       *gallery.Gallery
	feeds         *feeds.Viewer
	sharer        feeds.Sharer
	stopListening func()
	// news are events, and the hashes among them, from the client's goroutines.
	news chan any

	view      view.View
	status    client.Status
	pages     panel.Pages
	form      panel.Form
	notices   panel.Notices
	metrics   panel.Metrics
	chat      panel.Chat
	transfers *tools.Transfers
	// hash is the last that this player computed.
	hash tickHash

	player  desk.Player
	toolbar panel.Toolbar
	screen  Screen
	pushed  bool
	// tab is the page of the menu that is open, if any.
	tab   string
	plots bool

	entered, sitesAt time.Time
	invite           string
	// told is what the player was last told of their microphone, and reconnections how many the page knows of.
	told          string
	reconnections uint64
}

type tickHash struct{ tick, hash uint64 }

func city(site string) string { return cmp.Or(usmap.Cities[site].Name, site) }

func newVisit(g *guest, c seat) *visit {
	v := &visit{guest: g, client: c, entered: time.Now(), news: make(chan any, maxNews), invite: c.Invite(), transfers: tools.NewTransfers()}
	v.gallery, v.feeds = gallery.New(c), feeds.NewViewer(c, "page", g.movers.add)
	v.gallery.SetFeeds(v.feeds)
	v.sharer = feeds.Sharer{Room: c, Devices: g.devices, Pages: &v.pages, Notices: &v.notices}
	v.pages = panel.Pages{
		Room: panel.Room{View: &v.view, Status: &v.status, SiteName: city}, Confirming: new(panel.Confirmation),
		Send:     func(input *pb.Input) { v.send(input) },
		Moderate: func(who view.PlayerID, action pb.Moderation) { v.report(c.Moderate(who, action)) },
	}
	// A hidden tab's worker still ticks, so only a flood can fill the queue.
	tell := func(news any) {
		select {
		case v.news <- news:
		default:
		}
	}
	v.stopListening = c.Listen(client.Listener{Hash: func(tick, hash uint64) { tell(tickHash{tick, hash}) }, Event: func(e view.Event) {
		if e.Kind != view.Sounded && e.Kind != view.Possession {
			tell(e)
		}
	}})
	p := &v.player
	p.Frame, p.Pilot = desk.Frame{Now: time.Now(), Stage: c.Stage(), View: &v.view, Send: v.send, Notices: &v.notices}, pilot.New(c)
	p.Equip(v.gallery, v.pick)
	v.toolbar = panel.Toolbar{Mute: g.toggleMute, Chat: v.openChat, Invite: func() { v.tab = inviteTab }, Leave: g.leave}
	v.observe(p.Now)
	if p.Start(); p.Eye == desk.FirstPerson && g.kept.ThirdPerson {
		p.Eye = desk.ThirdPerson
	}
	v.sharer.Offer(&v.toolbar)
	g.presenter.Enter(c, p.Pilot, v.gallery)
	g.voice.Enter(c, func() view.Pose { return p.Pilot.Rig().Head })
	g.Post(Fields{"title": p.Stage.Title})
	return v
}

func (v *visit) close() {
	v.stopListening()
	v.presenter.Leave()
	v.transfers.Close()
	v.sharer.Close()
	v.gallery.Close()
	v.voice.Push(false)
	v.voice.Leave()
	v.fill("menu")
	v.fill("map")
	v.fill("badge")
	go func() {
		v.player.Pilot.Close()
		_ = v.client.Close()
	}()
}

func (v *visit) send(input *pb.Input) bool { return v.report(v.client.Send(input)) }

// report shows an error, and says whether there was none.
func (v *visit) report(err error) bool {
	if err != nil {
		v.notices.Add(time.Now(), panel.Sentence(err), palette.Bad)
	}
	return err == nil
}

// observe takes the room as it is now, and shows what has happened.
func (v *visit) observe(now time.Time) {
	p := &v.player
	v.client.View(&v.view)
	if me := v.view.Player(v.client.Me()); me != nil {
		p.Me, v.pages.Me = *me, me.ID
	}
	v.chat.Follow(now, &v.view)
	for range len(v.news) {
		switch news := (<-v.news).(type) {
		case tickHash:
			v.hash = news
		case view.Event:
			p.Feel(news)
			p.Tools.Hear(p.Me.ID, news)
			if line, urgent := v.pages.Describe(news); urgent {
				v.notices.Add(now, line.Text, line.Colour)
			} else if line.Text != "" {
				v.chat.Add(now, line)
			}
		}
	}
}

func (v *visit) handle(now time.Time, e *Event) {
	if e.Say != nil {
		// What could not be sent stays in the field.
		if text := strings.TrimSpace(*e.Say); text == "" || v.send(panel.Say(now, text)) {
			v.Post(Fields{"focus": "said"})
		}
	}
	if e.Files != nil {
		v.add(e.Files)
	}
	if e.Screen != nil {
		v.screen = *e.Screen
		v.play(now)
	}
	if e.Draw != nil && e.Draw.Head == nil {
		v.draw(now, e.Draw.Height)
	}
}

// play acts on the devices.
func (v *visit) play(now time.Time) {
	p, s, in := &v.player, &v.screen, v.screen.Intent()
	p.Now, p.Elapsed = now, float32(min(now.Sub(p.Now), time.Second/4).Seconds())
	p.Size, p.Pointer, p.Covered, p.FieldOfView = s.Size, s.Pointer, mgl32.Vec2{}, 0
	p.Captured, p.OverWorld, p.Gamepad = p.Eye != desk.Above, true, s.Gamepad(p.Gamepad)
	if s.Size[0] >= wideScreen {
		p.Covered = mgl32.Vec2{leftColumn, rightColumn}
	} else if s.Size[1] > 1.25*s.Size[0] {
		p.FieldOfView = min(2*float32(math.Atan(float64(narrowestView*s.Size[1]/s.Size[0]))), tallestView)
	}
	p.Body.Sensitivity, p.Body.InvertLook = float32(v.kept.Sensitivity), v.kept.InvertLook
	v.observe(now)

	// While a headset drives, its own button is the one to push.
	if held := in.Held(desk.Talk); held != v.pushed {
		v.pushed = held
		v.voice.Push(held)
	}
	tab, writing := v.tab, p.Tools.Writing()
	if in.Look.Len() > 0 || v.tab != "" {
		v.toolbar.Close()
	}
	switch {
	case v.tab != "" && in.Pressed(desk.Menu) && p.Gamepad:
		v.tab = ""
	case v.tab != "":
	case in.Pressed(desk.Menu) && v.toolbar.Open():
		v.toolbar.Close()
	case in.Pressed(desk.Menu) && p.Back():
	case in.Pressed(desk.Menu):
		v.tab = playersTab
	case in.Pressed(desk.Help):
		v.tab = controlsTab
	case in.Pressed(desk.Talk) && v.voice.State().Mode == voice.Muted:
		v.setMode(voice.PushToTalk)
		v.voice.Push(true)
	case in.Pressed(desk.Mute):
		v.toggleMute()
	case in.Pressed(desk.Chat):
		v.openChat()
	case in.Pressed(desk.Camera):
		v.setEye(int(p.Eye) + 1)
	case in.Pressed(desk.Plots):
		v.plots = !v.plots
	}
	if v.tab != "" {
		in = desk.Intent{}
		p.Body.Relax()
	}
	p.Move(&in)
	if v.tab != tab || p.Tools.Writing() != writing {
		v.guest.tick(now)
	}
}

func (v *visit) openChat() { v.Post(Fields{"focus": "chat"}) }

func (v *visit) setEye(eye int) {
	if v.player.Eye = desk.Eye(eye % len(v.player.Eyes())); !v.view.Regions {
		v.kept.ThirdPerson = v.player.Eye == desk.ThirdPerson
	}
}

// draw makes the picture of the view that play has just taken.
func (v *visit) draw(now time.Time, height float32) {
	p, size := &v.player, v.screen.Size
	scene.AddAvatars(&v.view, p.Stage, p.Avatars(!v.pages.Hidden().GetHideGhosts()))
	p.AddEffects()
	from := p.Camera.Viewpoint(size.Mul(height / max(size[1], 1)))
	v.feeds.Look(now, from)
	v.gallery.HideCameras(p.Facing())
	v.gallery.Show(&v.view, p.Camera.Position)
	// Clouds and ripples start again each day, before their clock loses precision.
	v.scene = sight.Scene{Stage: p.Stage, Origin: p.Camera.Pose, Instances: v.view.Instances, Seconds: float32((now.Sub(v.began) % (24 * time.Hour)).Seconds())}
	triangles := deskTriangles
	if v.screen.Touch {
		triangles = touchTriangles
	}
	fields := v.pack(from, triangles)
	if !v.screen.Touch {
		v.packer.Reflect(fields, &v.scene, from, triangles/8)
	}
	v.scene = sight.Scene{}
	fields["tangent"], fields["above"], fields["marks"] = 1/p.Camera.Focal(2), p.Eye == desk.Above, dom.JSON(v.marks()...)
	fields["free"], fields["flat"] = p.FreesMouse(), p.Facing()
	v.Post(Fields{"picture": fields})
}

func (v *visit) tick(now time.Time) {
	// While pictures are being drawn, the view is new enough.
	if now.Sub(v.player.Now) > tickPeriod {
		v.player.Now = now
		v.observe(now)
	}
	v.status, v.painter.Me = v.client.Status(), v.pages.Me
	v.metrics.Sample(now, v.pages.Room)
	if v.status.Reconnections != v.reconnections {
		v.reconnections = v.status.Reconnections
		v.Post(Fields{"connected": true})
	}
	if problem := cmp.Or(v.deaf, v.voice.State().Problem); problem != v.told {
		v.told = problem
		v.notices.Add(now, problem, palette.Warn)
	}
	v.sharer.Update(now)
	v.chooser.Follow(now, v.pages)
	v.followInvite(now)
	v.followMove()
	v.show(status{phase: "room"})
	if !v.worn {
		v.paintHUD(now)
		v.paintMenu()
	}
}

// followInvite takes up a new invite that the host has issued, so that a reload still gets in, and lists the room's sites.
func (v *visit) followInvite(now time.Time) {
	if v.moved {
		return
	}
	if invite := v.client.Invite(); invite != v.invite {
		v.invite, v.sitesAt = invite, now
		v.link, _ = client.Link(client.WithKey(v.link, client.Key(invite)))
		v.Post(Fields{"link": v.link})
	}
	if link := v.link; !now.Before(v.sitesAt) {
		v.sitesAt = now.Add(sitesPeriod)
		go func() {
			if sites, err := (client.Lobby{Machine: v.Machine}).Sites(v.ctx, link); err == nil {
				slices.SortFunc(sites, func(a, b client.Site) int { return cmp.Compare(a.Name, b.Name) })
				v.sites.Store(&sites)
			}
		}()
	}
}

// followMove takes a seat in the room to which this one has moved. The page's own relay may then
// stop, and this browser may not trust the new one until it has been there, so the new link stays in sight.
func (v *visit) followMove() {
	link, err := client.Link(v.status.MovedTo)
	if err != nil || link == v.link {
		return
	}
	if v.link = link; v.status.Conditions.GetElsewhere() == nil {
		v.moved = true
		v.sites.Store(new([]client.Site))
		v.fill("moved", dom.Text("span", "The host has moved this room to another relay."), dom.Text("a.button.primary", "Open its new link").With("href", link))
	}
	v.join(v.status.MovedTo, func(error) {
		v.notices.Add(time.Now(), "This page could not follow the room. Open its new link.", palette.Warn)
	})
}
