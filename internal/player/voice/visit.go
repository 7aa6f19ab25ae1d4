package voice

import (
	"context"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	placeEvery = 50 * time.Millisecond
	// forgetAfter is how long a silent speaker keeps a decoder, and what was learnt of their path.
	forgetAfter = 30 * time.Second
	maxSpeakers = 64
)

// standingHead is where a player speaks from until a pose of theirs has come.
var standingHead = mgl32.Vec3{0, 1.6, 0}

// visit is the hearing of one room.
type visit struct {
	mixer *sound.Mixer
	room  Room
	head  func() view.Pose
	end   func()

	mu    sync.Mutex
	ended bool
	seen  view.View
	// ears is where the listener is.
	ears     mgl32.Vec3
	speakers map[view.PlayerID]mixedSpeaker
	volumes  map[view.PlayerID]float32
}

type mixedSpeaker struct {
	*speaker
	remove func()
}

func newVisit(mixer *sound.Mixer, room Room, head func() view.Pose) *visit {
	v := &visit{mixer: mixer, room: room, head: head, speakers: map[view.PlayerID]mixedSpeaker{}, volumes: map[view.PlayerID]float32{}}
	stopListening := room.Listen(client.Listener{Event: v.event, Voice: v.packet})
	ctx, cancel := context.WithCancel(context.Background())
	var placing sync.WaitGroup
	placing.Go(func() {
		var next view.View
		for {
			room.View(&next)
			v.place(&next)
			select {
			case <-time.After(placeEvery):
			case <-ctx.Done():
				return
			}
		}
	})
	v.end = func() {
		stopListening()
		cancel()
		placing.Wait()
		v.mu.Lock()
		defer v.mu.Unlock()
		v.ended = true
		for _, s := range v.speakers {
			s.remove()
		}
	}
	return v
}

// place moves the listener and the speakers to where they are in next. It swaps next for the last view, whose memory the caller reuses.
func (v *visit) place(next *view.View) {
	head := v.head()
	if me := next.Player(v.room.Me()); me != nil {
		head.Position = head.Position.Add(me.Position)
	}
	head.Rotation = head.Rotation.Normalize()
	v.mixer.SetListener(head)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.seen, *next, v.ears = *next, v.seen, head.Position
	for id, s := range v.speakers {
		if heardAt := s.place(v.mouthOf(id), v.volumeOf(id)); time.Since(heardAt) > forgetAfter {
			s.remove()
			delete(v.speakers, id)
		}
	}
}

func (v *visit) packet(packet client.VoicePacket) {
	if packet.Player == v.room.Me() {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	s, known := v.speakers[packet.Player]
	if !known {
		if v.ended || len(v.speakers) >= maxSpeakers {
			return
		}
		s.speaker = &speaker{position: v.mouthOf(packet.Player), volume: v.volumeOf(packet.Player)}
		s.remove = v.mixer.Add(s.speaker)
		v.speakers[packet.Player] = s
	}
	s.add(packet, time.Now())
}

func (v *visit) event(e view.Event) {
	switch e.Kind {
	case view.Sounded:
		if everywhere := e.Position == (mgl32.Vec3{}); everywhere {
			v.mixer.Play(e.Text, e.Amplitude)
		} else {
			v.mixer.PlayAt(e.Text, e.Position, e.Amplitude)
		}
	case view.Rumbled:
		v.mixer.Play("rumble", 1)
	case view.Said:
		v.mixer.Play("chat", 1)
	case view.Joined:
		v.mixer.Play("join", 0.6)
	case view.Completed:
		v.mixer.Play("done", 1)
	}
}

// mouthOf is where a player is heard from. The presenter is in their own direction, but never far. It needs v.mu.
func (v *visit) mouthOf(id view.PlayerID) mgl32.Vec3 {
	p := v.seen.Player(id)
	if p == nil {
		return standingHead
	}
	mouth := p.Position.Add(standingHead)
	if p.Posed {
		mouth = p.Position.Add(p.Rig.Head.Position)
	}
	if away := mouth.Sub(v.ears); p.Presenting && away.Len() > sound.Near {
		return v.ears.Add(away.Mul(sound.Near / away.Len()))
	}
	return mouth
}

// volumeOf needs v.mu.
func (v *visit) volumeOf(id view.PlayerID) float32 {
	if volume, set := v.volumes[id]; set {
		return volume
	}
	return 1
}
