package headset

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

const (
	paintPeriod = 250 * time.Millisecond
	// stripHeight is the part of a picture that is sent again when any of it changes, in pixels.
	stripHeight = 64
)

// painter paints the panel and the cards, on a goroutine of its own so that sights never wait for it.
type painter struct {
	*Headset
	canvas
	now moment
	// pings are the last minute's, oldest first.
	pings []time.Duration
	news  panel.Notices
	// standing is what the player has been told is going on.
	standing []string
	// greeted is true once the player who is watching now has been told of the panel.
	greeted bool
	sent    map[image.Rectangle]*image.RGBA
	saved   choices

	// While the panel is being painted: the space that is left, and the buttons so far.
	space image.Rectangle
	areas []area
}

func (p *painter) run(ctx context.Context) {
	ticker := time.NewTicker(paintPeriod)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			p.paint(time.Now(), true)
		case <-p.repaint:
			p.paint(time.Now(), false)
		}
	}
	p.keepChoices()
}

func (p *painter) keepChoices() {
	p.mu.Lock()
	chosen := p.choices
	p.mu.Unlock()
	if chosen != p.saved {
		p.saved = chosen
		if err := chosen.save(p.config.Dir); err != nil {
			p.config.Logger.Warn("the headset's choices were not kept", "error", err)
		}
	}
}

func (p *painter) paint(now time.Time, onTime bool) {
	p.keepChoices()
	p.mu.Lock()
	visit, open := p.visit, p.panel.open
	p.now.choices, p.now.layout, p.now.tab, p.now.page = p.choices, p.layout, p.panel.tab, p.panel.page
	p.mu.Unlock()
	if visit == nil || !p.server.Status().Views {
		p.news, p.standing, p.greeted = panel.Notices{}, nil, false
		for len(p.notices) > 0 {
			<-p.notices
		}
		return
	}
	p.look(visit.room)
	if onTime {
		p.pings = append(p.pings[max(len(p.pings)-mostPings+1, 0):], p.now.status.Ping)
	}
	if p.sent == nil {
		p.sent = map[image.Rectangle]*image.RGBA{}
		p.paintPointers()
	}
	p.areas = nil
	if open {
		p.paintPanel()
	}
	painted := cards{wrist: p.paintWrist(), notice: p.paintNotice(now, visit.pilot.State().Headset)}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.panel.areas, p.cards, p.ghostless = p.areas, painted, p.now.panel().Hidden().GetHideGhosts()
}

func (p *painter) look(room Room) {
	m := &p.now
	room.View(&m.view)
	m.me, m.title, m.status = room.Me(), room.Stage().Title, room.Status()
	if p.config.Sites != nil && p.config.Choose != nil {
		m.sites = p.config.Sites()
	}
	if p.config.Voice != nil {
		m.voice = p.config.Voice.State()
	}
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
			p.server.Paint(&image.RGBA{Pix: p.picture.Pix[from:to], Stride: p.picture.Stride, Rect: strip})
		}
	}
	p.sent[bounds] = p.picture
}
