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
	// back is how many of the newest lines the wheel has gone past.
	back float32
}

func (h *hud) drawChat(area ui.Rect) {
	c, style := h.ui, ui.Body.Sized(13)
	lines, back := h.play.chat.log.Lines, &h.play.chat.back
	if *back = min(max(*back+c.In.Wheel, 0), float32(max(len(lines)-1, 0))); !h.play.chat.open {
		*back = 0
	}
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
	for i, line := range slices.Backward(lines[:len(lines)-int(*back)]) {
		if !h.play.chat.open && !h.play.chat.log.Fresh(h.now, i) || area.H < c.Bounds.H/4 {
			break
		}
		indent, ink := float32(0), palette.Muted
		if line.Name != "" {
			indent, ink = c.Width(line.Name, ui.Strong.Sized(13))+8, palette.Ink
		}
		w := min(area.W-20-indent, c.Width(line.Text, style)+1)
		box := area.CutBottom(c.Height(line.Text, w, style) + 8)
		area.CutBottom(3)
		box = box.CutRight(w + indent + 20)
		c.Box(box, 9, palette.Glass)
		box = box.Inset(10, 4)
		name := box.CutLeft(indent)
		c.Text(name.CutTop(style.Leading()), line.Name, ui.Strong.Sized(13).In(line.Colour))
		c.Paragraph(&box, line.Text, style.In(ink))
	}
}
