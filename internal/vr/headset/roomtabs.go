package headset

import (
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

// mostPings is a minute of them.
const mostPings = int(time.Minute / paintPeriod)

func (p *painter) playersTab() {
	players := p.now.view.Players
	p.heading("Players", fmt.Sprint(len(players), " here"))
	// columns returns those for the name, site, receive delay, handle delay and volume.
	columns := func(r image.Rectangle) (c [5]image.Rectangle) {
		cutLeft(&r, 36)
		c[4], c[3], c[2], c[1] = cutRight(&r, 200), cutRight(&r, 116), cutRight(&r, 116), cutRight(&r, 80)
		c[0] = r
		return c
	}
	head := columns(cutTop(&p.space, 36))
	names, delays := []string{"Name", "Site", "Receive", "Handle"}, p.now.status.Players
	if p.now.panel().Hidden().GetHideMetrics() {
		names, delays = names[:2], nil
	}
	for i, name := range names {
		p.text(head[i], name, small)
	}
	if p.config.Voice != nil {
		p.text(head[4], "Volume", small.centred())
	}
	observers := p.now.status.Observers
	p.list(len(players)+len(observers), rowHeight+2, func(i int, r image.Rectangle) {
		if i >= len(players) {
			cutLeft(&r, 36)
			p.text(r, panel.VisitorName(observers[i-len(players)])+" is watching", body.in(palette.Muted))
			return
		}
		player, c := players[i], columns(r)
		mark, look := image.Pt(r.Min.X+14, middle(r).Y), body
		if player.Speaking {
			p.disc(mark, 16, palette.Accent)
		}
		if player.Away {
			look = look.in(palette.Muted)
		}
		p.disc(mark, 11, player.Colour)
		p.text(c[0], player.Name, look)
		p.text(c[1], player.Site, small)
		if n := slices.IndexFunc(delays, func(s client.PlayerStatus) bool { return s.ID == player.ID }); n >= 0 && !player.Away {
			p.text(c[2], panel.Ms(delays[n].Receive), small)
			p.text(c[3], panel.Ms(delays[n].Handle), small)
		}
		p.volume(c[4].Inset(4), player)
	})
}

func (p *painter) volume(r image.Rectangle, player view.Player) {
	if v := p.config.Voice; player.ID == p.now.me {
		p.text(r, "you", small.centred())
	} else if v != nil {
		p.stepper(r, player.Name, fmt.Sprintf("%.0f%%", 100*v.Volume(player.ID)), func(direction int) {
			v.SetVolume(player.ID, min(max(v.Volume(player.ID)+0.25*float32(direction), 0), 2))
		})
	}
}

func (p *painter) locationTab() {
	here, sites := p.now.status.Site, p.now.sites
	p.heading("Location", "You are at "+here)
	if len(sites) < 2 {
		p.paragraph("There is no other site to move to from here.", small, 2)
		return
	}
	p.paragraph("Choose the site that you play from. Wherever you are, everyone sees and feels the same thing at the same instant.", small, 3)
	p.list((len(sites)+1)/2, 92, func(row int, r image.Rectangle) {
		r.Max.Y -= gap
		width := (r.Dx() - gap) / 2
		for _, site := range sites[2*row : min(2*row+2, len(sites))] {
			label := fmt.Sprintf("%s  ·  %d here", site.Name, site.Players)
			p.namedButton(cutLeft(&r, width), site.Name, label, site.Name == here, func() {
				if site.Name != here {
					p.config.Choose(site.Name)
				}
			})
			cutLeft(&r, gap)
		}
	})
}

func (p *painter) metricsTab() {
	s := p.now.status
	note := s.Site
	if s.Arbiter != "" {
		note += ", arbiter " + s.Arbiter
	}
	p.heading("Metrics", note)
	figures := [][2]string{
		{"Delay", panel.Ms(s.Delay)}, {"Your path needs", panel.Ms(s.NeededDelay)}, {"Ping", panel.Ms(s.Ping)},
		{"Input round trip", panel.Ms(s.InputRoundTrip)}, {"Processing", panel.Ms(s.Processing)}, {"Clock error bound", panel.Ms(s.ClockError)},
		{"Late", fmt.Sprint(s.Late)}, {"Divergences", fmt.Sprint(s.Divergences)}, {"Reconnections", fmt.Sprint(s.Reconnections)},
	}
	for row := range slices.Chunk(figures, 3) {
		r := cutTop(&p.space, 112)
		width := r.Dx() / 3
		for _, figure := range row {
			tile := cutLeft(&r, width).Inset(gap / 2)
			p.box(tile, corner, palette.Well)
			tile = tile.Inset(14)
			p.text(cutTop(&tile, 28), figure[0], small)
			p.text(tile, figure[1], title)
		}
	}
	plot := p.space.Inset(gap / 2)
	p.box(plot, corner, palette.Well)
	plot = plot.Inset(14)
	top := time.Millisecond
	for _, ping := range p.pings {
		top = max(top, ping)
	}
	p.text(cutTop(&plot, 32), "Ping over the last minute, up to "+panel.Ms(top), small)
	for _, ping := range slices.Backward(p.pings) {
		if bar := cutRight(&plot, 3); plot.Dx() >= 0 {
			bar.Min.Y = bar.Max.Y - 2 - int(time.Duration(bar.Dy()-gap)*ping/top)
			p.box(bar, 0, palette.Accent)
		}
	}
}
