package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// maxScores is the most players that a board lists.
const maxScores = 16

func minutes(ticks uint64) string {
	tenths := ticks / (TicksPerSecond / 10)
	return fmt.Sprintf("%d:%02d.%d", tenths/600, tenths/10%60, tenths%10)
}

func percent(share float64) string { return strconv.Itoa(int(vec.Mul(share, 100))) + "%" }

func (g *Game) fillBoard(b *view.Board) {
	b.Title, b.Instructions = g.file.Title, g.file.Instructions
	if len(g.file.Steps) > 0 {
		g.listSteps(b)
	}
	if g.file.Tag != nil {
		g.listScores(b)
	}
	if g.file.Laps != nil {
		g.listLaps(b)
	}
}

// listSteps shows the checklist, and at its end who did what, and when.
func (g *Game) listSteps(b *view.Board) {
	t := &g.task
	b.Timed, b.Seconds, b.Done = true, float32(duration(t.clock).Seconds()), g.currentStep() == nil
	if b.Done && len(t.deeds) > 0 {
		b.Instructions = "All done. This is who did what, and when."
		for _, d := range t.deeds {
			b.Rows = append(b.Rows, view.Row{Text: d.text, Value: minutes(d.at), Mark: view.Finished, Player: d.player})
		}
		return
	}
	for i := range g.file.Steps {
		step := &g.file.Steps[i]
		row := view.Row{Text: step.Text, Mark: view.Waiting}
		if i < t.step {
			row.Mark, row.Value = view.Finished, minutes(t.ends[i])
		} else if i == t.step {
			row.Mark, row.Value = view.Current, g.standing(step)
		}
		b.Rows = append(b.Rows, row)
	}
}

// standing says in a few characters how the current step is going.
func (g *Game) standing(step *worldfile.Step) string {
	var parts []string
	if len(step.Sockets) > 1 {
		done := 0
		for _, i := range step.Sockets {
			if g.done(i) {
				done++
			}
		}
		parts = append(parts, fmt.Sprintf("%d of %d", done, len(step.Sockets)))
	}
	for _, i := range step.Controls[:min(len(step.Controls), 3)] {
		parts = append(parts, percent(g.controls[i].progress))
	}
	if step.Zone != worldfile.None && step.Everyone {
		inside, needed := g.headcount(step)
		parts = append(parts, fmt.Sprintf("%d of %d", inside, needed))
	}
	spent := g.task.clock - g.task.began
	for _, end := range [...]uint64{ticks(step.Wait), ticks(step.Limit)} {
		if spent < end {
			parts = append(parts, fmt.Sprintf("%d s", (end-spent+TicksPerSecond-1)/TicksPerSecond))
			break
		}
	}
	return strings.Join(parts, " · ")
}

func (g *Game) listScores(b *view.Board) {
	if !b.Timed {
		b.Timed, b.Seconds, b.Done = true, float32(duration(g.round.clock).Seconds()), g.round.won
	}
	ranked := slices.Clone(g.players)
	slices.SortFunc(ranked, func(p, q *player) int {
		return cmp.Or(cmp.Compare(q.hits, p.hits), cmp.Compare(p.taken, q.taken), cmp.Compare(p.id, q.id))
	})
	for _, p := range ranked[:min(len(ranked), maxScores)] {
		row := view.Row{Text: p.name, Value: fmt.Sprintf("%d of %d", p.hits, g.file.Tag.Score), Player: p.id}
		if p.hits >= g.file.Tag.Score {
			row.Mark = view.Finished
		}
		b.Rows = append(b.Rows, row)
	}
}
