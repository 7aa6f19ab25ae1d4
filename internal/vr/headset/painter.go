package headset

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	paintPeriod = 250 * time.Millisecond
	// stripHeight is the part of a picture that is sent again when any of it changes, in pixels.
	stripHeight = 64
)

// painter paints the panel and the cards, on a goroutine of its own so that sights never wait for it.
type painter struct {
	*Presenter
	canvas
	now     moment
	pages   panel.Pages
	metrics panel.Metrics
	// confirming belongs to the headset's lock, since buttons change it.
	confirming panel.Confirmation
	// form is the answer to the question whose id is asked. It belongs to that lock too.
	form  panel.Form
	asked string
	news  panel.Notices
	// announced are the ongoing lines that the player has had a notice of.
	announced []string
	// greeted is true once the player who is watching now has been told of the panel.
	greeted bool
	sent    map[image.Rectangle]*image.RGBA
	saved   choices

	// areas are the buttons so far, while the panel is being painted.
	areas []area
}

// moment is a copy of all that the panel and the cards are painted from.
type moment struct {
	view     view.View
	title    string
	status   client.Status
	sites    []string
	voice    voice.State
	choices  choices
	layout   pb.Layout
	tab      string
	page     int
	keyboard keyboard
	// tool says what the trigger does, unless that is to grab.
	tool string
}

func (p *painter) run(ctx context.Context) {
	ticker := time.NewTicker(paintPeriod)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			p.paint(time.Now())
		case <-p.repaint:
			p.paint(time.Now())
		}
	}
	p.keepChoices()
}

func (p *painter) keepChoices() {
	p.mu.Lock()
	chosen := p.choices
	p.mu.Unlock()
	if chosen != p.saved && p.config.Keep != nil {
		p.saved = chosen
		p.config.Keep(chosen.encode())
	}
}

func (p *painter) paint(now time.Time) {
	p.keepChoices()
	p.mu.Lock()
	visit, open := p.visit, p.panel.open
	p.now.choices, p.now.layout, p.now.tab, p.now.page = p.choices, p.layout, p.panel.tab, p.panel.page
	p.now.keyboard = p.panel.keyboard
	p.mu.Unlock()
	if visit == nil || !p.display.Watching() {
		p.news, p.metrics, p.announced, p.greeted = panel.Notices{}, panel.Metrics{}, nil, false
		for len(p.notices) > 0 {
			<-p.notices
		}
		return
	}
	p.look(visit.room)
	visit.chat.Follow(now, &p.now.view)
	p.metrics.Sample(now, p.pages.Room)
	if p.sent == nil {
		p.sent = map[image.Rectangle]*image.RGBA{}
		p.paintPointers()
	}
	p.areas = nil
	var tabs []tab
	p.mu.Lock()
	if p.visit == visit {
		p.followQuestion()
	}
	if p.now.tool, _ = visit.tools.Does(&p.now.view); open && p.visit == visit {
		tabs = p.tabs()
	}
	p.mu.Unlock()
	if tabs != nil {
		p.paintPanel(tabs)
	}
	painted := cards{wrist: p.paintWrist(), notice: p.paintNotice(now, visit)}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.panel.areas, p.cards, p.hideGhosts = p.areas, painted, p.pages.Hidden().GetHideGhosts()
}

func (p *painter) look(room Room) {
	m := &p.now
	// The buttons that were painted last still read the view.
	p.mu.Lock()
	room.View(&m.view)
	p.mu.Unlock()
	m.title, m.status = room.Stage().Title, room.Status()
	p.pages = panel.Pages{
		Room: panel.Room{View: &m.view, Me: room.Me(), Status: &m.status}, Confirming: &p.confirming,
		Send: func(input *pb.Input) { p.report(room.Send(input)) },
	}
	if host, can := room.(moderator); can {
		p.pages.Moderate = func(who view.PlayerID, action pb.Moderation) { p.report(host.Moderate(who, action)) }
	}
	if p.config.Sites != nil && p.config.Choose != nil {
		m.sites = p.config.Sites()
	}
	if p.config.Voice != nil {
		m.voice = p.config.Voice.State()
	}
}

// report shows an error, and says whether there was none.
func (h *Presenter) report(err error) bool {
	if err != nil {
		h.notice(view.Event{Kind: view.Told, Text: panel.Sentence(err)})
	}
	return err == nil
}

func (p *painter) paintPointers() {
	p.begin(glowArea)
	p.box(glowArea.Inset(1), 4, color.NRGBA{255, 255, 255, 40})
	p.send()
	p.begin(dotArea)
	p.disc(middle(dotArea), 28, palette.Well)
	p.disc(middle(dotArea), 21, palette.Ink)
	p.send()
}

// send gives the bridge those strips of the picture that have changed.
func (p *painter) send() {
	bounds := p.picture.Rect
	old := p.sent[bounds]
	for rest := bounds; !rest.Empty(); {
		strip := cutTop(&rest, stripHeight).Intersect(bounds)
		from, to := p.picture.PixOffset(strip.Min.X, strip.Min.Y), p.picture.PixOffset(strip.Min.X, strip.Max.Y)
		if old == nil || !bytes.Equal(old.Pix[from:to], p.picture.Pix[from:to]) {
			p.display.Paint(&image.RGBA{Pix: p.picture.Pix[from:to], Stride: p.picture.Stride, Rect: strip})
		}
	}
	p.sent[bounds] = p.picture
}
