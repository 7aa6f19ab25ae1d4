package drawlist

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A node that strays by no more than this many pixels is fine enough, and by the second is plainly wrong.
	finestError, glaringError = 0.5, 4
	// closest is the distance, in metres, at which the error of a node that holds the eye is judged.
	closest = 0.05
	// An error counts for 1/(1 + gaze × sin²) of itself at an angle from straight ahead, which is half at 27°.
	gaze = 5
	// Coarsest levels may load this many times what a frame allows, since nothing can stand in for them.
	coarsestAllowance = 4
	// A model's round shadow is as wide as the cube within its sphere.
	cubeInSphere = 0.58
)

// node is one of a model's that has meshes and is in sight.
type node struct {
	*view.Model
	in   *view.Instance
	cost int
	// pixels is how far it seems to stray, or 0 if it has nothing finer. Its rank is that, but less away from where one looks.
	pixels, rank                 float32
	squaredSize, squaredDistance float32
}

// cut is the nodes that stand for all the models in sight. Its memory is reused.
type cut struct {
	// open are those that may yet give way to finer ones, with the highest rank last.
	nodes, open, finer []node
}

func costOf(nodes []node) (cost int) {
	for i := range nodes {
		cost += nodes[i].cost
	}
	return cost
}

// sphere returns a node's bounds in the world, and how much larger than in the model they are.
func sphere(in *view.Instance, m *view.Model) (centre mgl32.Vec3, scale float32) {
	s := in.Scale
	centre = in.Rotation.Normalize().Rotate(mgl32.Vec3{m.Centre[0] * s[0], m.Centre[1] * s[1], m.Centre[2] * s[2]})
	return in.Position.Add(centre), max(abs(s[0]), abs(s[1]), abs(s[2]))
}

// addModel begins an instance's model at its coarsest.
func (l *List) addModel(from *Viewpoint, in *view.Instance) {
	centre, scale := sphere(in, in.Model)
	radius := in.Model.Radius * scale
	if in.Shadow && !from.SolidOnly && from.Eye[1] > in.Floor {
		l.addShadow(from, in, &centre, radius*cubeInSphere, radius*cubeInSphere)
	}
	l.Store.keep(in.Model)
	if _, seen := from.sees(&centre, radius, smallest); seen {
		l.cut.nodes = l.appendNodes(l.cut.nodes, from, in, in.Model)
	}
}

// appendNodes appends a node if it is in sight, or else those below it if it has no meshes.
func (l *List) appendNodes(nodes []node, from *Viewpoint, in *view.Instance, m *view.Model) []node {
	centre, scale := sphere(in, m)
	radius := m.Radius * scale
	// A node that is too small to see may be one of many that together are not, so it takes no least size.
	squaredDistance, seen := from.sees(&centre, radius, 0)
	if !seen {
		return nodes
	}
	if len(m.Meshes) == 0 {
		for _, finer := range m.Finer {
			nodes = l.appendNodes(nodes, from, in, finer)
		}
		return nodes
	}
	n := node{Model: m, in: in, squaredSize: radius * radius / squaredDistance, squaredDistance: squaredDistance}
	for _, mesh := range m.Meshes {
		if len(mesh.Indices) >= 3 {
			n.cost += l.Store.device.Cost(mesh)
		}
	}
	if len(m.Finer) > 0 {
		distance := float32(math.Sqrt(float64(squaredDistance)))
		aside := max(from.Ahead.Cross(centre.Sub(from.Eye)).Len()-radius, 0) / max(distance, closest)
		n.pixels = m.Error * scale * from.Detail / max(distance-radius, closest)
		n.rank = n.pixels / (1 + gaze*aside*aside)
	}
	return append(nodes, n)
}

// wanted is how much of a budget the models should be left: their coarsest levels, and a third of it if those are too coarse.
func (c *cut) wanted(budget int) int {
	cost := costOf(c.nodes)
	if slices.ContainsFunc(c.nodes, func(n node) bool { return n.pixels > finestError }) {
		cost += budget / 3
	}
	return min(cost, budget*2/3)
}

// place keeps a node as it is, or opens it if it is too coarse.
func (c *cut) place(n node) {
	if !(n.pixels > finestError) {
		c.nodes = append(c.nodes, n)
		return
	}
	i, _ := slices.BinarySearchFunc(c.open, n.rank, func(n node, rank float32) int { return cmp.Compare(n.rank, rank) })
	c.open = slices.Insert(c.open, i, n)
}

// refine replaces the node with the largest error by its finer ones for as long as a budget lasts, and lists the meshes that it ends with.
// Only the coarsest levels, and a step that would take half of the budget at once, may go on to the most that is allowed.
func (l *List) refine(from *Viewpoint, budget, most int) {
	c, store := &l.cut, l.Store
	cost := costOf(c.nodes)
	if cost > most {
		// Even the coarsest are too many, so those that cover least for their cost are left out.
		slices.SortStableFunc(c.nodes, func(a, b node) int { return cmp.Compare(b.squaredSize*float32(a.cost), a.squaredSize*float32(b.cost)) })
		for cost > most && len(c.nodes) > 0 {
			cost, c.nodes = cost-c.nodes[len(c.nodes)-1].cost, c.nodes[:len(c.nodes)-1]
		}
	}
	c.nodes, c.finer = c.finer[:0], c.nodes
	for _, n := range c.finer {
		if store.load(n.Meshes, coarsestAllowance*store.frameTriangles) {
			c.place(n)
		}
	}
	for len(c.open) > 0 {
		n := c.open[len(c.open)-1]
		c.open, c.finer = c.open[:len(c.open)-1], c.finer[:0]
		for _, finer := range n.Finer {
			c.finer = l.appendNodes(c.finer, from, n.in, finer)
		}
		more := costOf(c.finer) - n.cost
		fits := cost+more <= budget || more > budget/2 && n.rank > glaringError && cost+more <= most
		if !fits || slices.ContainsFunc(c.finer, func(n node) bool { return !store.load(n.Meshes, store.frameTriangles) }) {
			c.nodes = append(c.nodes, n)
			continue
		}
		cost += more
		for _, finer := range c.finer {
			c.place(finer)
		}
	}
	for _, n := range c.nodes {
		for _, mesh := range n.Meshes {
			if e := store.meshes.entries[mesh]; e != nil && e.Resource != nil {
				l.addPart(from, Item{Instance: n.in, SquaredSize: n.squaredSize, squaredDistance: n.squaredDistance}, mesh, e.Resource)
			}
		}
	}
}
