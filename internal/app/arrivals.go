package app

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// drawArrivals charts the player's last rumble: when it reached each site, and when it was felt there.
func (t *tour) drawArrivals(in *ui.Rect) {
	c := t.ui
	arrivals := slices.SortedStableFunc(slices.Values(t.crowd.Rumble().Arrivals), func(a, b bots.Arrival) int {
		return cmp.Or(cmp.Compare(a.Received, b.Received), cmp.Compare(a.Site, b.Site))
	})
	longest := t.status.Delay
	for _, a := range arrivals {
		longest = max(longest, a.Felt, a.Received)
	}
	c.Text(in.Row(24, 0), "Your rumble", ui.Title.Sized(19))
	c.Paragraph(in, "Measured at each site, in milliseconds after you pressed.", ui.Small)
	in.CutTop(6)
	head := in.Row(16, 2)
	c.Text(head.CutRight(42), "felt", ui.Caption.In(palette.Accent).Righted())
	c.Text(head, "arrived", ui.Caption.In(palette.Blue).Righted())
	number := func(d time.Duration) string {
		if d == 0 {
			return "…"
		}
		return fmt.Sprintf("%.1f", panel.Millis(d))
	}
	for _, a := range arrivals {
		row := in.CutTop(21)
		c.Text(row.CutRight(42), number(a.Felt), ui.Strong.Sized(12.5).In(palette.Accent).Righted())
		c.Text(row.CutRight(40), number(a.Received), ui.Body.Sized(12.5).In(palette.Blue).Righted())
		c.Text(row.CutLeft(78), city(a.Site), ui.Body.Sized(12.5))
		bar := row.Inset(3, 8)
		along := func(d time.Duration) ui.Rect {
			return ui.Rect{X: bar.X, Y: bar.Y, W: bar.W * float32(d) / float32(max(longest, 1)), H: bar.H}
		}
		c.Box(along(a.Felt), 3, palette.Fade(palette.White, 0.16))
		c.Box(along(a.Received), 3, palette.Blue)
		if a.Felt != 0 {
			c.Disc(ui.Pt(along(a.Felt).Right(), bar.Centre().Y), 4, palette.Accent)
		}
	}
	in.CutTop(6)
	c.Paragraph(in, spread(arrivals, t.now.Sub(t.rumbledAt)), ui.Strong.Sized(13))
	if t.step == finished {
		in.CutTop(4)
		c.Paragraph(in, "That is all. Under Links in the menu you can cut a link, and watch the rumble go round it.", ui.Small)
	}
}

// spread sums up a rumble that the player felt a while ago.
func spread(arrivals []bots.Arrival, age time.Duration) string {
	var received, felt []time.Duration
	for _, a := range arrivals {
		received, felt = append(received, a.Received), append(felt, a.Felt)
	}
	if len(felt) == 0 || slices.Min(felt) == 0 {
		if age > staleEvent {
			return "It reached some sites too late to be worth playing."
		}
		return "On its way…"
	}
	return fmt.Sprintf("It arrived over %s, and was felt everywhere within %s.", panel.Ms(slices.Max(received)-slices.Min(received)), panel.Ms(slices.Max(felt)-slices.Min(felt)))
}
