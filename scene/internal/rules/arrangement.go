package rules

import (
	"math"
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/vehicle"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// Arrangement lists by name what players have done to the world.
func Arrangement(g *Game) *pb.Arrangement {
	a := &pb.Arrangement{Paused: g.paused, Task: taskProgress(g), Additions: lasting(additions(g))}
	for i := range g.bodies.all {
		b := &g.bodies.all[i]
		now := worldfile.Pose{Position: b.position, Rotation: g.bodies.solid(b).Rotation}
		a.Bodies = append(a.Bodies, &pb.Placement{Name: b.name, Home: exact(b.spec.Pose), Pose: exact(now)})
	}
	for i := range g.controls.all {
		c := &g.controls.all[i]
		a.Controls = append(a.Controls, &pb.Placement{Name: c.name, Progress: c.progress, Turner: uint32(c.turner)})
	}
	for i := range g.rides.all {
		r := &g.rides.all[i]
		a.Vehicles = append(a.Vehicles, &pb.Placement{
			Name: r.name, Home: exact(upright(r.spec.Position, r.spec.Heading)), Pose: exact(upright(r.frame.Position, r.frame.Heading)), Progress: r.travelled,
		})
	}
	for i, s := range g.sockets.all {
		if spec := &g.file.Sockets[i]; s.filled {
			a.Fittings = append(a.Fittings, &pb.Fitting{Socket: spec.Name, Body: g.bodies.all[spec.Body].name, Fastened: s.worked >= fastenTicks})
		}
	}
	if g.regions.arena != nil {
		g.regions.arena.Describe(a)
	}
	return a
}

func taskProgress(g *Game) *pb.TaskProgress {
	t := &pb.TaskProgress{Ends: slices.Clone(g.task.ends), Clock: g.task.clock, Begun: g.task.begun}
	for _, step := range g.file.Steps {
		t.Steps = append(t.Steps, step.Text)
	}
	for _, d := range g.task.deeds {
		t.Deeds = append(t.Deeds, &pb.Deed{Text: d.text, Player: uint32(d.player), At: d.at})
	}
	return t
}

// Arrange returns a world with nobody in it, in which all that it shares with an arrangement is as that says.
func Arrange(s *Layout, a *pb.Arrangement, tick uint64) *Game {
	g := New(s)
	g.tick, g.paused = tick, a.GetPaused()
	bodies, controls, vehicles := byName(a.GetBodies()), byName(a.GetControls()), byName(a.GetVehicles())
	for i := range g.bodies.all {
		b := &g.bodies.all[i]
		if pose, ok := keptPose(bodies[b.name], b.spec.Pose); ok {
			g.bodies.place(b, pose.Position, pose.Rotation)
		}
	}
	for i := range g.controls.all {
		c := &g.controls.all[i]
		if kept := controls[c.name]; kept.GetProgress() > 0 {
			c.progress, c.turner = min(kept.GetProgress(), 1), view.PlayerID(min(kept.GetTurner(), maxPlayer))
			c.position = c.handle()
		}
	}
	for i := range g.rides.all {
		arrangeRide(g, &g.rides.all[i], vehicles[g.rides.all[i].name])
	}
	for _, fitting := range a.GetFittings() {
		arrangeFitting(g, fitting)
	}
	arrangeTask(g, a.GetTask())
	arrangeAdditions(g, a.GetAdditions())
	if g.regions.arena != nil {
		g.regions.arena.Arrange(a)
	}
	for _, t := range g.holds.all {
		t.trail.restart(t.position)
	}
	return g
}

func arrangeRide(g *Game, r *ride, kept *pb.Placement) {
	pose, ok := keptPose(kept, upright(r.spec.Position, r.spec.Heading))
	switch line := g.tours[r.spec.Path]; {
	case ok && r.isBicycle() && g.road.Allows(pose.Position):
		r.frame = vehicle.Bicycle{Position: pose.Position, Heading: vec.Heading(pose.Rotation.Rotate(vec.Forward(0)))}
	case ok && r.spec.Kind == worldfile.Tour && kept.GetProgress() > 0 && kept.GetProgress() < line.Length():
		r.travelled = kept.GetProgress()
		r.frame.Position, r.frame.Heading = line.At(r.travelled)
	}
	r.position = r.frame.Position.Add(up(saddleHeight))
}

// arrangeFitting puts a part in its socket, wherever the world has that now.
func arrangeFitting(g *Game, fitting *pb.Fitting) {
	i := slices.IndexFunc(g.file.Sockets, func(s worldfile.Socket) bool {
		return s.Name == fitting.GetSocket() && g.bodies.all[s.Body].name == fitting.GetBody()
	})
	if i < 0 {
		return
	}
	spec := &g.file.Sockets[i]
	b := &g.bodies.all[spec.Body]
	g.sockets.all[i].filled, b.seated, g.bodies.solid(b).Ghost = true, true, true
	if fitting.GetFastened() {
		g.sockets.all[i].worked = fastenTicks
	}
	g.bodies.place(b, spec.Position, spec.Rotation)
}

// arrangeTask finishes steps from the first, up to one that was not finished or is new.
func arrangeTask(g *Game, kept *pb.TaskProgress) {
	t, old := g.task, kept.GetSteps()
	for i, was := range matchSteps(g.file.Steps, old) {
		if was < 0 || was >= len(kept.GetEnds()) {
			t.begun = was == len(kept.GetEnds()) && kept.GetBegun()
			break
		}
		t.step, t.began = i+1, max(t.began, kept.GetEnds()[was])
		t.ends = append(t.ends, t.began)
	}
	if t.step == 0 && !t.begun {
		return
	}
	t.clock = max(t.began, kept.GetClock())
	for _, d := range kept.GetDeeds()[:min(len(kept.GetDeeds()), maxDeeds)] {
		if len(d.GetText()) <= maxDeedBytes {
			t.deeds = append(t.deeds, deed{d.GetText(), view.PlayerID(min(d.GetPlayer(), maxPlayer)), d.GetAt()})
		}
	}
}

// matchSteps returns the index that each step had, or -1. Steps have no names, so they go by their
// text. A step whose text is new takes the place of a vanished one, as long as at least one step's text is unchanged.
func matchSteps(steps []worldfile.Step, old []string) []int {
	was, taken := make([]int, len(steps)), make([]bool, len(old))
	for i, step := range steps {
		was[i] = -1
		for j, text := range old {
			if text == step.Text && !taken[j] {
				was[i], taken[j] = j, true
				break
			}
		}
	}
	sameTask, next := slices.Contains(taken, true), 0
	for i := range was {
		if was[i] < 0 && sameTask && next < len(old) && !taken[next] {
			was[i], taken[next] = next, true
		}
		next = max(next, was[i]+1)
	}
	return was
}

func byName(placements []*pb.Placement) map[string]*pb.Placement {
	named := make(map[string]*pb.Placement, len(placements))
	for _, p := range placements {
		named[p.GetName()] = p
	}
	return named
}

// keptPose returns where a thing was left, unless an edit of the world has given it another home.
func keptPose(kept *pb.Placement, home worldfile.Pose) (worldfile.Pose, bool) {
	// These forgive only rounding: a millimetre, and about a sixth of a degree.
	const shift, alike = 0.001, 0.999999
	was, now := poseOf(kept.GetHome()), poseOf(kept.GetPose())
	sameHome := within(was.Position.Sub(home.Position), shift) && math.Abs(was.Rotation.Dot(home.Rotation)) > alike
	return now, sameHome && within(now.Position, furthest) && math.Abs(now.Rotation.Dot(now.Rotation)-1) < 0.01
}

func upright(position vec.Vec, heading float64) worldfile.Pose {
	return worldfile.Pose{Position: position, Rotation: vec.Yaw(heading)}
}

func exact(p worldfile.Pose) *pb.ExactPose {
	at, q := p.Position, p.Rotation
	return &pb.ExactPose{X: at.X, Y: at.Y, Z: at.Z, RotationX: q.X, RotationY: q.Y, RotationZ: q.Z, RotationW: q.W}
}

func poseOf(p *pb.ExactPose) worldfile.Pose {
	return worldfile.Pose{
		Position: vec.New(p.GetX(), p.GetY(), p.GetZ()),
		Rotation: vec.Quat{X: p.GetRotationX(), Y: p.GetRotationY(), Z: p.GetRotationZ(), W: p.GetRotationW()},
	}
}
