package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// steps judges when each step of the task is done, and shows what it needs.
type steps struct {
	*room
	holds    *holds
	bodies   *bodies
	task     *task
	sockets  *sockets
	controls *controls
}

// list shows the checklist, and at its end who did what, and when.
func (st *steps) list(b *view.Board) {
	t := st.task
	b.Timed, b.Seconds, b.Done = true, float32(duration(t.clock).Seconds()), st.task.currentStep() == nil
	if b.Done && len(t.deeds) > 0 {
		b.Instructions = "All done. This is who did what, and when."
		for _, d := range t.deeds {
			b.Rows = append(b.Rows, view.Row{Text: d.text, Value: minutes(d.at), Mark: view.Finished, Player: d.player})
		}
		return
	}
	for i := range st.file.Steps {
		step := &st.file.Steps[i]
		row := view.Row{Text: step.Text, Mark: view.Waiting}
		if i < t.step {
			row.Mark, row.Value = view.Finished, minutes(t.ends[i])
		} else if i == t.step {
			row.Mark, row.Value = view.Current, st.standing(step)
		}
		b.Rows = append(b.Rows, row)
	}
}

// standing says in a few characters how the current step is going.
func (st *steps) standing(step *worldfile.Step) string {
	var parts []string
	if len(step.Sockets) > 1 {
		done := 0
		for _, i := range step.Sockets {
			if st.sockets.done(i) {
				done++
			}
		}
		parts = append(parts, fmt.Sprintf("%d of %d", done, len(step.Sockets)))
	}
	for _, i := range step.Controls[:min(len(step.Controls), 3)] {
		parts = append(parts, percent(st.controls.all[i].progress))
	}
	if step.Zone != worldfile.None && step.Everyone {
		inside, needed := st.headcount(step)
		parts = append(parts, fmt.Sprintf("%d of %d", inside, needed))
	}
	spent := st.task.clock - st.task.began
	for _, end := range [...]uint64{ticks(step.Wait), ticks(step.Limit)} {
		if spent < end {
			parts = append(parts, fmt.Sprintf("%d s", (end-spent+TicksPerSecond-1)/TicksPerSecond))
			break
		}
	}
	return strings.Join(parts, " · ")
}

// hint lists what the task needs next, and lights it up.
func (st *steps) hint(out *painter) {
	step := st.task.currentStep()
	shown := step == nil || st.task.clock-st.task.began >= ticks(step.HintAfter)
	for i := range st.file.Sockets {
		out.reserve(len(st.bodies.all[st.file.Sockets[i].Body].spec.Look) + 1 + guideDots + 2)
		if b, reach := st.sockets.wanted(i); b != nil && shown {
			st.sockets.hint(out, i, b, reach)
		}
	}
	for i := range st.controls.all {
		out.reserve(guideDots + 1)
		if c := &st.controls.all[i]; st.controls.due(c) && shown {
			st.controls.hint(out, c, step)
		}
	}
	if step != nil && step.Handover != worldfile.None && !st.task.handover.done && shown {
		st.hintHandover(out, &st.bodies.all[step.Handover])
	}
	for i := range st.file.Zones {
		out.reserve(3)
		if step != nil && step.Zone == i && shown {
			st.hintZone(out, step)
		}
	}
}

func (st *steps) hintZone(out *painter, step *worldfile.Step) {
	zone := &st.file.Zones[step.Zone]
	_, needed := st.headcount(step)
	out.Board.Goals = append(out.Board.Goals, view.Goal{
		Kind: view.Visit, Position: zone.Position.View(), Radius: float32(zone.Radius), Players: needed,
	})
	floor := zone.Position.Add(up(0.04))
	out.ring(floor, zone.Radius, goalColour)
	out.ring(floor.Add(up(vec.Mul(out.throb(), 0.8))), zone.Radius, faded(goalColour, 0.6))
	out.beacon(floor.Add(up(2.6)), 12, goalColour)
	out.label(zone.Title, floor.Add(up(2.3)), goalColour)
}

// step takes the task through one tick, and reports whether its time has run out.
func (st *steps) step() (timedOut bool) {
	t, step := st.task, st.task.currentStep()
	if step == nil || !st.anyoneHere() {
		return false
	}
	if !t.begun {
		st.begin(step)
	}
	t.clock++
	spent := t.clock - t.began
	turned, visited, passed := st.controls.turnedTogether(step), st.visited(step), st.handedOver(step)
	switch {
	case turned && visited && passed && st.sockets.allDone(step.Sockets) && spent >= ticks(step.Wait):
		st.finish(step)
	case step.Limit > 0 && spent >= ticks(step.Limit):
		st.tell(everyone, "Time ran out, so the task starts again. The step was: "+step.Text)
		st.feelInBothHands(everyone, joltPulse)
		return true
	}
	return false
}

func (st *steps) begin(step *worldfile.Step) {
	st.task.begun, st.task.began = true, st.task.clock
	for _, i := range step.Controls {
		c := &st.controls.all[i]
		c.progress, c.recoil = 0, 0
		c.position = c.handle()
	}
	if step.Say != "" {
		st.tell(everyone, step.Say)
	}
	if step.Alarm {
		st.feelInBothHands(everyone, alarmPulse)
		st.emit(view.Event{Kind: view.Sounded, Text: view.SoundAlarm, Amplitude: 1})
		st.task.record("Alarm", everyone)
	}
}

// visited reports whether a step's zone holds those whom it needs, and notes who gets there.
func (st *steps) visited(step *worldfile.Step) bool {
	if step.Zone == worldfile.None {
		return true
	}
	t, zone := st.task, &st.file.Zones[step.Zone]
	for _, p := range st.players {
		if !p.away && len(t.visitors) < maxDoers && inZone(p.position, zone) && !slices.Contains(t.visitors, p.id) {
			t.visitors = append(t.visitors, p.id)
			st.task.credit(zone.Title, "reached", []view.PlayerID{p.id})
			st.feelInBothHands(p.id, tapPulse)
		}
	}
	inside, needed := st.headcount(step)
	return inside >= needed
}

func (st *steps) headcount(step *worldfile.Step) (inside, needed int) {
	for _, p := range st.players {
		if p.away {
			continue
		}
		if needed++; inZone(p.position, &st.file.Zones[step.Zone]) {
			inside++
		}
	}
	if !step.Everyone {
		needed = 1
	}
	return inside, needed
}

func (st *steps) finish(step *worldfile.Step) {
	t := st.task
	for _, i := range step.Controls {
		c := &st.controls.all[i]
		st.task.credit(c.title, "turned", []view.PlayerID{c.turner})
		st.holds.free(&c.thing)
	}
	st.complete(step.Text, t.doers, t.clock)
	t.ends = append(t.ends, t.clock)
	t.step, t.began, t.begun, t.doers, t.visitors, t.handover = t.step+1, t.clock, false, nil, nil, handover{}
	if st.task.currentStep() == nil {
		st.celebrate("All done, in " + minutes(t.clock) + ".")
	}
}
