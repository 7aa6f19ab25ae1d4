package app

import (
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/feeds"
	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

// visit is what every part of the room's screen shares: the session, and the world as of this frame.
type visit struct {
	*session
	can     abilities
	app     *app
	ui      *ui.Context
	stage   *view.Stage
	gallery *gallery.Gallery
	// feeds is nil where there is no video, as among peers.
	feeds *feeds.Viewer
	// nearby finds the other sites of a room on real relays.
	nearby *task[*cluster]

	entered, now time.Time
	elapsed      float32
	view         view.View
	// An observer's me has no ID.
	me      view.Player
	status  client.Status
	notices panel.Notices
	pages   panel.Pages
	// unapplied is the option that a choice with an Apply button has been stepped to.
	unapplied string

	// copied is the text that was last put on the clipboard.
	copied    string
	copiedAt  time.Time
	copyError error
}

func newVisit(a *app, s *session, now time.Time) *visit {
	v := &visit{session: s, can: s.abilities(), app: a, ui: &a.ui, stage: s.feed.Stage(), entered: now, now: now}
	files, _ := s.feed.(asset.Source)
	pictures, _ := s.feed.(video.Source)
	v.gallery, v.feeds = gallery.New(files), feeds.NewViewer(pictures, "window", feeds.NewDecoder)
	v.gallery.SetFeeds(v.feeds)
	v.pages = panel.Pages{Room: panel.Room{View: &v.view, Status: &v.status, SiteName: city}, Confirming: new(panel.Confirmation)}
	if v.can.act {
		v.pages.Send = func(input *pb.Input) { v.send(input) }
	}
	if v.can.moderate {
		v.pages.Moderate = func(who view.PlayerID, action pb.Moderation) { v.report(s.client.Moderate(who, action)) }
	}
	return v
}

// send tells the player if an input is refused.
func (v *visit) send(input *pb.Input) bool { return v.report(v.seat.Send(input)) }

// report shows an error, and says whether there was none.
func (v *visit) report(err error) bool {
	if err != nil {
		v.notices.Add(v.now, panel.Sentence(err), palette.Bad)
	}
	return err == nil
}

// drawName draws a player's colour, or their speaking mark, and their name. It returns the width of both.
func (v *visit) drawName(row ui.Rect, p *view.Player, style ui.Style) float32 {
	c, name := v.ui, typeface.Isolate(p.Name)
	mark := row.CutLeft(style.Size + 4).Centre().Sub(ui.Pt(3, 0))
	switch {
	case p.Away:
		c.Ring(mark, 3.5, 1.2, p.Colour)
		name, style.Colour = name+" (away)", palette.Faint
	case p.HandRaised:
		c.Drawing(panel.Bar[panel.Hand].Icon, mark, 15, palette.Warn)
	case p.Speaking:
		c.Icon(ui.IconSpeaker, mark, 12, p.Colour)
	default:
		c.Disc(mark, style.Size/3, p.Colour)
	}
	if p.ID == v.me.ID {
		name, style.Weight = name+" (you)", ui.Bold
	}
	if p.Presenting {
		name += " · presenter"
	}
	return style.Size + 4 + c.Text(row, name, style)
}

// drawCopyable shows text in full, above a button that copies it.
func (v *visit) drawCopyable(in *ui.Rect, text, label string, look ui.Look) {
	c := v.ui
	c.Card(in, palette.Well, func(inside *ui.Rect) { c.Paragraph(inside, text, ui.Body.Sized(13).In(palette.Accent)) })
	v.drawCopyButton(in, text, label, look)
}

func (v *visit) drawCopyButton(in *ui.Rect, text, label string, look ui.Look) {
	row := in.Row(38, 8)
	if v.drawCopyKey(row.CutLeft(170), text, label, look); v.copied == text && v.copyError != nil {
		v.ui.Text(row.Inset(12, 0), panel.Sentence(v.copyError), ui.Small.In(palette.Bad))
	}
}

// drawCopyKey is a button that copies text, and for a moment says that it has.
func (v *visit) drawCopyKey(r ui.Rect, text, label string, look ui.Look) {
	words := label
	if v.copied == text && v.copyError == nil && v.now.Sub(v.copiedAt) < copiedTime {
		words = "Copied"
	}
	if v.ui.NamedButton(label, r, words, look) {
		v.copied, v.copiedAt, v.copyError = text, v.now, v.ui.Clipboard.Write(text)
	}
}

// hasPlots says whether there are numbers to plot, which this player may see.
func (v *visit) hasPlots() bool { return v.can.measure && !v.pages.Hidden().GetHideMetrics() }
