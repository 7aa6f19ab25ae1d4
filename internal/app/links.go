package app

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/emulate"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// The most that the sliders give, in milliseconds and percent.
	slowestLink, lossiestLink = 150, 50
	// pulseEvery leaves each rumble time to be felt everywhere before it is judged.
	pulseEvery = time.Second
)

// links is the page on which the continent's links are cut, slowed and made lossy.
type links struct {
	*visit
	traffic traffic
	// chosen is an index of the continent's links, once picked is set.
	chosen  int
	picked  bool
	problem string
	pulse   pulse
}

// pulse rumbles at intervals while the page is open, and counts the rumbles that reached every site before they were due.
type pulse struct {
	on     bool
	sentAt time.Time
	// last is the latest that was judged, and delay the room's when it was sent.
	last          []bots.Arrival
	delay         time.Duration
	count, onTime int
}

func (p *links) draw(in *ui.Rect) {
	c, now := p.ui, p.continent.Current()
	all := now.Links()
	p.traffic.follow(p.visit)
	if !p.picked {
		// The longest link that the player's own inputs cross is the one worth cutting.
		for _, i := range p.traffic.quickest(all) {
			if !p.picked || all[i].OneWay > all[p.chosen].OneWay {
				p.chosen, p.picked = i, true
			}
		}
	}
	section(c, in, "Watch traffic go round trouble", "Click a link to spoil it, or a city to see the paths that your inputs take to it.")
	area := in.Row(270, 6)
	p.drawPulse(area.CutRight(164))
	if link, clicked := p.traffic.draw(p.visit, area, all, p.chosen, p.pulse.last); clicked {
		p.chosen, p.picked = link, true
	}
	p.drawControls(in, all)
	callout(c, in, p.problem, palette.Bad)
}

func (p *links) drawControls(in *ui.Rect, all []emulate.Link) {
	c, names := p.ui, make([]string, len(all))
	for i, link := range all {
		names[i] = city(link.A) + " – " + city(link.B)
	}
	row := in.Row(36, 6)
	mendAll, cut := row.CutRight(110), row.CutRight(116).Inset(8, 0)
	p.picked = c.Stepper("link", row, names, &p.chosen) || p.picked
	link, usual := all[p.chosen], continent.Links()[p.chosen]
	want := link
	if link.OneWay == emulate.Cut {
		if c.NamedButton("cut", cut, "Mend it", ui.Primary) {
			want = usual
		}
	} else {
		if c.NamedButton("cut", cut, "Cut it", ui.Danger) {
			want.OneWay = emulate.Cut
		}
		slider := func(label, reading string, value float64, within ui.Range) (float64, bool) {
			row, before := in.Row(32, 2), value
			c.Text(row.CutLeft(90), label, ui.Body)
			c.Text(row.CutRight(170), reading, ui.Small.Righted())
			changed := c.Slider(label, row, &value, within)
			return value, changed && value != before
		}
		if percent, changed := slider("Loss", lossWords(link)+" of its packets", 100*link.Loss, ui.Range{Max: lossiestLink, Step: 1}); changed {
			want.Loss = percent / 100
		}
		reading := panel.Ms(link.OneWay) + ", usually " + panel.Ms(usual.OneWay)
		if ms, changed := slider("One way", reading, panel.Millis(link.OneWay), ui.Range{Min: 0.5, Max: slowestLink, Step: 0.5}); changed {
			want.OneWay = time.Duration(ms * float64(time.Millisecond))
		}
	}
	if want != link {
		p.set(want)
	}
	if c.Button(mendAll, "Mend all", ui.Plain) {
		for _, link := range continent.Links() {
			p.set(link)
		}
	}
}

func (p *links) set(link emulate.Link) {
	p.picked, p.problem = true, ""
	for _, err := range []error{p.continent.SetLink(link.A, link.B, link.OneWay), p.continent.SetLoss(link.A, link.B, link.Loss)} {
		if err != nil {
			p.problem = panel.Sentence(err)
		}
	}
}

func lossWords(link emulate.Link) string { return fmt.Sprintf("%.0f%%", 100*link.Loss) }

// drawPulse has the map's key, and the rumble with its score.
func (p *links) drawPulse(in ui.Rect) {
	c, r := p.ui, &p.pulse
	for _, key := range []struct {
		colour ui.Colour
		words  string
	}{{palette.Accent, "The quickest path"}, {palette.Blue, "A second, sent at once"}, {palette.Warn, "Lossy or slowed"}, {palette.Bad, "Cut"}} {
		row := in.CutTop(19)
		c.Box(row.CutLeft(14).Inset(0, 8), 1, key.colour)
		c.Text(row.Inset(6, 0), key.words, ui.Small)
	}
	in.CutTop(12)
	label, look := "Keep rumbling", ui.Primary
	if r.on {
		label, look = "Stop rumbling", ui.Plain
	}
	if c.NamedButton("pulse", in.Row(34, 8), label, look) {
		*r = pulse{on: !r.on}
	}
	if !r.on {
		c.Paragraph(&in, "Sends a rumble each second, and times it at all eight sites.", ui.Small)
		return
	}
	if p.now.Sub(r.sentAt) >= pulseEvery {
		if !r.sentAt.IsZero() {
			r.judge(p.crowd.Rumble().Arrivals)
		}
		r.sentAt, r.delay = p.now, p.status.Delay
		r.on = p.send(&pb.Input{Action: &pb.Input_Rumble{Rumble: new(pb.Rumble)}})
	}
	if r.count == 0 {
		return
	}
	colour := palette.Accent
	if r.onTime < r.count {
		colour = palette.Warn
	}
	c.Text(in.Row(24, 2), fmt.Sprintf("%d of %d on time", r.onTime, r.count), ui.Heading.In(colour))
	c.Paragraph(&in, spread(r.last, 2*staleEvent)+" Each city shows when, in ms.", ui.Small)
	if r.onTime < r.count {
		in.CutTop(4)
		c.Paragraph(&in, "A busy computer makes some late too.", ui.Small.In(palette.Warn))
	}
}

func (r *pulse) judge(arrivals []bots.Arrival) {
	r.last = arrivals
	if r.count++; !slices.ContainsFunc(arrivals, func(a bots.Arrival) bool { return a.Received == 0 || a.Received > r.delay }) {
		r.onTime++
	}
}

// damage names the links that are not as usual, for a banner, or is empty.
func (p *links) damage() string {
	const mostNamed = 3
	if p.kind != tried {
		return ""
	}
	var spoilt []string
	for i, link := range p.continent.Current().Links() {
		switch name := link.A + "–" + link.B; {
		case link.OneWay == emulate.Cut:
			spoilt = append(spoilt, name+" cut")
		case link.Loss > 0:
			spoilt = append(spoilt, name+" loses "+lossWords(link))
		case link != continent.Links()[i]:
			spoilt = append(spoilt, name+" takes "+panel.Ms(link.OneWay))
		}
	}
	if len(spoilt) > mostNamed {
		spoilt = append(spoilt[:mostNamed], fmt.Sprint(len(spoilt)-mostNamed, " more"))
	} else if len(spoilt) == 0 {
		return ""
	}
	return "Links: " + strings.Join(spoilt, " · ")
}
