package course

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// Glance is how often the players look, and so how finely the tasks are timed. Every fourth sends a pose.
	Glance = time.Second / 240
	// oneInstant is the longest that two views may take and still count as simultaneous.
	oneInstant = 500 * time.Microsecond
	// patience is how long a player waits to see something.
	patience = 3 * time.Second
	// still is the movement in one glance, in metres, under which a thing is at rest.
	still = 0.0005
)

// pair is two players and their task. Player 0 acts, unless the task says otherwise.
type pair struct {
	task
	ctx      context.Context
	random   *rand.Rand
	motion   *motion.Recording
	players  [2]*client.Client
	meter    emulate.Meter
	figures  Figures
	progress func(time.Duration)

	ticker  *time.Ticker
	began   time.Time
	glances int
	views   [2]view.View
	// subject finds the task's thing in a view. seen is where each player last saw it.
	subject func(*view.View) mgl32.Vec3
	seen    [2]mgl32.Vec3
	movedAt time.Time
	// raise, if set, gives the height of player 0's right hand.
	raise func() float32
	// lag is the longest that the last action took to be seen.
	lag        time.Duration
	conflicted bool

	// When each player last heard a shot, and was last told of a hit. Only one pair shoots.
	mu           sync.Mutex
	shot, tagged [2]time.Time
}

func (p *pair) leave() {
	for _, player := range p.players {
		if player != nil {
			_ = player.Close()
		}
	}
}

func (p *pair) run(duration time.Duration, trials int) error {
	p.ticker, p.began = time.NewTicker(Glance), time.Now()
	defer p.ticker.Stop()
	for who, player := range p.players {
		player.Listen(client.Listener{Event: func(e view.Event) { p.hear(who, e) }})
	}
	if err := p.takePlaces(); err != nil {
		return err
	}
	p.figures = Figures{Task: p.name, Success: p.success, Contested: p.contested}
	start := time.Now()
	up, down := p.meter.Bytes()
	for (time.Since(start) < duration || p.figures.Trials < trials) && p.ctx.Err() == nil {
		p.pause(p.between(20, 120))
		p.conflicted = false
		before := len(p.figures.Disagreement)
		p.trial(p)
		p.figures.Worst = append(p.figures.Worst, slices.Max(append([]float64{0}, p.figures.Disagreement[before:]...)))
		if p.figures.Trials++; p.conflicted {
			p.figures.Conflicts++
		}
		if p.progress != nil {
			p.progress(time.Since(start))
		}
	}
	upNow, downNow := p.meter.Bytes()
	seconds := 2 * time.Since(start).Seconds()
	p.figures.Up, p.figures.Down = float64(upNow-up)/seconds, float64(downNow-down)/seconds
	return cmp.Or(p.ctx.Err(), p.players[0].Err(), p.players[1].Err())
}

// takePlaces tries again, since the host's reset may come after a first teleport.
func (p *pair) takePlaces() error {
	placed := func(who int) bool {
		return p.body(who, 0).Sub(p.places[0]).Len() < 0.3 && p.body(who, 1).Sub(p.places[1]).Len() < 0.3
	}
	for range 5 {
		p.pause(500 * time.Millisecond)
		for who, place := range p.places {
			p.send(who, &pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: scene.Millis(place)}}})
		}
		p.await(patience, placed)
		if p.pause(300 * time.Millisecond); placed(0) && placed(1) {
			return nil
		}
	}
	return cmp.Or(p.ctx.Err(), fmt.Errorf("the players of the task %q never saw each other in place", p.name))
}

func (p *pair) hear(who int, e view.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.Kind == view.Tagged {
		p.tagged[who] = time.Now()
	} else if e.Kind == view.Sounded && e.Text == view.SoundShot {
		p.shot[who] = time.Now()
	}
}

// since returns those of two times that are after a moment.
func (p *pair) since(moment time.Time, times *[2]time.Time) (after [2]time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for who, at := range times {
		if !at.Before(moment) {
			after[who] = at
		}
	}
	return after
}

func (p *pair) between(leastMS, mostMS int) time.Duration {
	return time.Duration(1000*leastMS+p.random.IntN(1000*(mostMS-leastMS))) * time.Microsecond
}

// send ignores errors: one means that the client has been put out of the room, which run reports.
func (p *pair) send(who int, input *pb.Input) { _ = p.players[who].Send(input) }

