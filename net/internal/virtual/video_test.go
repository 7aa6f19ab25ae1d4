package virtual

import (
	"context"
	"hash/crc32"
	"image"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/net/video/videotest"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	frameEvery = time.Second / 15
	// Code scrolls at 30 lines a second, a whole screen in under two.
	scrollStep = 2 * videotest.LineHeight
)

var (
	home   = netem.Profile{Delay: 15 * ms, Rate: 20e6}
	editor = sync.OnceValue(func() *videotest.Editor { return videotest.NewEditor("../../video", 200) })
	code   = sync.OnceValue(func() *film {
		return newFilm(video.Screen, 60, func(i int) *image.RGBA { return editor().Frame(i * scrollStep) })
	})
)

// film is pictures that are played forwards and then backwards.
type film struct {
	pictures []*video.Picture
	numbers  map[uint32]int
}

func newFilm(kind video.Kind, length int, frame func(int) *image.RGBA) *film {
	f, encoder := &film{numbers: map[uint32]int{}}, video.Encoder{Kind: kind}
	for i := range length {
		picture, _ := encoder.Encode(frame(i))
		f.pictures, f.numbers[crc32.ChecksumIEEE(picture.Since(nil))] = append(f.pictures, picture), i
	}
	return f
}

// number says which of the film's a picture is, or -1.
func (f *film) number(p *video.Picture) int {
	if p != nil {
		if n, found := f.numbers[crc32.ChecksumIEEE(p.Since(nil))]; found {
			return n
		}
	}
	return -1
}

type member struct {
	*client.Client
	netem.Hop
}

func (r *room) joinMember(seed uint64, link netem.Profile, options client.Options) *member {
	m := &member{Hop: netem.NewHop(seed, func() netem.Profile { return link })}
	options.Machine.Dialer, options.Machine.Answerer = r.network.Path(func() time.Duration { return 0 }).Dial, r.network.Answer
	options.Name, options.Simulation = "ana", pb.Simulation_SIMULATION_NONE
	var err error
	if m.Client, err = client.Join(netem.WithLastHop(context.Background(), m.Hop), r.relay.Invite(), options); err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { _ = m.Close() })
	return m
}

// showing is a film that a player shares.
type showing struct {
	*film
	feed   video.Feed
	paused atomic.Bool

	mu sync.Mutex
	// shownAt is when each picture was last sent, and latest is the last.
	shownAt map[int]time.Time
	latest  int
}

func (r *room) show(by *member, f *film) *showing {
	first := f.pictures[0]
	if err := by.Share(&pb.Share{Feed: pb.Feed(first.Kind), On: true, Width: uint32(first.Size.X), Height: uint32(first.Size.Y)}); err != nil {
		r.Fatal(err)
	}
	s := &showing{film: f, feed: video.Feed{Player: by.Me(), Kind: first.Kind}, shownAt: map[int]time.Time{}}
	go func() {
		for turn, last := 0, len(f.pictures)-1; by.Err() == nil; time.Sleep(frameEvery) {
			if !s.paused.Load() {
				s.mu.Lock()
				s.latest, turn = min(turn, 2*last-turn), (turn+1)%(2*last)
				s.shownAt[s.latest] = time.Now()
				_ = by.SendPicture(f.pictures[s.latest])
				s.mu.Unlock()
			}
		}
	}()
	return s
}

// watch returns, for every 5 ms of a span, how long ago the picture that a player then has was sent. It also counts the pictures.
func (s *showing) watch(m *member, span time.Duration) (age spread, pictures int) {
	var ages []time.Duration
	var last *video.Picture
	var sentAt time.Time
	for began := time.Now(); time.Since(began) < span; time.Sleep(5 * ms) {
		if p := m.Picture(s.feed); p != last {
			s.mu.Lock()
			last, sentAt, pictures = p, s.shownAt[s.number(p)], pictures+1
			s.mu.Unlock()
		}
		ages = append(ages, time.Since(sentAt))
	}
	return spreadOf(ages), pictures
}

