package app

import (
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene"
)

type chat struct {
	open  bool
	draft ui.Editor
	log   panel.Chat
}

func (h *hud) drawChat(area ui.Rect) {
	c, style := h.ui, ui.Body.Sized(13)
	area = ui.Around(area.Centre(), min(area.W, 460), area.H)
	if h.play.chat.open {
		h.play.chat.draft.Limit = scene.MaxChat
		c.Focus("chat")
		if c.Field("chat", area.CutBottom(38), &h.play.chat.draft, "Say something to the room") {
			// What could not be sent stays in the field.
			text := strings.TrimSpace(h.play.chat.draft.Text())
			if text == "" || h.send(panel.Say(h.now, text)) {
				h.play.chat.open, h.play.chat.draft = false, ui.Editor{}
			}
		}
		area.CutBottom(6)
	}
	for i, line := range slices.Backward(h.play.chat.log.Lines) {
		if !h.play.chat.open && !h.play.chat.log.Fresh(h.now, i) || area.H < c.Bounds.H/3 {
			break
		}
		indent, ink := float32(0), palette.Muted
		if line.Name != "" {
			indent, ink = c.Width(line.Name, ui.Strong.Sized(13))+8, palette.Ink
		}
		w := min(area.W-20-indent, c.Width(line.Text, style)+1)
		box := area.CutBottom(c.Height(line.Text, w, style) + 8)
		area.CutBottom(3)
		box.W = w + indent + 20
		c.Box(box, 9, palette.Glass)
		box = box.Inset(10, 4)
		name := box.CutLeft(indent)
		c.Text(name.CutTop(style.Leading()), line.Name, ui.Strong.Sized(13).In(line.Colour))
		c.Paragraph(&box, line.Text, style.In(ink))
	}
}
