package session

import (
	"slices"

	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxWaitingPoses covers 120 poses a second and the longest delay.
	maxWaitingPoses = 64
	// speakingFor is how long the speaking mark outlasts a packet, in µs.
	speakingFor = 250_000
	// smoothing is how many samples a reported delay is averaged over.
	smoothing = 8
)

// tracks holds what the stream lane has said of each player. There are at most 65,535.
type tracks map[view.PlayerID]*track

type track struct {
	shown   sample
	posed   bool
	waiting []sample
	// receive and handle are mean delays in µs.
	receive, handle int64
	speaksUntil     int64
}

type sample struct {
	packed              [pose.Size]byte
	stamp, arrived, due int64
}

func (t tracks) track(player view.PlayerID) *track {
	if t[player] == nil {
		t[player] = new(track)
	}
	return t[player]
}

func (t tracks) add(player view.PlayerID, s sample) {
	k := t.track(player)
	// The newest wins, also over one that a shrinking delay has left due after it.
	for n := len(k.waiting); n > 0 && (k.waiting[n-1].due > s.due || n >= maxWaitingPoses); n-- {
		k.waiting = k.waiting[:n-1]
	}
	k.waiting = append(k.waiting, s)
	k.receive = smooth(k.receive, s.arrived-s.stamp)
}

// advance shows the player's newest pose that is due.
func (t tracks) advance(player view.PlayerID, due, now int64) {
	for k := t[player]; k != nil && len(k.waiting) > 0 && k.waiting[0].due <= due; {
		k.shown, k.posed = k.waiting[0], true
		k.waiting = slices.Delete(k.waiting, 0, 1)
		k.handle = smooth(k.handle, now-k.shown.stamp)
	}
}

// updated is for the owned models, where rigs come with updates and not from here.
func (t tracks) updated(player view.PlayerID, delay int64) {
	k := t.track(player)
	k.receive = smooth(k.receive, delay)
	k.handle = k.receive
}

func (t tracks) spoke(player view.PlayerID, due int64) {
	t.track(player).speaksUntil = due + speakingFor
}

// pose gives rigs to the players who have none. Poses come before they are due, so moving
// towards the next one costs no further delay.
func (t tracks) pose(players []view.Player, now int64) {
	for i := range players {
		p, k := &players[i], t[players[i].ID]
		if k == nil {
			continue
		}
		if p.Speaking = now < k.speaksUntil; p.Posed || !k.posed {
			continue
		}
		p.Posed = true
		p.Rig = pose.Decode(k.shown.packed[:])
		if len(k.waiting) > 0 {
			next := &k.waiting[0]
			if from := max(k.shown.due, next.arrived); now > from && next.due > from {
				p.Rig = p.Rig.Blend(pose.Decode(next.packed[:]), min(float32(now-from)/float32(next.due-from), 1))
			}
		}
	}
}

func smooth(mean, latest int64) int64 {
	if mean == 0 {
		return latest
	}
	return mean + (latest-mean)/smoothing
}
