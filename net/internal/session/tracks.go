package session

import (
	"slices"

	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxWaitingPoses covers 120 poses a second and the longest delay.
	maxWaitingPoses = 160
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
	speech          speech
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

// overtaken says whether a later pose of the player is already shown. One that is very much later is from before room time stepped back.
func (t tracks) overtaken(player view.PlayerID, stamp int64) bool {
	k := t[player]
	return k != nil && k.posed && stamp < k.shown.stamp && k.shown.stamp-stamp < longestHold
}

// add keeps poses in the order of their stamps, however they came.
func (t tracks) add(player view.PlayerID, s sample) {
	k := t.track(player)
	at := len(k.waiting)
	for at > 0 && k.waiting[at-1].stamp > s.stamp && k.waiting[at-1].stamp-s.stamp < longestHold {
		at--
	}
	if k.waiting = slices.Insert(k.waiting, at, s); len(k.waiting) > maxWaitingPoses {
		k.waiting = slices.Delete(k.waiting, maxWaitingPoses-1, maxWaitingPoses)
	}
	k.receive = smooth(k.receive, s.arrived-s.stamp)
}

// advance shows the pose with this stamp, and drops earlier ones, which a shrinking delay can leave due after it.
// It returns false if a later pose has been shown.
func (t tracks) advance(player view.PlayerID, stamp, now int64) bool {
	k := t[player]
	if k == nil {
		return true
	}
	if at := slices.IndexFunc(k.waiting, func(s sample) bool { return s.stamp == stamp }); at >= 0 {
		k.shown, k.posed = k.waiting[at], true
		k.waiting = slices.Delete(k.waiting, 0, at+1)
		k.handle = smooth(k.handle, now-stamp)
	}
	return !t.overtaken(player, stamp)
}

// updated is for the owned models, where rigs come with updates and not from here.
func (t tracks) updated(player view.PlayerID, delay int64) {
	k := t.track(player)
	k.receive = smooth(k.receive, delay)
	k.handle = k.receive
}

// pose gives rigs to the players who have none. Poses come before they are due, so moving
// towards the next one costs no further delay.
func (t tracks) pose(players []view.Player, now int64) {
	for i := range players {
		p, k := &players[i], t[players[i].ID]
		if k == nil {
			continue
		}
		if p.Speaking, p.Loudness = k.speech.at(now); p.Posed || !k.posed {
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