// rates returns the most megabits, with headers, that each path carried in any second of some work.
func rates(up, down *netem.Path, work func()) (mostUp, mostDown float64) {
	done := make(chan struct{})
	go func() { defer close(done); work() }()
	for counts := [][2]int{}; ; {
		if counts = append(counts, [2]int{up.Bytes(), down.Bytes()}); len(counts) > 10 {
			now, before := counts[len(counts)-1], counts[len(counts)-11]
			mostUp, mostDown = max(mostUp, 8e-6*float64(now[0]-before[0])), max(mostDown, 8e-6*float64(now[1]-before[1]))
		}
		select {
		case <-done:
			return mostUp, mostDown
		case <-time.After(100 * ms):
		}
	}
}

func TestScrollingCodeIsLegibleWithin300msIn3MbitsAndANewcomerSeesItWithinASecond(t *testing.T) {
	if testing.Short() {
		t.Skip("encoding is slow under the race detector")
	}
	film := code()
	inRoom(t, relay.Config{World: ballWorld}, func(r *room) {
		ana, ben := r.joinMember(1, home, client.Options{}), r.joinMember(2, home, client.Options{})
		time.Sleep(time.Second)
		idleUp, idleDown := rates(ana.Up, ben.Down, func() { time.Sleep(1500 * ms) })
		s := r.show(ana, film)
		ben.Watch("window", []video.Want{{Feed: s.feed, Height: 1080}})
		var age spread
		var pictures int
		up, down := rates(ana.Up, ben.Down, func() {
			time.Sleep(3 * time.Second)
			age, pictures = s.watch(ben, 6*time.Second)
		})
		r.Logf("scrolling: %d pictures a second, whose median, p99 and worst age is %v; at most %.2f Mbit/s up and %.2f down", pictures/6, age, up, down)
		if age.worst > 300*ms || max(up, down) > 3 {
			r.Error("that is too late, or too much")
		}

		newcomer := func(seed uint64, when string, options client.Options) {
			m := r.joinMember(seed, home, options)
			joined := time.Now()
			for m.Watch("window", []video.Want{{Feed: s.feed, Height: 1080}}); m.Picture(s.feed) == nil && time.Since(joined) < time.Minute; {
				time.Sleep(5 * ms)
			}
			took, picture := time.Since(joined), m.Picture(s.feed)
			if r.Logf("%s, a newcomer has all %d KB after %v", when, len(picture.Since(nil))/1000, took); took > time.Second {
				r.Error("that is too late")
			}
			var d video.Decoder
			_, err := d.Draw(picture)
			if frame := editor().Frame(film.number(picture) * scrollStep); err != nil || videotest.Difference(d.Pixels, frame, frame.Rect) > 8 {
				r.Error("it is not what was shared", err)
			}
		}
		newcomer(3, "while it scrolls", client.Options{})

		s.paused.Store(true)
		time.Sleep(time.Second)
		up, down = rates(ana.Up, ben.Down, func() { time.Sleep(3 * time.Second) })
		if r.Logf("still: %.1f kbit/s more up and %.1f down than with no screen", 1000*(up-idleUp), 1000*(down-idleDown)); max(up-idleUp, down-idleDown) > 0.015 {
			r.Error("that is too much")
		}
		if got := film.number(ben.Picture(s.feed)); got != s.latest {
			r.Errorf("picture %d is shown, and the last was %d", got, s.latest)
		}
		newcomer(4, "while it is still", client.Options{Observer: true})

		s.paused.Store(false)
		resumed := time.Now()
		// The still picture is old, and yet not out of date, so only those after it count.
		for still := ben.Picture(s.feed); ben.Picture(s.feed) == still && ben.Err() == nil && time.Since(resumed) < 300*ms; {
			time.Sleep(ms)
		}
		age, _ = s.watch(ben, 2*time.Second)
		if r.Logf("scrolling again: %v", age); age.worst > 300*ms {
			r.Error("that is too late")
		}
		s.paused.Store(true)
		time.Sleep(3 * time.Second)
		jumped, other := time.Now(), (s.latest+30)%60
		for _ = ana.SendPicture(film.pictures[other]); film.number(ben.Picture(s.feed)) != other && time.Since(jumped) < time.Minute; {
			time.Sleep(10 * ms)
		}
		if r.Logf("a jump to another page takes %v", time.Since(jumped)); time.Since(jumped) > 1500*ms {
			r.Error("that is too late")
		}
	})
}
