package session

import "slices"

// Times are µs of room time.
const (
	// speakingFor is how long the speaking mark outlasts a packet.
	speakingFor = 250_000
	// A jitter buffer plays a packet when it is due, but no sooner than buffered after it came.
	buffered = 40_000
	// packetLength is that of the app's packets, and a mouth stays open across a gap of up to longestGap.
	packetLength, longestGap = 20_000, 80_000
	// maxLevels covers the longest delay.
	maxLevels = 64
	// loudest is the most that Voice.loudness holds.
	loudest = 127
	// hushed is a speaker's least loudness. An avatar takes 0 for unknown, and would move its mouth through every pause.
	hushed = 0.01
)

// speech is how loud one player is at the times at which their packets are played.
type speech struct {
	// levels ascend by time.
	levels      []level
	speaksUntil int64
}

type level struct {
	at       int64
	loudness float32
}

func encodeLoudness(loudness float32) uint32 {
	if loudness >= 0 {
		return 1 + uint32(min(loudness, 1)*(loudest-1)+0.5)
	}
	return 0
}

// add notes a packet that has come now. One that does not say how loud it is counts as half.
func (s *speech) add(now, due int64, encoded uint32) {
	s.speaksUntil = max(due, now) + speakingFor
	next := level{max(due, now+buffered), 0.5}
	if encoded > 0 {
		next.loudness = float32(min(encoded, loudest)-1) / (loudest - 1)
	}
	// Besides what has been played, this drops what a shorter delay, or a step back of room time, has overtaken.
	s.levels = slices.DeleteFunc(s.levels, func(l level) bool { return l.at < now-longestGap || l.at >= next.at })
	if len(s.levels) < maxLevels {
		s.levels = append(s.levels, next)
	}
}

// at glides from each packet's loudness to the next's, and to silence after the last.
func (s *speech) at(now int64) (speaking bool, loudness float32) {
	i := slices.IndexFunc(s.levels, func(l level) bool { return l.at > now })
	if i < 0 {
		i = len(s.levels)
	}
	if speaking = now < s.speaksUntil; !speaking {
		return false, 0
	} else if i == 0 {
		return true, hushed
	}
	from := s.levels[i-1]
	to := level{at: from.at + 2*packetLength}
	if i < len(s.levels) && s.levels[i].at-from.at <= longestGap {
		to = s.levels[i]
	}
	return true, max(from.loudness+(to.loudness-from.loudness)*min(float32(now-from.at)/float32(to.at-from.at), 1), hushed)
}
