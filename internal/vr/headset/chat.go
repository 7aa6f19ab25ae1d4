package headset

import (
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene"
)

const chatTab = "Chat"

// replies spare the player the keyboard.
var replies = [...]string{"Yes", "No"}

// chatRows have the newest line first, so that the first page is the one to read.
func (p *painter) chatRows() []panel.Row {
	say := func(text string) {
		if text = strings.TrimSpace(text); text != "" {
			p.pages.Send(panel.Say(time.Now(), text))
		}
		p.panel.chatting, p.panel.page = false, 0
	}
	if p.panel.chatting {
		return []panel.Row{panel.Heading{Title: "Say something to the room"}, panel.Field{Limit: scene.MaxChat, Done: "Send", Set: say, Cancel: func() { say("") }}}
	}
	head := panel.Buttons{List: []panel.Button{{ID: "Write", Label: "Write…", Look: panel.Primary, Press: func() { p.panel.chatting = true }}}}
	for _, text := range replies {
		head.List = append(head.List, panel.Button{ID: "say/" + text, Label: text, Press: func() { say(text) }})
	}
	rows := []panel.Row{head}
	for _, line := range slices.Backward(p.visit.chat.Lines) {
		rows = append(rows, line)
	}
	if len(rows) == 1 {
		rows = append(rows, panel.Line{Text: "Nobody has written yet. The newest line will be at the top.", Colour: palette.Muted})
	}
	return rows
}
