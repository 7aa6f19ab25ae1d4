// Command bench times the physics beside Bullet, each on one core, and prints a table.
package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const (
	dt     = 0.01
	steps  = 300
	radius = 0.25
	cover  = 0.3
	// Each of our figures is the median of this many runs.
	runs = 5
)

// result is the time of a step, and the balls' mean speed at the end, which shows that two engines did the same work.
type result struct{ ms, speed float64 }

func main() {
	runtime.GOMAXPROCS(1)
	if err := report(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func report() error {
	folder, err := os.MkdirTemp("", "tandem-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	bullet, err := buildBullet(folder)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "scene\tms a step\tBullet\ttimes faster\tend speed, m/s\tBullet")
	took := map[int]float64{}
	for _, count := range []int{1000, 2000, 10000, 20000} {
		ours := scattered(count, false)
		took[count] = ours.ms
		if count != 2000 && count != 10000 {
			fmt.Fprintf(table, "%d rigid balls\t%.3f\t\t\t%.2f\t\n", count, ours.ms, ours.speed)
			continue
		}
		theirs, err := runBullet(bullet, scatter(count, false))
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%d rigid balls\t%.3f\t%.2f\t%.1f\t%.2f\t%.2f\n", count, ours.ms, theirs.ms, theirs.ms/ours.ms, ours.speed, theirs.speed)
	}
	fmt.Fprintf(table, "a dense heap of 2000\t%.3f\t\t\t\t\n", heap(2000).ms)
	fmt.Fprintf(table, "100 deformable balls\t%.3f\t\t\t\t\n", scattered(100, true).ms)
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Printf("Ten times the balls takes %.1f times as long from 1000, and %.1f from 2000.\n", took[10000]/took[1000], took[20000]/took[2000])
	return nil
}

// scatter lays balls of 1, 3 and 9 kg over the floor, at 3 m/s. As after any
// long run, neighbours on the floor are not neighbours in memory.
func scatter(count int, deformable bool) *physics.World {
	shape := physics.Shape{Spheres: []physics.Sphere{{Radius: radius}}, Friction: 0.4, Bounce: 0.6}
	if deformable {
		shape.Skin, shape.Spheres[0].Radius = radius, radius/2
	}
	wall := radius * math.Sqrt(float64(count)/cover)
	w := physics.NewWorld(physics.NewScenery(nil, wall))
	w.NoSleep = true
	random := vec.Random(1)
	for i := range count {
		place := float64(i * 20011 % count)
		at := vec.Forward(place * 2 * math.Pi / (math.Phi * math.Phi)).Scale((wall - radius) * math.Sqrt((place+0.5)/float64(count)))
		shape.Mass = []float64{1, 3, 9}[i%3]
		b := w.Add(physics.ID(i+1), shape, at.Add(vec.Vec{Y: radius}))
		b.Velocity = vec.Forward(random.Between(-math.Pi, math.Pi)).Scale(3)
	}
	return w
}

// heap times an arena whose balls have all been drawn to its centre, and are kept awake.
func heap(count int) result {
	wall := radius * math.Sqrt(float64(count)/cover)
	w := physics.NewWorld(physics.NewScenery(nil, wall))
	a := arena.New(arena.Config{Balls: count, BallRadius: radius}, w)
	w.NoSleep = true
	step := func() { a.Step(dt, []arena.Region{{Radius: wall, Strength: 1}}) }
	for range 600 {
		step()
	}
	return run(w, step)
}

// run times the steps of a world.
func run(w *physics.World, step func()) result {
	runtime.GC()
	start := time.Now()
	for range steps {
		step()
	}
	r := result{ms: time.Since(start).Seconds() * 1000 / steps}
	for _, b := range w.Bodies() {
		r.speed += b.Velocity.Len() / float64(len(w.Bodies()))
	}
	return r
}

// scattered is the median of several runs of scattered balls.
func scattered(count int, deformable bool) result {
	results := make([]result, runs)
	for i := range results {
		w := scatter(count, deformable)
		results[i] = run(w, func() { w.Step(dt, nil) })
	}
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.ms, b.ms) })
	return results[runs/2]
}
