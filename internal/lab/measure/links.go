package measure

import (
	"html/template"
	"math"
	"time"

	"gonum.org/v1/plot/plotter"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/net/client"
)

// linkSample is how the players' connections stood at one moment of a run.
type linkSample struct {
	at time.Duration
	// datagrams is the share of players who used them, and loss the mean of what those measured.
	datagrams, loss float64
}

func sampleLinks(at time.Duration, all []bots.Bot) linkSample {
	var count, loss float64
	for _, bot := range all {
		if status := bot.Client.Status(); status.Transport == client.Datagram {
			count, loss = count+1, loss+status.Loss
		}
	}
	return linkSample{at, count / float64(len(all)), loss / max(count, 1)}
}

// transport names the one that the players used, or is "mixed", and returns the datagrams' mean loss.
func (r *run) transport() (name string, lost Figure) {
	var datagrams, loss float64
	for _, s := range r.links {
		datagrams, loss = datagrams+s.datagrams, loss+s.datagrams*s.loss
	}
	switch datagrams {
	case 0:
		return string(client.WebSocket), unmeasured
	case float64(len(r.links)):
		return string(client.Datagram), Figure(loss / datagrams)
	}
	return "mixed", Figure(loss / datagrams)
}

// lost is NaN while nobody used datagrams, since a WebSocket hides its losses.
func (s linkSample) lost() float64 {
	if s.datagrams == 0 {
		return math.NaN()
	}
	return s.loss
}

// linkPlot shows a share through each run, as a percentage, on an axis that goes at least to top.
func linkPlot(models []modelView, label string, top float64, share func(linkSample) float64) template.HTML {
	p := newChart("seconds into the run", label)
	for _, m := range models {
		var line plotter.XYs
		for _, s := range m.first.links {
			if math.IsNaN(share(s)) {
				continue
			}
			line = append(line, plotter.XY{X: s.at.Seconds(), Y: 100 * share(s)})
			top = max(top, 100*share(s))
		}
		if p.X.Max = max(p.X.Max, (m.first.to - m.first.from).Seconds()); len(line) > 0 {
			addLine(p, m.colour, 2, line...)
		}
	}
	p.X.Min, p.Y.Min, p.Y.Max = 0, -top/50, top*1.05
	return inline(p, chartHeight)
}
