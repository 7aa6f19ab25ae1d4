package headset

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// mostCommands fit in one row.
const mostCommands = 4

func timer(b *view.Board) string {
	if !b.Timed {
		return ""
	}
	return fmt.Sprintf("%d:%02d", int(b.Seconds)/60, int(b.Seconds)%60)
}

// ask sends an input from a button.
func (p *painter) ask(input *pb.Input) {
	if err := p.visit.room.Send(input); err != nil {
		p.notice(view.Event{Kind: view.Told, Text: panel.Sentence(err)})
	}
}

func (p *painter) worldTab() {
	v := &p.now.view
	note := timer(&v.Board)
	if v.Paused {
		note = "Paused"
	}
	p.heading(cmp.Or(v.Board.Title, p.now.title), note)
	p.paragraph(cmp.Or(v.Board.Instructions, "Point at something and pull the trigger to pick it up. Let go as you swing to throw it."), small.in(palette.Ink), 6)
	var labels, names []string
	for _, command := range v.Commands[:min(len(v.Commands), mostCommands)] {
		labels, names = append(labels, command.Label), append(names, command.Name)
	}
	if len(labels) > 0 {
		r := p.space
		r.Min.Y, p.space.Max.Y = r.Max.Y-rowHeight, r.Max.Y-rowHeight-gap
		r.Max.X = min(r.Max.X, r.Min.X+260*len(labels))
		p.segments(r, labels, -1, func(i int) {
			p.ask(panel.Command(names[i]))
		})
	}
	p.list(len(v.Board.Rows), 40, func(i int, r image.Rectangle) { p.boardRow(r, v.Board.Rows[i]) })
}

func (p *painter) boardRow(r image.Rectangle, row view.Row) {
	look, mark := body, middle(cutLeft(&r, 32))
	cutLeft(&r, 12)
	switch row.Mark {
	case view.Finished:
		look = look.in(palette.Muted)
		p.disc(mark, 15, palette.Accent)
		p.tick(mark, palette.Well)
	case view.Current:
		look = look.in(palette.Warn)
		p.disc(mark, 15, palette.Warn)
		p.disc(mark, 7, palette.Well)
	case view.Waiting:
		p.disc(mark, 15, palette.Raised)
	case view.Unmarked:
		if player := p.now.view.Player(row.Player); player != nil {
			p.disc(mark, 11, player.Colour)
		}
	}
	p.text(cutRight(&r, min(p.width(row.Value, small), r.Dx()/2)+gap), row.Value, small.righted())
	p.text(r, row.Text, look)
}

func (p *painter) settingsTab() {
	var note string
	if gauges := p.now.view.Gauges; len(gauges) > 0 {
		note = fmt.Sprintf("%s %.0f %s", gauges[0].Label, gauges[0].Value, gauges[0].Unit)
	}
	p.heading("Settings", note)
	settings := p.now.view.Settings
	p.list(len(settings), rowHeight+gap, func(i int, r image.Rectangle) {
		s := settings[i]
		r.Max.Y -= gap
		p.stepper(cutRight(&r, 480), s.Label, settingText(s), func(direction int) {
			p.ask(panel.Setting(s.Name, stepped(s, direction)))
		})
		p.text(r, s.Label, body)
	})
}

func settingText(s view.Setting) string {
	if i := int(s.Value); i >= 0 && i < len(s.Choices) {
		return s.Choices[i]
	}
	return panel.Quantity(s.Value, s.Unit)
}

// stepped returns a setting's next value. Choices go round, and a long range takes longer steps.
func stepped(s view.Setting, direction int) float64 {
	if n := len(s.Choices); n > 0 {
		return float64((int(s.Value) + direction + n) % n)
	}
	step := cmp.Or(s.Step, (s.Max-s.Min)/20)
	if step > 0 {
		step *= max(math.Floor(min(math.Abs(s.Value)/4, (s.Max-s.Min)/20)/step), 1)
	}
	return min(max(s.Value+step*float64(direction), s.Min), s.Max)
}
