package worldfile

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// maxSeconds bounds every time in a world.
const maxSeconds = 3600

// The limits of a socket's reach, in metres.
const MinReach, MaxReach = 0.02, 5

// task reads what there is to do.
func (r *reader) task(root *tomltree.Value) {
	each(root.Get("socket"), maxEntries, r.socket)
	each(root.Get("valve"), maxEntries, func(v *tomltree.Value) { r.control(v, Valve) })
	each(root.Get("lever"), maxEntries, func(v *tomltree.Value) { r.control(v, Lever) })
	each(root.Get("zone"), maxEntries, r.zone)
	each(root.Get("step"), maxEntries, r.step)
	r.checkOrder(root.Get("step"))
	each(root.Get("prop"), maxEntries, r.prop)
	if v := root.Get("laps"); v.Given() {
		r.file.Laps = &Laps{r.zones.findAll(v.Need("zones"))}
		if len(r.file.Laps.Zones) < 2 {
			v.Fail("a lap needs at least two zones")
		}
	}
	if v := root.Get("tag"); v.Given() {
		r.file.Tag = &Tag{v.Get("range").Number(60, 1, 500), v.Get("reload").Number(0.5, 0.1, 60), v.Get("score").Whole(10, 1, 1000)}
	}
	if v := root.Get("arena"); v.Given() {
		r.file.Arena = &Arena{v.Get("radius").Number(25, 4, 100), arena.Config{
			BallRadius: v.Get("ball_radius").Number(0.25, 0.05, 1),
			Balls:      v.Get("balls").Whole(1000, 0, arena.MaxBalls), Deformable: v.Get("deformable").Whole(0, 0, arena.MaxDeformable),
			SkinMesh: FirstMesh + view.MeshID(r.spent.meshes), // after every model's
		}}
	}
}

func (r *reader) pose(v *tomltree.Value) Pose {
	return Pose{r.inside(v, point(v.Need("at"))), rotation(v.Get("turn"))}
}

// plain is the place of a thing that has no copies: only its scale and colour matter.
func (r *reader) plain(v *tomltree.Value) Place {
	return Place{Scale: v.Get("scale").Number(1, 0.001, 1000), Colour: r.colour(v.Get("colour"), color.NRGBA{})}
}

func (r *reader) socket(v *tomltree.Value) {
	s := Socket{Body: r.bodies.find(v.Need("body")), Pose: r.pose(v), Tool: r.bodies.find(v.Get("tool"))}
	s.Reach, s.After = v.Get("reach").Number(0.4, MinReach, MaxReach), r.sockets.findAll(v.Get("after"))
	s.Parameter, s.Spread = words(v.Get("reach_parameter"), "", maxName), point(v.Get("spread"))
	r.inside(v, s.Position.Add(s.Spread))
	r.inside(v, s.Position.Sub(s.Spread))
	if v.Failed() {
		return
	}
	body := &r.file.Bodies[s.Body]
	s.Name, s.Title = words(v.Get("name"), body.Name, 2*maxName), words(v.Get("title"), body.Title, maxName)
	if slices.ContainsFunc(r.file.Sockets, func(other Socket) bool { return other.Body == s.Body }) {
		v.Get("body").Fail(fmt.Sprintf("the body %q already has a socket", body.Name))
	}
	if s.Tool == s.Body || slices.ContainsFunc(r.file.Sockets, func(other Socket) bool { return other.Body == s.Tool || other.Tool == s.Body }) {
		v.Fail("a body cannot be a tool and also have a socket")
	}
	r.sockets.add(v, s.Name)
	r.file.Sockets = append(r.file.Sockets, s)
}

func (r *reader) control(v *tomltree.Value, kind ControlKind) {
	c := Control{Kind: kind, Pose: r.pose(v), Radius: v.Get("arm").Number(0.3, 0.05, 3)}
	c.Name, c.Title = titled(v)
	travel, detents := 360.0, 8
	if kind == Lever {
		travel, detents = 90, 2
	}
	if c.Travel = angle(v.Get("travel"), travel); c.Travel > -0.01 && c.Travel < 0.01 {
		v.Get("travel").Fail(`"travel" must be at least 1 degree, either way`)
	}
	c.Detents, c.Springs = v.Get("detents").Whole(detents, 0, 100), v.Get("springs").Bool(false)
	c.Look = r.look(v, r.appearance(v, c.Name), r.plain(v))
	r.controls.add(v, c.Name)
	r.file.Controls = append(r.file.Controls, c)
}

func (r *reader) zone(v *tomltree.Value) {
	z := Zone{Position: r.inside(v, point(v.Need("at"))), Radius: length(v.Need("radius"), 1), Height: length(v.Get("height"), 2.5)}
	z.Name, z.Title = titled(v)
	r.zones.add(v, z.Name)
	r.file.Zones = append(r.file.Zones, z)
}

