package dom

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
	"github.com/tandem-vr/tandem/scene/view"
)

// Painter turns the panel's rows into HTML, and remembers what each control does. The zero value is ready.
type Painter struct {
	// Me is the player who reads it.
	Me      view.PlayerID
	actions map[string]func(value string)
}

// On has a control call do when it is pressed or changed. Its id must be the same from one painting to the next.
func (p *Painter) On(n Node, id string, do func(value string)) Node {
	if p.actions == nil {
		p.actions = map[string]func(string){}
	}
	p.actions[id] = do
	return n.With("data-act", id).Key(id)
}

// Act works a control, unless it has gone since the page showed it.
func (p *Painter) Act(id, value string) {
	if do := p.actions[id]; do != nil {
		do(value)
	}
}

// Button makes one. Its selector is only classes, as in ".primary".
func (p *Painter) Button(classes, id string, press func(), children ...Node) Node {
	return p.On(E("button"+classes, children...).With("type", "button"), id, func(string) {
		if press != nil {
			press()
		}
	})
}

// Rows paints a page.
func (p *Painter) Rows(rows ...panel.Row) []Node {
	nodes := make([]Node, len(rows))
	for i, row := range rows {
		nodes[i] = p.row(row)
	}
	return nodes
}

var (
	looks = [...]string{panel.Plain: "", panel.Primary: ".primary", panel.Danger: ".danger"}
	marks = [...]string{view.Unmarked: "", view.Waiting: "waiting", view.Current: "current", view.Finished: "done"}
)

func (p *Painter) row(row panel.Row) Node {
	switch r := row.(type) {
	case Node:
		return r
	case panel.Heading:
		return E("header", Text("h2", r.Title), Text("span.note", r.Note), Text("p", r.Words))
	case panel.Line:
		if r.Colour == palette.Muted {
			return Text("p.note", r.Text)
		}
		return Text("p.callout", r.Text).In(r.Colour)
	case panel.Words:
		return Text("p", string(r))
	case panel.Step:
		mark := If(r.Mark != view.Unmarked || r.Player != 0, E("i.dot").In(r.Colour))
		return E("p.step."+marks[r.Mark], mark, Text("span.unseen", marks[r.Mark]), Text("span", r.Text), Text("span.value", r.Value))
	case panel.Buttons:
		return E("div.row", append([]Node{Text("span.note.grow", r.Label)}, p.buttons(r.List, "")...)...).Key("buttons/" + r.List[0].ID)
	case panel.Person:
		cells := []Node{p.Name(&r.Player), If(r.Presenting, Text("span.note", "presenter")), If(r.Muted, Text("span.note", "muted")), Text("span.site", r.Site)}
		key := fmt.Sprint("person/", r.ID)
		if r.Visitor && len(r.Buttons) > 0 {
			key += r.Buttons[0].ID
		}
		return E("div.row.person", append(cells, p.buttons(r.Buttons, r.Name)...)...).Key(key)
	case panel.Toggle:
		return p.Button(".toggle", r.Label, func() { r.Set(!r.On) }, Text("span", r.Label)).With("role", "switch").With("aria-checked", strconv.FormatBool(r.On))
	case panel.Choice:
		return p.choice(r)
	case panel.Number:
		return p.number(r)
	case panel.Field:
		input := E("input").With("dir", "auto").With("aria-label", r.Label).With("placeholder", r.Label).With("maxlength", strconv.Itoa(r.Limit)).With("value", r.Text)
		buttons := E("div.row", If(r.Cancel != nil, p.Button(".cancel", "field/cancel", r.Cancel, Text("span", "Cancel"))), Text("button.primary", r.Done))
		return p.On(E("form.field", input.With("autocomplete", "off").With("enterkeyhint", "done"), buttons), "field", r.Set)
	case panel.Meter:
		meter := E("span.meter").In(r.Colour).Number("--level", r.Level).With("role", "meter").With("aria-label", cmp.Or(r.Label, "Progress"))
		return E("div.row", Text("span.label", r.Label), meter.Number("aria-valuenow", 100*r.Level))
	case panel.Figure:
		return E("div.row.figure", E("span.grow", Text("span.note", r.Label), Text("b", r.Text)), plot(line(r.History, r.Top, r.Colour)))
	case panel.Delays:
		number := func(name string, s panel.Series, colour color.NRGBA) Node {
			return E("span.number", Text("span.unseen", name), Text("span", fmt.Sprintf("%.0f", s.Last()))).In(colour)
		}
		return E("div.row.delays", p.Name(&r.Player), plot(line(r.Handle, r.Top, palette.Accent), line(r.Receive, r.Top, palette.Blue)),
			number("received in ms", r.Receive, palette.Blue), number("handled in ms", r.Handle, palette.Accent))
	}
	return Node{}
}

