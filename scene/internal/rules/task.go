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
	*room
	// clock counts the ticks of play: not paused, not finished, and with someone here.
	clock uint64
	// step is the current one, and began when. It has been announced if begun.
	step  int
	began uint64
	begun bool
	// doers have helped with the current step, and visitors have reached its zone.
	doers, visitors []view.PlayerID
	handover        handover
	// ends holds the clock at the end of each finished step.
	ends  []uint64
	deeds []deed
	// Under the owned models, each player's state restarts a timed-out task by itself. Until the tick staleUntil, another
	// player's news that a part is fitted may predate that restart, and is ignored. Only SetMotion reads it, so no snapshot has it.
	staleUntil uint64
}

// deed is a line of who did what, and when.
type deed struct {
	text   string
	player view.PlayerID
	at     uint64
}

func (t *task) currentStep() *worldfile.Step {
	if t.step < len(t.file.Steps) {
		return &t.file.Steps[t.step]
	}
	return nil
}

// whatNext is a sentence for someone who tried something out of turn.
func (t *task) whatNext() string {
	if step := t.currentStep(); step != nil {
		return "Now: " + step.Text
	}
	if len(t.file.Steps) > 0 {
		return "The task is finished."
	}
	return "Follow the glow."
}

// credit records that some players did something to a thing.
func (t *task) credit(title, did string, who []view.PlayerID) {
	for _, id := range who {
		if len(t.doers) < maxDoers && !slices.Contains(t.doers, id) {
			t.doers = append(t.doers, id)
		}
	}
	if names := t.names(who); names != "" {
		t.record(title+": "+did+" by "+names, who[0])
	}
}

func (t *task) record(text string, by view.PlayerID) {
	if len(t.deeds) < maxDeeds {
		t.deeds = append(t.deeds, deed{text, by, t.clock})
	}
}
