package headset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/voice"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

type tab struct {
	name string
	rows []panel.Row
	// The lab's tabs lie one level down. leadsTo is set in the entry that goes from one level to the other.
	lab     bool
	leadsTo string
}

// control is a row of the help: a button or a stick, and what it does.
type control [2]string

// tabs are those that have something for this player. The rows' functions run with the headset's lock held, so it must be held here too.
func (p *painter) tabs() []tab {
	if rows := p.questionRows(); rows != nil {
		return []tab{{name: questionTab, rows: rows}}
	}
	pages := p.pages
	tabs := []tab{{name: "World", rows: p.worldRows()}}
	add := func(name string, parts ...[]panel.Row) {
		tabs = append(tabs, tab{name: name, rows: slices.Concat(parts...)})
	}
	add(chatTab, p.chatRows())
	add(toolsTab, p.toolRows())
	add(itemsTab, p.itemRows())
	if settings := pages.Settings(); settings != nil {
		add("Settings", []panel.Row{panel.Heading{Title: "For everyone"}}, p.metrics.Gauges(pages.Room), settings)
	}
	if host := pages.Host(); host != nil {
		add("Host", host)
	}
	add("Players", pages.Reactions(), pages.People())
	if p.config.Chooser != nil {
		add(panel.LookTitle, p.lookRows())
	}
	if v := p.config.Voice; v != nil {
		add("Voice", pages.Speaking(p.now.voice.Microphone(p.talkButton()), func(mode int) { v.SetMode(voice.Mode(mode)) }), pages.Volumes(v))
	}
	add("Comfort", p.comfortRows())
	help := []panel.Row{panel.Heading{Title: "Controls"}}
	for _, row := range p.controls() {
		help = append(help, row)
	}
	add("Help", help)
	if !pages.Hidden().GetHideMetrics() {
		// The window has the delay on its status bar, which a headset lacks.
		rows := slices.Concat(p.metrics.Connection(pages.Room), []panel.Row{pages.Totals()}, p.metrics.Delays(pages.Room))
		tabs = append(tabs, tab{name: "Metrics", rows: rows, lab: true})
	}
	return append(tabs, tab{name: "Location", rows: p.locationRows(), lab: true})
}

// worldRows have the commands first, so that a long checklist cannot push them off the page.
func (p *painter) worldRows() []panel.Row {
	var head panel.Heading
	rows := p.pages.Board()
	if rows != nil {
		head, rows = rows[0].(panel.Heading), rows[1:]
	}
	head.Title = cmp.Or(head.Title, p.now.title)
	head.Words = cmp.Or(head.Words, "Point at something and pull the trigger to pick it up. Let go as you swing to throw it.")
	if p.now.view.Paused {
		head.Note = "Paused"
	}
	if len(rows) == 0 && p.pages.Meeting() {
		rows = p.pages.People()
	}
	return slices.Concat([]panel.Row{head}, p.pages.Commands(), rows)
}

func (p *painter) lookRows() (rows []panel.Row) {
	traits, buttons, _ := p.config.Chooser.Rows()
	for _, t := range traits {
		rows = append(rows, t.Number())
	}
	return append(rows, buttons)
}

func (p *painter) locationRows() []panel.Row {
	head := panel.Heading{Title: "Location", Note: "You are at " + p.now.status.Site, Words: "There is no other site to move to from here."}
	rows := p.pages.Location(p.now.sites, p.config.Choose)
	if rows != nil {
		head.Words = "Choose the site that you play from. Wherever you are, everyone sees and feels the same thing at the same instant."
	}
	return slices.Insert(rows, 0, panel.Row(head))
}

func (p *painter) comfortRows() []panel.Row {
	choice := func(label, off, on string, field *bool) panel.Choice {
		row := panel.Choice{Label: label, Options: []string{off, on}, Set: func(i int) {
			*field = i == 1
			p.visit.pilot.SetOptions(p.choices.options())
		}}
		if *field {
			row.Chosen = 1
		}
		return row
	}
	return []panel.Row{
		panel.Heading{Title: "Comfort"},
		choice("Posture", "Standing", "Seated", &p.choices.Seated),
		choice("Main hand", "Right", "Left", &p.choices.LeftHanded),
		choice("Vignette", "Off", "On", &p.choices.Vignette),
		panel.Line{Text: "The vignette narrows your view while you move. If walking still feels wrong, teleport instead.", Colour: palette.Muted},
		panel.Buttons{Label: "Back over your body, facing its way", List: []panel.Button{{ID: "Recentre", Label: "Recentre", Press: func() { p.visit.pilot.Recentre() }}}},
	}
}

func (p *painter) talkButton() string { return buttonNames(p.now.layout)[1-p.now.choices.offHand()][1] }

// controls lists each control that the controllers have, and what it does.
func (p *painter) controls() []control {
	off := p.now.choices.offHand()
	main, sides := 1-off, [2]string{"Left", "Right"}
	rows := []control{
		{sides[off] + " stick", "Walk, or steer what you ride"},
		{sides[main] + " stick sideways", "Turn"},
		{sides[main] + " stick forward", "Aim a teleport; let go to jump"},
		{"Trigger or squeeze", "Grab, nearby or by pointing"},
		{"Let go as you swing", "Throw"},
		{fmt.Sprintf("%s stick, holding", sides[main]), "Move it nearer or farther"},
		{buttonNames(p.now.layout)[main][0], "Rumble everyone"},
		{p.talkButton(), "Push to talk"},
		{buttonNames(p.now.layout)[off][0], "This panel, or an item's actions"},
		{buttonNames(p.now.layout)[off][1], "Wave"},
		{"Squeeze an empty hand", "Point"},
	}
	switch v := &p.now.view; {
	case v.Shooting:
		rows = append(rows, control{"Trigger", "Shoot"})
	case v.Regions:
		rows = append(rows, control{sides[main] + " trigger", "Attract; the stick resizes"}, control{sides[off] + " trigger", "Repel"})
	default:
		rows = append(rows, control{"Trigger, riding", "Get off"})
	}
	if p.now.layout != pb.Layout_LAYOUT_SIMPLE {
		return rows
	}
	rows[3][0] = "Trigger"
	return slices.DeleteFunc(rows, func(row control) bool {
		return row[0] == "" || strings.Contains(row[0], "stick") || strings.HasPrefix(row[0], "Squeeze")
	})
}
