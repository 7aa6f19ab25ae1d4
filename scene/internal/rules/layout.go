package rules

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/nav"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/vehicle"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
)

// Layout is a world file and what the rules work out from it. Each
// game takes a copy, which shares all but the count of its work.
type Layout struct {
	file    *worldfile.File
	scenery *physics.Scenery
	ways    *nav.Map
	road    vehicle.Road
	// tours has a line for each path that a vehicle follows, and course the marks of a lap.
	tours  map[int]*vehicle.Tour
	course []vec.Vec
	// isPart says which bodies a socket needs, to fill it or to fasten it.
	isPart []bool
	// socketStep is the first step that names each socket, or 0.
	socketStep []int
	// inTask says which controls some step names.
	inTask []bool
}

func NewLayout(file *worldfile.File) *Layout {
	s := &Layout{
		file:       file,
		tours:      map[int]*vehicle.Tour{},
		isPart:     make([]bool, len(file.Bodies)),
		socketStep: make([]int, len(file.Sockets)),
		inTask:     make([]bool, len(file.Controls)),
	}
	wall := 0.0
	if file.Arena != nil {
		wall = file.Arena.Radius
	}
	s.scenery = physics.NewScenery(file.Solids, wall)
	finder := s.copy()
	s.ways = nav.New(finder.scenery, file.Min, file.Max, func(x, z float64) bool { return finder.sunk(vec.New(x, 0, z)) })
	for _, v := range file.Vehicles {
		if v.Kind == worldfile.Tour && s.tours[v.Path] == nil {
			s.tours[v.Path] = vehicle.NewTour(file.Paths[v.Path].Curve)
		}
	}
	if file.Laps != nil {
		s.course = courseOf(file)
	}
	for _, socket := range file.Sockets {
		s.isPart[socket.Body] = true
		if socket.Tool != worldfile.None {
			s.isPart[socket.Tool] = true
		}
	}
	for i := len(file.Steps) - 1; i >= 0; i-- {
		for _, socket := range file.Steps[i].Sockets {
			s.socketStep[socket] = i
		}
		for _, control := range file.Steps[i].Controls {
			s.inTask[control] = true
		}
	}
	return s
}

func (s Layout) copy() *Layout {
	s.scenery = s.scenery.Copy()
	s.road = vehicle.Road{Scenery: s.scenery, Allows: func(p vec.Vec) bool { return p == s.bounded(p) && !s.sunk(p) }}
	return &s
}

// sunk reports whether something whose lowest point is here lies on ground that bears nothing.
func (s *Layout) sunk(bottom vec.Vec) bool {
	const testWork = 8
	if bottom.Y >= 0.02 {
		return false
	}
	deep, tests := s.file.Ground.DeepAt(bottom)
	s.scenery.Work += testWork * tests
	return deep
}

// bounded returns the nearest point over the world's floor plan.
func (s *Layout) bounded(p vec.Vec) vec.Vec {
	low, high := s.file.Min, s.file.Max
	return vec.New(vec.Clamp(p.X, low.X, high.X), p.Y, vec.Clamp(p.Z, low.Z, high.Z))
}

// stand returns where a player stands who is put at a point, and whether one can.
func (s *Layout) stand(p vec.Vec) (vec.Vec, bool) {
	feet, fits := s.scenery.Stand(p)
	return feet, fits && feet == s.bounded(feet) && feet.Y >= s.file.Min.Y && feet.Y <= s.file.Max.Y && !s.sunk(feet)
}

// standNear returns the nth of endless places that spiral out from a point, all
// on its floor and not through a wall. The 0th is the point.
func (s *Layout) standNear(centre vec.Vec, n int) vec.Vec {
	const spacing = 0.9 // m
	if n == 0 {
		return centre
	}
	offset := vec.Forward(vec.Mul(float64(n), goldenAngle)).Scale(vec.Mul(spacing, math.Sqrt(float64(n)+1)))
	for range 4 {
		feet := s.bounded(s.scenery.Walk(centre, offset.Add(up(-1000))))
		if feet.Y > centre.Y-1 && !s.sunk(feet) {
			return feet
		}
		offset = offset.Scale(0.5)
	}
	return centre
}

func inZone(feet vec.Vec, zone *worldfile.Zone) bool {
	offset := feet.Sub(zone.Position)
	return offset.Y > -physics.StepHeight && offset.Y <= zone.Height && within(offset.Flat(), zone.Radius)
}
