package desk

import "slices"

const (
	// A hint has been read once it has shown for readSeconds in all.
	readSeconds = 15
	// maxLearnt is far more than there are hints, but some name a thing.
	maxLearnt = 256
)

// Learning keeps a meeting's screen clear of hints that the player has read. The zero value is ready.
type Learning struct{ shown map[Hint]float32 }

// Unread returns the hints that still show, and counts the seconds for which they will.
func (l *Learning) Unread(hints []Hint, seconds float32) []Hint {
	if l.shown == nil || len(l.shown) > maxLearnt {
		l.shown = map[Hint]float32{}
	}
	return slices.DeleteFunc(hints, func(h Hint) bool {
		l.shown[h] += seconds
		return l.shown[h] > readSeconds
	})
}
