package replica

import (
	"cmp"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// maxAhead is how many frames may wait behind a missing one.
	maxAhead = 512
	// fetchEvery is how often a missing frame is asked for, in µs.
	fetchEvery = 150_000
)

// Log puts frames in order. Call Reset before it is given any.
type Log struct {
	epoch, tick uint64
	ahead       map[uint64]*pb.Frame
	fetched     bool
	fetchedAt   int64
}

// Reset continues from a snapshot that includes the frame (epoch, tick).
func (l *Log) Reset(epoch, tick uint64) {
	*l = Log{epoch: epoch, tick: tick, ahead: map[uint64]*pb.Frame{}}
}

// Last returns the last frame that was handed on.
func (l *Log) Last() (epoch, tick uint64) { return l.epoch, l.tick }

// Add takes a frame from the relay; call Next after it. It returns false if the
// frames handed on can no longer be continued, so the client must reload.
func (l *Log) Add(frame *pb.Frame) bool {
	switch tick := frame.GetTick(); {
	case frame.GetEpoch() < l.epoch:
		return true
	case tick <= l.tick:
		return frame.GetEpoch() == l.epoch
	case tick-l.tick > maxAhead:
		return false
	case frame.GetEpoch() < l.ahead[tick].GetEpoch():
		return true
	}
	l.ahead[frame.GetTick()] = frame
	return true
}

// Next returns the next frame, or nil if it has not come. It returns false if
// that frame follows another than the last, so the client must reload.
func (l *Log) Next() (*pb.Frame, bool) {
	frame := l.ahead[l.tick+1]
	if frame == nil {
		return nil, true
	}
	delete(l.ahead, l.tick+1)
	if frame.GetEpoch() < l.epoch {
		return nil, true
	}
	if cmp.Or(frame.GetPreviousEpoch(), frame.GetEpoch()) != l.epoch {
		return nil, false
	}
	l.epoch, l.tick, l.fetched = frame.GetEpoch(), frame.GetTick(), false
	return frame, true
}

// Missing returns the tick to fetch from, if there is a gap and it is time to ask.
func (l *Log) Missing(now int64) (uint64, bool) {
	if len(l.ahead) == 0 || l.fetched && now >= l.fetchedAt && now-l.fetchedAt < fetchEvery {
		return 0, false
	}
	l.fetched, l.fetchedAt = true, now
	return l.tick + 1, true
}
