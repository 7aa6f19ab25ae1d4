package rules

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/vehicle"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// A lap's course is marked about every markSpacing metres, by at most maxMarks.
const markSpacing, maxMarks = 5, 64

// laps times riders round the file's lap zones. Its state is each player's lap.
type laps struct {
	*room
	rides *rides
}

// lap is a rider's way round the file's lap zones.
type lap struct {
	// next is the number of zones passed, and clock the ticks since leaving the first.
	next  int
	clock uint64
	// best is 0 until a lap is finished.
	best uint64
}

// courseOf marks the way round a lap: along a closed path that goes through all
// of its zones if there is one, and otherwise from zone to zone.
func courseOf(file *worldfile.File) (marks []vec.Vec) {
	for _, path := range file.Paths {
		if path.Closed && marks == nil {
			marks = marksAlong(vehicle.NewTour(path.Curve), file)
		}
	}
	if marks == nil {
		for _, zone := range file.Laps.Zones {
			marks = append(marks, file.Zones[zone].Position)
		}
	}
	return marks
}

func marksAlong(line *vehicle.Tour, file *worldfile.File) []vec.Vec {
	marks := make([]vec.Vec, int(vec.Clamp(line.Length()/markSpacing, 3, maxMarks)))
	for i := range marks {
		marks[i], _ = line.At(vec.Mul(line.Length(), float64(i)/float64(len(marks))))
	}
	for range 2 {
		var order []int
		for _, i := range file.Laps.Zones {
			order = append(order, slices.IndexFunc(marks, func(mark vec.Vec) bool { return inZone(mark, &file.Zones[i]) }))
		}
		if slices.Contains(order, -1) {
			return nil
		}
		first := order[0]
		for i := range order {
			order[i] = (order[i] - first + len(marks)) % len(marks)
		}
		if slices.IsSorted(order) {
			return slices.Concat(marks[first:], marks[:first])
		}
		slices.Reverse(marks)
	}
	return nil
}

func (ls *laps) cycling(p *player) bool {
	r := ls.rides.byID(p.rides)
	return r != nil && r.isBicycle()
}

func (ls *laps) nextZone(p *player) *worldfile.Zone {
	zones := ls.file.Laps.Zones
	return &ls.file.Zones[zones[p.lap.next%len(zones)]]
}

// step takes a rider's lap through one tick.
func (ls *laps) step(p *player) {
	if ls.file.Laps == nil || !ls.cycling(p) {
		return
	}
	l, zones := &p.lap, ls.file.Laps.Zones
	if l.clock++; l.next == 0 || l.next == 1 && inZone(p.position, &ls.file.Zones[zones[0]]) {
		l.clock = 0
	}
	if !inZone(p.position, ls.nextZone(p)) {
		return
	}
	ls.sound(view.SoundBell, p.position.Add(up(1)), 0.7)
	ls.feelInBothHands(p.id, tapPulse)
	if l.next++; l.next <= len(zones) {
		return
	}
	sentence := p.name + " rode a lap in " + minutes(l.clock) + "."
	if l.best == 0 || l.clock < l.best {
		l.best = l.clock
	}
	ls.tell(everyone, sentence)
	ls.complete("Ride a lap", []view.PlayerID{p.id}, l.clock)
	l.next, l.clock = 1, 0
}

// hint shows riders the course, and each their next zone in their own colour.
func (ls *laps) hint(out *painter) {
	if ls.file.Laps == nil {
		return
	}
	zones, riding := ls.file.Laps.Zones, false
	for n, i := range zones {
		out.reserve(2)
		rider := slices.IndexFunc(ls.players, func(p *player) bool { return ls.cycling(p) && p.lap.next%len(zones) == n })
		if rider < 0 {
			continue
		}
		zone, colour, text := &ls.file.Zones[i], ls.players[rider].tint(), "Start and finish"
		if riding = true; n > 0 {
			text = "Checkpoint " + strconv.Itoa(n)
		}
		out.ring(zone.Position.Add(up(0.04)), zone.Radius, colour)
		out.beacon(zone.Position.Add(up(3.2)), 14, colour)
		out.label(text, zone.Position.Add(up(2.9)), colour)
	}
	if out.reserve(len(ls.course)); !riding {
		return
	}
	for i, mark := range ls.course {
		out.Board.Goals = append(out.Board.Goals, view.Goal{Kind: view.Ride, Position: mark.View(), Radius: markSpacing / 2.0, Players: 1})
		// A wave of light runs the way to ride.
		_, phase := math.Modf(float64(out.Tick)/TicksPerSecond + vec.Mul(float64(len(ls.course)-i), 0.25))
		out.orb(mark.Add(up(0.1)), 0.14-vec.Mul(phase, 0.09), goalColour)
	}
}

// list puts each rider's best lap, and the time of the lap that they are riding, on the board.
func (ls *laps) list(b *view.Board) {
	var riders []*player
	for _, p := range ls.players {
		if p.lap.best > 0 || ls.cycling(p) {
			riders = append(riders, p)
		}
	}
	// A player with no lap has best 0. Subtracting 1 wraps that round, so they come last.
	slices.SortStableFunc(riders, func(p, q *player) int { return cmp.Compare(p.lap.best-1, q.lap.best-1) })
	for _, p := range riders[:min(len(riders), maxScores)] {
		row := view.Row{Text: p.name, Value: minutes(p.lap.clock), Mark: view.Current, Player: p.id}
		switch {
		case !ls.cycling(p):
			row.Value, row.Mark = "best "+minutes(p.lap.best), view.Finished
		case p.lap.best > 0:
			row.Value += " · best " + minutes(p.lap.best)
		case p.lap.next == 0:
			row.Value, row.Mark = "ride to the start", view.Waiting
		}
		b.Rows = append(b.Rows, row)
	}
}
