package worker

import (
	"fmt"
	"slices"

	"github.com/tandem-vr/tandem/internal/cli/browser/dom"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

// The tabs that a key or the toolbar opens.
const playersTab, inviteTab, controlsTab = "Players", "Invite", "Controls"

// questionTab stands for a study's question, which takes the place of the menu.
const questionTab = "Question"

// paintMenu fills the dialogue, which the page shows while it has anything in it.
func (v *visit) paintMenu() {
	if q := v.status.Question; q != nil {
		v.tab = questionTab
		v.fill("menu", dom.E("div.question", dom.Text("h1", q.GetTitle()), dom.E("section", v.painter.Rows(v.form.Rows(q, v.client.Answer)...)...),
			dom.E("footer", v.painter.Button("", "leave", v.leave, dom.Text("span", "Leave the study"))).Key("footer")).Key(q.GetId()))
		return
	} else if v.tab == questionTab {
		v.tab = ""
	}
	if v.tab == "" {
		v.fill("menu")
		return
	}
	p := &v.painter
	side := []dom.Node{p.Button(".primary", "resume", func() { v.tab = "" }, dom.Text("span", "Resume"))}
	var rows []panel.Row
	for _, tab := range [...]struct {
		name    string
		rows    func() []panel.Row
		offered bool
	}{
		{"World", v.worldRows, true},
		{playersTab, v.playerRows, true},
		{panel.LookTitle, v.lookRows, true},
		{"Items", func() []panel.Row { return v.player.Tools.List(&v.view, v.save, func() { v.tab = "" }) }, true},
		{inviteTab, v.inviteRows, true},
		{"Voice", v.voiceRows, true},
		{controlsTab, v.controlRows, true},
		{"Options", v.optionRows, true},
		{"Lab", v.metricRows, v.hasPlots()},
	} {
		if !tab.offered {
			continue
		}
		button := p.Button(".tab", "tab/"+tab.name, func() { v.tab = tab.name }, dom.Text("span", tab.name))
		if tab.name == v.tab {
			button, rows = button.With("aria-current", "page"), tab.rows()
		}
		side = append(side, button)
	}
	leave := p.Button(".danger", "leave", v.leave, dom.Text("span", "Leave the room"))
	v.fill("menu",
		dom.Text("h1", v.player.Stage.Title), dom.E("nav", side...).With("aria-label", "Menu"),
		dom.E("section", p.Rows(rows...)...).With("aria-label", v.tab).With("tabindex", "0").Key(v.tab),
		dom.E("footer", dom.Text("a.button", "Open in the app").With("href", v.invite), leave).Key("footer"))
}

func (v *visit) worldRows() []panel.Row {
	rows := slices.Concat(v.pages.Board(), v.pages.Commands(), v.metrics.Gauges(v.pages.Room), v.pages.Settings())
	if rows == nil {
		return []panel.Row{panel.Line{Text: "This world has no instructions or settings.", Colour: palette.Muted}}
	}
	return rows
}

func (v *visit) playerRows() []panel.Row {
	return slices.Concat(v.pages.Host(), v.pages.People(), v.pages.Location(v.siteNames(), func(site string) {
		v.tab = ""
		v.move(site)
	}))
}

// inviteRows give a guest's link, never one with the host's rights.
func (v *visit) inviteRows() []panel.Row {
	link, err := client.Link(client.GuestInvite(v.link))
	if err != nil {
		return []panel.Row{panel.Line{Text: panel.Sentence(err), Colour: palette.Bad}}
	}
	rows := []panel.Row{
		panel.Heading{Title: "Invite someone", Words: "Send them this link. It opens in a browser, a phone or a Quest, and in Tandem's lobby."},
		dom.Text("p.address", link),
		panel.Buttons{List: []panel.Button{{ID: "copy", Label: "Copy the link", Look: panel.Primary, InPage: "copy"}, {ID: "send", Label: "Send it…", InPage: "send"}}},
		dom.E("p.note").With("id", "copied").With("role", "status").Key("copied"),
	}
	switch {
	case v.status.Locked:
		rows = append(rows, panel.Line{Text: "The room is locked, so nobody can come in now.", Colour: palette.Warn})
	case v.status.WaitingRoom:
		rows = append(rows, panel.Line{Text: "Newcomers wait until the host lets them in.", Colour: palette.Blue})
	}
	return rows
}

func (v *visit) voiceRows() []panel.Row {
	return slices.Concat(v.pages.Speaking(v.microphone(), func(mode int) { v.setMode(voice.Mode(mode)) }), v.pages.Volumes(v.voice))
}

func (v *visit) metricRows() []panel.Row {
	plots := panel.Toggle{Label: "Live plots of the connection, over the world", On: v.plots, Set: func(on bool) { v.plots = on }}
	rows := slices.Concat([]panel.Row{panel.Heading{Title: "Metrics"}, plots}, v.metrics.Connection(v.pages.Room), []panel.Row{v.pages.Totals()})
	if v.hash.tick > 0 {
		rows = append(rows, panel.Line{Text: fmt.Sprintf("At tick %d your world had the hash %016x.", v.hash.tick, v.hash.hash), Colour: palette.Muted})
	}
	rows = append(rows, panel.Heading{Title: "Each player's delay", Note: "received, then handled, in ms"})
	return append(rows, v.metrics.Delays(v.pages.Room)...)
}

func (v *visit) controlRows() (rows []panel.Row) {
	if v.screen.Touch {
		rows = append(rows, panel.Heading{Title: "Touch", Words: "The stick on the left walks; push it past its ring to run. Drag anywhere else to look about. " +
			"The buttons on the right act on what is under the dot in the middle. Hold Throw to throw harder."})
	}
	groups := v.player.Controls()
	for _, group := range slices.Concat(groups[:]...) {
		lines := []dom.Node{dom.E("tr", dom.Text("th", group.Title), dom.Text("th", "KEYS"), dom.Text("th", "GAMEPAD"))}
		for _, control := range group.Controls {
			var keys []dom.Node
			for _, key := range control.Keys {
				keys = append(keys, dom.Text("kbd", key))
			}
			lines = append(lines, dom.E("tr", dom.Text("td", control.Does), dom.E("td", keys...), dom.E("td", dom.Text("kbd", control.Gamepad))))
		}
		rows = append(rows, dom.E("table", dom.E("tbody", lines...)))
	}
	return rows
}

func (v *visit) optionRows() []panel.Row {
	number := func(label string, value *float64, least, most, step float64) panel.Row {
		setting := view.Setting{Name: label, Label: label, Value: *value, Min: least, Max: most, Step: step}
		return panel.Number{Setting: setting, Text: fmt.Sprintf("%.0f%%", 100**value), Set: func(to float64) { *value = to }}
	}
	return []panel.Row{
		panel.Choice{Label: "View", Options: v.player.Eyes(), Chosen: int(v.player.Eye), Set: v.setEye},
		panel.Heading{Title: "Looking about"},
		number("Speed", &v.kept.Sensitivity, settings.MinSensitivity, settings.MaxSensitivity, 0.1),
		panel.Toggle{Label: "Swap up and down", On: v.kept.InvertLook, Set: func(on bool) { v.kept.InvertLook = on }},
		panel.Heading{Title: "Sound"},
		number("Effects", &v.kept.Volume, 0, 1, 0.05),
	}
}