// buttons tell a screen reader whom they are about, if anyone.
func (p *Painter) buttons(list []panel.Button, about string) (nodes []Node) {
	for _, b := range list {
		nodes = append(nodes, p.Button(looks[b.Look], b.ID, b.Press, Text("span", b.Label), Text("span.unseen", about)).With("data-focus", b.InPage))
	}
	return nodes
}

// Bar paints the toolbar, a tool's options or a badge.
func (p *Painter) Bar(buttons []panel.BarButton) (nodes []Node) {
	for _, b := range buttons {
		corner := func(class, text string) Node { return Text("small."+class, text).With("aria-hidden", "true") }
		node := p.Button(looks[b.Look], b.ID, b.Press, drawing(b.Icon), Text("span", b.Label), corner("key", b.Key), corner("count", b.Count))
		switch {
		case b.Press == nil:
			node = E("span.words", drawing(b.Icon), Text("span", b.Label))
		case b.Icon == nil && b.Colour.A > 0:
			node, b.Name = p.Button(".swatch", b.ID, b.Press), b.Label
		}
		if b.Opens {
			node = node.With("aria-expanded", strconv.FormatBool(b.On))
		} else if b.On {
			node = node.With("aria-pressed", "true")
		}
		nodes = append(nodes, node.In(b.Colour).With("aria-label", b.Name).With("aria-keyshortcuts", b.Key).With("data-focus", b.InPage))
	}
	return nodes
}

func drawing(icon panel.Icon) Node {
	var lines []Node
	for _, line := range icon {
		lines = append(lines, E("polyline").With("points", strings.Trim(fmt.Sprint(line), "[]")))
	}
	return If(icon != nil, E("svg.icon", lines...).With("viewBox", "0 0 24 24").With("aria-hidden", "true"))
}

// Name is a player's colour, or their speaking mark, and their name.
func (p *Painter) Name(player *view.Player) Node {
	mark, name := E("i.dot"), player.Name
	switch {
	case player.ID == 0 && player.Colour.A == 0:
		mark = Node{}
	case player.Away:
		mark, name = E("i.dot.away"), name+" (away)"
	case player.HandRaised:
		mark = E("span.raised", drawing(panel.Bar[panel.Hand].Icon), Text("span.unseen", "Hand up:"))
	case player.Speaking:
		mark = Icon("speaker")
	}
	if player.ID != 0 && player.ID == p.Me {
		return E("b.name", mark, Text("bdi", typeface.Isolate(name)+" (you)").With("dir", "ltr")).In(player.Colour)
	}
	return E("span.name", mark, Text("bdi", name)).In(player.Colour)
}

func (p *Painter) choice(c panel.Choice) Node {
	id := cmp.Or(c.ID, c.Label)
	var options []Node
	for i, option := range c.Options {
		var note Node
		if c.Notes != nil {
			note = Text("span.note", c.Notes[i])
		}
		button := p.Button("", id+"/"+option, func() { c.Set(i) }, Text("span", option), note)
		options = append(options, button.With("aria-pressed", strconv.FormatBool(i == c.Chosen)))
	}
	return E("div.choice", Text("h2", c.Label), E("div.segments", options...).With("role", "group").With("aria-label", cmp.Or(c.Label, id))).Key(id)
}

func (p *Painter) number(n panel.Number) Node {
	format := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	control, text := E("input").With("type", "range").With("min", format(n.Min)).With("max", format(n.Max)).With("aria-valuetext", n.Text), n.Text
	if control = control.With("step", format(cmp.Or(n.Step, (n.Max-n.Min)/100))); len(n.Choices) > 0 {
		var options []Node
		for i, choice := range n.Choices {
			options = append(options, Text("option", choice).With("value", strconv.Itoa(i)))
		}
		control, text = E("select", options...), ""
	}
	control = p.On(control.With("value", format(n.Value)), "number/"+n.Name, func(value string) {
		if x, err := strconv.ParseFloat(value, 64); err == nil && !math.IsNaN(x) {
			n.Set(min(max(x, n.Min), n.Max))
		}
	})
	return E("label.row", Text("bdi.label", n.Label), control, Text("span.number", text).With("aria-hidden", "true")).Key("number/" + n.Name)
}

// plot is hidden from screen readers, which get the number beside it.
func plot(lines ...Node) Node {
	box := fmt.Sprintf("0 0 %d 100", panel.SeriesLength-1)
	return E("svg.plot", lines...).With("viewBox", box).With("preserveAspectRatio", "none").With("aria-hidden", "true")
}

func line(s panel.Series, top float64, colour color.NRGBA) Node {
	var points strings.Builder
	for i, value := range s {
		fmt.Fprintf(&points, "%d,%d ", panel.SeriesLength-len(s)+i, 98-int(96*min(max(value/cmp.Or(top, 1), 0), 1)))
	}
	return E("polyline").With("points", points.String()).In(colour)
}