// glance waits for the next look, takes it for both players, and compares what they see.
func (p *pair) glance() bool {
	select {
	case <-p.ticker.C:
	case <-p.ctx.Done():
		return false
	}
	p.glances++
	for who, player := range p.players {
		if p.glances%4 == 2*who {
			player.SendPose(p.rig(who))
		}
	}
	start := time.Now()
	for who, player := range p.players {
		player.View(&p.views[who])
	}
	together := time.Since(start) < oneInstant
	if p.subject == nil {
		return true
	}
	moving := false
	for who := range p.views {
		now := p.subject(&p.views[who])
		moving, p.seen[who] = moving || now.Sub(p.seen[who]).Len() > still, now
	}
	if moving {
		p.movedAt = time.Now()
	}
	if apart := p.seen[0].Sub(p.seen[1]).Len(); together && (moving || apart > 0.01) {
		p.figures.Disagreement = append(p.figures.Disagreement, float64(apart))
	}
	return true
}

// rig follows the recording, or else sways a little, as nobody stands quite still.
func (p *pair) rig(who int) view.Rig {
	elapsed := time.Since(p.began) + time.Duration(who)*7*time.Second
	sway := 0.03 * float32(math.Sin(2*elapsed.Seconds()))
	at := func(x, y float32) view.Pose {
		return view.Pose{Position: mgl32.Vec3{x + sway, y, 0}, Rotation: mgl32.QuatIdent()}
	}
	rig := view.Rig{Head: at(0, 1.65), Hands: [2]view.Hand{{Pose: at(-0.3, 1), Tracked: true}, {Pose: at(0.3, 1), Tracked: true}}}
	if p.motion != nil {
		rig = p.motion.At(elapsed)
	}
	if p.raise != nil && who == 0 {
		rig.Hands[view.Right] = view.Hand{Pose: at(0.3-sway, p.raise()), Tracked: true}
	}
	return rig
}

func (p *pair) pause(d time.Duration) {
	p.await(d, func(int) bool { return false })
}

// await returns when each player first saw something, or the zero time if they did not within limit.
func (p *pair) await(limit time.Duration, sees func(who int) bool) (at [2]time.Time) {
	for end := time.Now().Add(limit); (at[0].IsZero() || at[1].IsZero()) && time.Now().Before(end) && p.glance(); {
		for who := range at {
			if seen := sees(who); seen && at[who].IsZero() {
				at[who] = time.Now()
			}
		}
	}
	return at
}

// timed records how long an action took to be seen by its actor and by the other.
func (p *pair) timed(actor int, acted time.Time, seen [2]time.Time) {
	f, own, other := &p.figures, seen[actor], seen[1-actor]
	if !own.IsZero() {
		f.Response = append(f.Response, own.Sub(acted))
	}
	if !other.IsZero() {
		f.Remote = append(f.Remote, other.Sub(acted))
	}
	if !own.IsZero() && !other.IsZero() {
		f.Skew, p.lag = append(f.Skew, own.Sub(other).Abs()), max(own.Sub(acted), other.Sub(acted))
	}
}

// rest waits for what was just sent to be seen, and for the task's thing to stop.
func (p *pair) rest() {
	p.pause(p.lag)
	p.await(patience, func(int) bool { return time.Since(p.movedAt) > 120*time.Millisecond })
}

// disputes returns a function to call at each glance of a trial, with whether the two see different holders.
func (p *pair) disputes() func(differ bool) {
	trial, last := len(p.figures.Dispute), time.Now()
	p.figures.Dispute = append(p.figures.Dispute, 0)
	return func(differ bool) {
		if differ {
			p.figures.Dispute[trial] += time.Since(last)
		}
		last = time.Now()
	}
}

func (p *pair) judge(success bool) {
	if success {
		p.figures.Successes++
	}
}

// body is where one player sees another stand.
func (p *pair) body(viewer, who int) mgl32.Vec3 { return p.playerIn(&p.views[viewer], who).Position }

func (p *pair) playerIn(v *view.View, who int) *view.Player {
	return cmp.Or(v.Player(p.players[who].Me()), new(view.Player))
}

func thingIn(v *view.View, name string) *view.Thing {
	if i := slices.IndexFunc(v.Things, func(t view.Thing) bool { return t.Name == name }); i >= 0 {
		return &v.Things[i]
	}
	return new(view.Thing)
}

// drawnAt is where a thing is drawn, between two ticks: the place of the instance nearest to it.
func drawnAt(v *view.View, name string) mgl32.Vec3 {
	thing := thingIn(v, name).Position
	drawn, least := thing, float32(1)
	for _, instance := range v.Instances {
		if distance := instance.Position.Sub(thing).Len(); distance < least {
			drawn, least = instance.Position, distance
		}
	}
	return drawn
}
