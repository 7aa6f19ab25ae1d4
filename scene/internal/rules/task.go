package rules

import (
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxDeeds bounds the record of who did what, and maxDoers those named for one step.
	maxDeeds, maxDoers = 512, 16
	// maxDeedBytes fits a title and the names of a part's four carriers.
	maxDeedBytes = 2048
)

// task is how far the players have got with the file's steps.
type task struct {
	// clock counts the ticks of play: not paused, not finished, and with someone here.
	clock uint64
	// step is the current one, and began when. It has been announced if begun.
	step  int
	began uint64
	begun bool
	// doers have helped with the current step, and visitors have reached its zone.
	doers, visitors []view.PlayerID
	// ends holds the clock at the end of each finished step.
	ends  []uint64
	deeds []deed
	// Each player's own state runs out of time by itself, so before the tick staleUntil, news that a part is
	// home may be from before that. Only SetMotion reads it, so it is no part of a snapshot.
	staleUntil uint64
}

// deed is a line of who did what, and when.
type deed struct {
	text   string
	player view.PlayerID
	at     uint64
}

func (g *Game) currentStep() *worldfile.Step {
	if g.task.step < len(g.file.Steps) {
		return &g.file.Steps[g.task.step]
	}
	return nil
}

// whatNext is a sentence for someone who tried something out of turn.
func (g *Game) whatNext() string {
	if step := g.currentStep(); step != nil {
		return "Now: " + step.Text
	}
	if len(g.file.Steps) > 0 {
		return "The task is finished."
	}
	return "Follow the glow."
}

// credit records that some players did something to a thing.
func (g *Game) credit(title, did string, who []view.PlayerID) {
	t := &g.task
	for _, id := range who {
		if len(t.doers) < maxDoers && !slices.Contains(t.doers, id) {
			t.doers = append(t.doers, id)
		}
	}
	if names := g.names(who); names != "" {
		g.record(title+": "+did+" by "+names, who[0])
	}
}

func (g *Game) record(text string, by view.PlayerID) {
	if t := &g.task; len(t.deeds) < maxDeeds {
		t.deeds = append(t.deeds, deed{text, by, t.clock})
	}
}

// progress takes the task through one tick.
func (g *Game) progress() {
	t, step := &g.task, g.currentStep()
	if step == nil || !g.anyoneHere() {
		return
	}
	if !t.begun {
		g.begin(step)
	}
	t.clock++
	spent := t.clock - t.began
	turned, visited := g.turnedTogether(step), g.visited(step)
	switch {
	case turned && visited && g.allDone(step.Sockets) && spent >= ticks(step.Wait):
		g.finish(step)
	case step.Limit > 0 && spent >= ticks(step.Limit):
		g.tell(everyone, "Time ran out, so the task starts again. The step was: "+step.Text)
		g.feelInBothHands(everyone, joltPulse)
		g.reset()
		t.staleUntil = g.tick + TicksPerSecond
	}
}

func (g *Game) begin(step *worldfile.Step) {
	g.task.begun, g.task.began = true, g.task.clock
	for _, i := range step.Controls {
		c := &g.controls[i]
		c.progress, c.recoil = 0, 0
		c.position = c.handle()
	}
	if step.Say != "" {
		g.tell(everyone, step.Say)
	}
	if step.Alarm {
		g.feelInBothHands(everyone, alarmPulse)
		g.emit(view.Event{Kind: view.Sounded, Text: view.SoundAlarm, Amplitude: 1})
		g.record("Alarm", everyone)
	}
}

// visited reports whether a step's zone holds those whom it needs, and notes who gets there.
func (g *Game) visited(step *worldfile.Step) bool {
	if step.Zone == worldfile.None {
		return true
	}
	t, zone := &g.task, &g.file.Zones[step.Zone]
	for _, p := range g.players {
		if !p.away && len(t.visitors) < maxDoers && inZone(p.position, zone) && !slices.Contains(t.visitors, p.id) {
			t.visitors = append(t.visitors, p.id)
			g.credit(zone.Title, "reached", []view.PlayerID{p.id})
			g.feelInBothHands(p.id, tapPulse)
		}
	}
	inside, needed := g.headcount(step)
	return inside >= needed
}

func (g *Game) headcount(step *worldfile.Step) (inside, needed int) {
	for _, p := range g.players {
		if p.away {
			continue
		}
		if needed++; inZone(p.position, &g.file.Zones[step.Zone]) {
			inside++
		}
	}
	if !step.Everyone {
		needed = 1
	}
	return inside, needed
}

func (g *Game) finish(step *worldfile.Step) {
	t := &g.task
	for _, i := range step.Controls {
		c := &g.controls[i]
		g.credit(c.title, "turned", []view.PlayerID{c.turner})
		g.free(&c.thing)
	}
	g.complete(step.Text, t.doers, t.clock)
	t.ends = append(t.ends, t.clock)
	t.step, t.began, t.begun, t.doers, t.visitors = t.step+1, t.clock, false, nil, nil
	if g.currentStep() == nil {
		g.celebrate("All done, in " + minutes(t.clock) + ".")
	}
}

func (g *Game) complete(text string, doers []view.PlayerID, took uint64) {
	e := view.Event{Kind: view.Completed, Text: text, Holders: doers, Duration: duration(took)}
	if len(doers) > 0 {
		e.Player = doers[0]
	}
	g.emit(e)
}

func (g *Game) celebrate(sentence string) {
	g.tell(everyone, sentence)
	g.feelInBothHands(everyone, joltPulse)
}
