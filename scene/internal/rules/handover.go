package rules

import (
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// handoverTicks is how long a body may be in nobody's hand between the giver's and the taker's.
const handoverTicks = 50

// handover is how far the current step's has got.
type handover struct {
	// giver last held the body, when the task's clock was heldAt.
	giver  view.PlayerID
	heldAt uint64
	done   bool
}

// handedOver reports whether a step's body has passed between two players, and notes who holds it.
func (st *steps) handedOver(step *worldfile.Step) bool {
	t, h := st.task, &st.task.handover
	if step.Handover == worldfile.None || h.done {
		return true
	}
	b := &st.bodies.all[step.Handover]
	if len(b.holders) == 0 {
		return false
	}
	if h.done = h.giver != 0 && h.giver != b.holders[0] && t.clock <= h.heldAt+handoverTicks; h.done {
		t.credit(b.title, "handed over", []view.PlayerID{h.giver, b.holders[0]})
		st.holds.feelThrough(&b.thing, snapPulse)
	}
	h.giver, h.heldAt = b.holders[0], t.clock
	return h.done
}

func (st *steps) wantsHandedOver(b *body) bool {
	step := st.task.currentStep()
	return step != nil && step.Handover != worldfile.None && b == &st.bodies.all[step.Handover]
}

func (st *steps) hintHandover(out *painter, b *body) {
	out.Board.Goals = append(out.Board.Goals, view.Goal{Kind: view.HandOver, Thing: b.id, Position: b.position.View(), Radius: armsLength, Players: 2})
	text := b.title + ": one of you picks it up"
	if len(b.holders) > 0 {
		text = b.title + ": take it from " + st.names(b.holders)
	}
	out.label(text, b.position.Add(up(b.radius+0.3)), fetchColour)
}
