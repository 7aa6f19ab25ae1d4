package desk

import "slices"

const (
	// A hint has been read once it has shown for readSeconds in all.
	readSeconds = 15
	// maxLearnt is far more than there are hints, but some name a thing.
	maxLearnt = 256
)

// MeetingHints keep a meeting's screen clear: they leave out play, and whatever the player has read.
func (p *Player) MeetingHints(seconds float32) []Hint {
	hints := slices.DeleteFunc(p.Hints(false), func(h Hint) bool { return h == p.Hint(Rumble, "Rumble") || h == p.Hint(Camera, "View") })
	return p.Unread(append(hints, p.Hint(Chat, "Chat"), p.Hint(Help, "Help")), seconds)
}

// Unread returns those hints that the player has yet to read, which will now show for some seconds.
func (p *Player) Unread(hints []Hint, seconds float32) []Hint {
	if p.hintSeconds == nil || len(p.hintSeconds) > maxLearnt {
		p.hintSeconds = map[Hint]float32{}
	}
	return slices.DeleteFunc(hints, func(h Hint) bool {
		p.hintSeconds[h] += seconds
		return p.hintSeconds[h] > readSeconds
	})
}