func (r *reader) step(v *tomltree.Value) {
	s := Step{
		Text: words(v.Need("text"), "", 2*maxName), Say: words(v.Get("say"), "", maxSentence), Alarm: v.Get("alarm").Bool(false),
		Sockets: r.sockets.findAll(v.Get("fit")), Controls: r.controls.findAll(v.Get("turn")),
		Handover: r.bodies.find(v.Get("handover")), Zone: r.zones.find(v.Get("reach")), Everyone: v.Get("everyone").Bool(false),
		Within: v.Get("within").Number(0, 0.05, maxSeconds), HintAfter: v.Get("hint_after").Number(0, 0, maxSeconds),
		Wait: v.Get("wait").Number(0, 0, maxSeconds), Limit: v.Get("limit").Number(0, 1, maxSeconds),
	}
	switch {
	case len(s.Sockets)+len(s.Controls) == 0 && s.Zone == None && s.Handover == None && s.Wait == 0:
		v.Lacks(`"fit", "turn", "reach", "handover" or "wait"`)
	case s.Handover != None && !v.Failed() && (r.file.Bodies[s.Handover].Holders > 1 || r.fittedBy(s, s.Handover)):
		v.Get("handover").Fail("a body that takes two to lift, or that may be in its socket by then, cannot be handed over; fit it in a later step")
	case s.Within > 0 && len(s.Controls) < 2:
		v.Get("within").Fail(`"within" needs two or more valves or levers in "turn"`)
	case s.Everyone && s.Zone == None:
		v.Get("everyone").Fail(`"everyone" needs a zone in "reach"`)
	case s.Limit > 0 && s.Limit <= s.Wait:
		v.Get("limit").Fail(`"limit" must be longer than "wait"`)
	}
	r.steps.add(v, words(v.Get("name"), fmt.Sprintf("step-%d", len(r.file.Steps)+1), maxName))
	r.file.Steps = append(r.file.Steps, s)
}

// fittedBy says whether a body has a socket that this step, or one before it, fits.
func (r *reader) fittedBy(step Step, body int) bool {
	fits := func(s Step) bool {
		return slices.ContainsFunc(s.Sockets, func(socket int) bool { return r.file.Sockets[socket].Body == body })
	}
	return fits(step) || slices.ContainsFunc(r.file.Steps, fits)
}

// checkOrder refuses a checklist that waits for ever: a socket is locked until the first step that names it.
func (r *reader) checkOrder(steps *tomltree.Value) {
	if steps.Failed() {
		return
	}
	sockets := r.file.Sockets
	waitsFor := make([]int, len(sockets)) // of each socket and those before it, the one that is unlocked last
	firstStep := func(socket int) int {
		return slices.IndexFunc(r.file.Steps, func(s Step) bool { return slices.Contains(s.Sockets, socket) })
	}
	unlocked := make([]int, len(sockets))
	for i, s := range sockets {
		waitsFor[i], unlocked[i] = i, firstStep(i)
		for _, before := range s.After {
			if unlocked[waitsFor[before]] > unlocked[waitsFor[i]] {
				waitsFor[i] = waitsFor[before]
			}
		}
		if unlocked[i] >= 0 && waitsFor[i] != i {
			steps.List(maxEntries)[unlocked[i]].Fail(fmt.Sprintf(
				"this step could never be finished: %q comes after %q, which only a later step fits", s.Name, sockets[waitsFor[i]].Name))
		}
	}
}

func (r *reader) prop(v *tomltree.Value) {
	p := Prop{Pose: Pose{point(v.Need("at")), rotation(v.Get("turn"))}, Last: len(r.file.Steps), Spin: angle(v.Get("spin"), 0)}
	a := r.appearance(v, "prop")
	if from := v.Get("from"); from.Given() {
		p.First = r.steps.find(from)
	}
	if after := v.Get("after"); after.Given() {
		p.First = r.steps.find(after) + 1
	}
	if until := v.Get("until"); until.Given() {
		if p.Last = r.steps.find(until); p.Last < p.First {
			until.Fail(`"until" names a step that is over before the prop appears`)
		}
	}
	if p.Drift = point(v.Get("drift")); p.Drift != (vec.Vec{}) {
		p.Puffs, p.Period = v.Get("puffs").Whole(8, 1, 32), v.Get("period").Number(2, 0.1, maxSeconds)
	}
	a.copies = max(p.Puffs, 1)
	p.Look = r.look(v, a, r.plain(v))
	r.file.Props = append(r.file.Props, p)
}
