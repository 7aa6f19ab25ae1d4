package app

import (
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	// A line shows for chatTime. While one is being typed, the last maxChatLines do.
	chatTime     = 12 * time.Second
	maxChatLines = 10
)

type chatLine struct {
	at time.Time
	panel.Line
}

type chat struct {
	open  bool
	draft ui.Editor
	lines []chatLine
}

func (c *chat) add(at time.Time, line panel.Line) {
	c.lines = append(c.lines[max(0, len(c.lines)+1-maxChatLines):], chatLine{at, line})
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
			if text == "" || h.send(&pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: text}}}) {
				h.play.chat.open, h.play.chat.draft = false, ui.Editor{}
			}
		}
		area.CutBottom(6)
	}
	for i, line := range slices.Backward(h.play.chat.lines) {
		if !h.play.chat.open && (h.now.Sub(line.at) > chatTime || i < len(h.play.chat.lines)-4) || area.H < c.Bounds.H/3 {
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
