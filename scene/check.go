package scene

import (
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/rules"
)

// Limits of one input.
const (
	// MaxChat, MaxNote and MaxTitle are in characters. A part's name is a title.
	MaxChat  = rules.MaxChat
	MaxNote  = rules.MaxNote
	MaxTitle = rules.MaxTitle
	// MaxParts is for a model that is pulled apart, MaxDrawPoints for a Draw, and MaxSpans for an Erase.
	MaxParts      = rules.MaxParts
	MaxDrawPoints = rules.MaxDrawPoints
	MaxSpans      = rules.MaxSpans
	// An item's longest side is shown as MinItemSize to MaxItemSize metres.
	MinItemSize = rules.MinSizeMM / 1000.0
	MaxItemSize = rules.MaxSizeMM / 1000.0
)

// UndoWindow is how long an act can be undone, by the room's ticks.
const UndoWindow = rules.UndoTicks * Tick

// CheckInput reports why an input is malformed or out of range. One that passes
// is safe to give to [State.Step]. It does not ask who may send the input.
func CheckInput(input *pb.Input) error { return rules.CheckInput(input) }

// RelaysOnly says whether an input is one that no player may send.
func RelaysOnly(input *pb.Input) bool {
	return input.GetJoin() != nil || input.GetLeave() != nil || input.GetPresence() != nil || input.GetArchived() != nil
}

// AddsOrDeletes says whether an input is one of those that a host can keep for some players.
func AddsOrDeletes(input *pb.Input) bool {
	switch input.GetEdit().GetChange().(type) {
	case *pb.Edit_Copy, *pb.Edit_Delete, *pb.Edit_Text:
		return true
	}
	return input.GetAdd() != nil || input.GetDraw() != nil || input.GetErase() != nil
}

// MaxFeeds is how many screens, or how many cameras, a room shows at once. A Share beyond that does nothing.
func MaxFeeds(kind pb.Feed) int { return rules.MaxFeeds(kind) }
