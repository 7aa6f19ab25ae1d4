//go:build full

package virtual

import (
	"fmt"
	"image"
	"sync"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/net/video/videotest"
)

// meeting is how frames, inputs and voice reach one player.
type meeting struct {
	lane
	voices []time.Duration
}

type heard struct {
	lateness
	voice spread
}

func (h heard) String() string { return fmt.Sprintf("%v; voices' ages %v", h.lateness, h.voice) }

func TestFullAScreenAndFourCamerasMakeNobodyLaterThoughOneHas2Mbits(t *testing.T) {
	face := newFilm(video.Camera, 40, func(i int) *image.RGBA { return videotest.Photo(320, 240, i) })
	code()
	slow := netem.Profile{Delay: 15 * ms, Rate: 2e6}
	for _, datagrams := range []bool{true, false} {
		// The first player, whose uplink is timed, shares the screen and a camera. The last is slow, and has a camera too.
		links := []netem.Profile{home, home, home, slow}
		each := make([]meeting, len(links))
		inRoom(t, relay.Config{World: ballWorld, Machine: machine.Machine{Probe: func(m machine.Mark) { each[0].probe(m) }}}, func(r *room) {
			var members []*member
			var players []*client.Client
			for i, link := range links {
				l := &each[i]
				m := r.joinMember(uint64(i), link, client.Options{Machine: machine.Machine{NoDatagrams: !datagrams, Probe: l.probe}, Arrived: func(a client.Arrival) {
					l.Lock()
					defer l.Unlock()
					l.ages = append(l.ages, a.Frames...)
				}})
				m.Listen(client.Listener{Voice: func(p client.VoicePacket) {
					if delay := m.Status().Delay; p.Player != m.Me() {
						l.Lock()
						defer l.Unlock()
						l.voices = append(l.voices, delay-time.Until(p.Due))
					}
				}})
				members, players = append(members, m), append(players, m.Client)
			}
			for _, m := range []*member{members[0], members[3]} {
				go func() {
					for ; m.Err() == nil; time.Sleep(20 * ms) {
						m.SendVoice(make([]byte, 60), time.Now())
					}
				}()
			}
			measure := func(work func()) (all []heard) {
				for i := range each {
					l := &each[i]
					l.Lock()
					l.ages, l.voices, l.applied, l.late = nil, nil, 0, 0
					l.Unlock()
				}
				first := each[0].during(players, work)
				for i := range each {
					l := &each[i]
					l.Lock()
					all = append(all, heard{lateness{spreadOf(l.ages), first.up, l.applied, l.late, first.delay, first.took}, spreadOf(l.voices)})
					l.Unlock()
				}
				return all
			}
			measure(func() { time.Sleep(2 * time.Second) })
			without := measure(func() { time.Sleep(3 * time.Second) })

			screen := r.show(members[0], code())
			wants := []video.Want{{Feed: screen.feed, Height: 1080}}
			var camera *showing
			for _, m := range members {
				shown := r.show(m, face)
				if wants = append(wants, video.Want{Feed: shown.feed, Height: 240}); camera == nil {
					camera = shown
				}
			}
			for _, m := range members {
				m.Watch("window", wants)
			}
			var watching sync.WaitGroup
			watch := func(who int, s *showing, within time.Duration, least int) {
				watching.Go(func() {
					age, pictures := s.watch(members[who], 6*time.Second)
					if r.Logf("at %d Mbit/s the %v has %.1f pictures a second, of ages %v", links[who].Rate/1e6, s.feed.Kind, float64(pictures)/6, age); age.worst > within || pictures < 6*least {
						r.Error("that is too old, or too few")
					}
				})
			}
			with := measure(func() {
				time.Sleep(4 * time.Second)
				watch(1, screen, 300*ms, 12)
				watch(1, camera, 300*ms, 8)
				watch(3, screen, 2*time.Second, 1)
				watch(3, camera, 3*time.Second, 1)
				watching.Wait()
			})
			for i, link := range links {
				a, b := without[i], with[i]
				if i == 0 || link == slow {
					r.Logf("at %d Mbit/s, datagrams %v\nwithout: %v\nwith:    %v", link.Rate/1e6, datagrams, a, b)
				}
				// Voice also crosses its speaker's link. The first search for the slow link's rate can delay a frame or two.
				if b.applied == 0 || b.late > a.late+b.applied/100 || b.late > a.late && link != slow || b.delay > a.delay || b.down.laterThan(a.down, link) || b.up.laterThan(a.up, links[0]) || b.voice.laterThan(a.voice, slow) {
					r.Errorf("player %d was later\nwithout: %v\nwith:    %v", i, a, b)
				}
			}
		})
	}
}
