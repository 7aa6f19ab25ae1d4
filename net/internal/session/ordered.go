package session

import (
	"fmt"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	tickUs = int64(scene.Tick / time.Microsecond)
	// maxBacklog is how many frames may wait to be stepped.
	maxBacklog = 600
	// While catching up, a view is made only this often.
	hurriedViewEvery = 100_000
	// behindAfter is how long frames have waited on a machine that cannot keep up.
	behindAfter = 250_000
)

// ordered is the world that is stepped here, frame by frame. Its times are room time.
type ordered struct {
	*ticks
	link      *link
	presenter *presenter

	queue []work
	// job is with the simulator if busy. It was made from current, and fills filling.
	busy    bool
	job     Job
	current timedFrame
	filling *timedView

	// hashes are the recent ones, by tick / HashEvery.
	hashes [8]struct{ epoch, tick, hash uint64 }
	// loadedTick is the last snapshot's. Hashes up to it are of a world that was replaced.
	loadedTick uint64
	reloaded   bool
	viewedAt   int64
	behind     bool
	// cost is the mean time of a step.
	cost int64
}

// work is a frame, a check or else a snapshot.
type work struct {
	frame    timedFrame
	check    *pb.Check
	snapshot []byte
}

// add returns false, and drops all that waits, if there is too much of it.
func (o *ordered) add(w work) bool {
	if o.queue = append(o.queue, w); len(o.queue) > maxBacklog {
		o.queue = nil
	}
	return o.queue != nil
}

func (o *ordered) stop() { o.queue, o.behind = nil, false }

// next lets a frame be stepped one tick ahead of its time.
func (o *ordered) next() int64 {
	if o.busy || len(o.queue) == 0 {
		return Never
	} else if f := o.queue[0].frame; f.Frame != nil {
		return o.link.when(f.shownAt() - tickUs)
	}
	return o.link.now
}

func (o *ordered) dispatch(world *scene.World, owned *owning) {
	for o.next() <= o.link.now {
		w := o.queue[0]
		if o.queue[0], o.queue = (work{}), o.queue[1:]; w.check != nil {
			o.check(w.check)
			continue
		}
		o.busy, o.job, o.current, o.filling = true, Job{Frame: w.frame.Frame, Prefix: w.frame.isPrefix, applied: w.frame.applied, world: world, snapshot: w.snapshot}, w.frame, nil
		switch f, now := w.frame, o.link.time(); {
		case f.Frame == nil || f.isPrefix:
		case owned.conditions != nil:
			o.job.copy = owned.replica == nil || o.reloaded
		case len(o.queue) <= 1 || now-f.shownAt() <= 2*tickUs || now-o.viewedAt > hurriedViewEvery || now < o.viewedAt:
			o.filling = o.blank()
			o.job.view = &o.filling.View
		}
		o.link.outlet.Simulate(o.job)
	}
}

func (o *ordered) finish() Job {
	job := o.job
	o.busy, o.job = false, Job{}
	return job
}

func (o *ordered) restored(tick uint64) {
	o.loadedTick, o.reloaded, o.viewedAt = tick, true, o.link.time()
}

// begun takes what the inputs of a prefix caused. In an owned model those are not the player's events.
func (o *ordered) begun(result Result, owned bool) {
	if !owned {
		o.announce(o.current, result.Events)
	}
}

func (o *ordered) stepped(result Result, took int64) {
	f, now := o.current, o.link.time()
	start := f.shownAt()
	if o.reloaded = false; f.fresh {
		o.announce(f, result.Events)
	}
	if o.filling != nil {
		o.publish(o.filling, max(start, now-tickUs/2))
		o.viewedAt = now
	}
	if result.Tick%HashEvery == 0 {
		own := &o.hashes[result.Tick/HashEvery%uint64(len(o.hashes))]
		was := *own
		if own.epoch, own.tick, own.hash = f.GetEpoch(), result.Tick, result.Hash; *own != was {
			o.link.outlet.Tell(Hash{result.Tick, result.Hash})
		}
	}
	o.presenter.shown(start)
	o.cost, o.behind = smooth(o.cost, took), len(o.queue) > 1 && now-max(start, f.arrived) > behindAfter
}

// announce holds a step's events: each for its input's due time, or else for the end of the tick.
func (o *ordered) announce(f timedFrame, events []view.Event) {
	for _, in := range f.GetInputs()[f.applied:] {
		if f.isNew(in) && in.GetInput().GetRumble() == nil {
			o.presenter.applied(f, in)
		}
	}
	for _, event := range events {
		switch {
		case event.Kind == view.Rumbled || f.isRepeat(event):
		case event.Stamp != 0:
			o.presenter.present(f.due(event.Stamp), event, nil)
		default:
			o.presenter.present(f.due(f.GetStartUs())+tickUs, event, nil)
		}
	}
}

// check compares hashes. A check follows its frame, through the same queue.
func (o *ordered) check(theirs *pb.Check) {
	own := o.hashes[theirs.GetTick()/HashEvery%uint64(len(o.hashes))]
	if own.tick <= o.loadedTick || own.tick != theirs.GetTick() || own.epoch != theirs.GetEpoch() || own.hash == theirs.GetHash() {
		return
	}
	o.link.counts.Divergences++
	o.link.reload(fmt.Sprintf("the world differed from the arbiter's at tick %d", own.tick), true)
}
