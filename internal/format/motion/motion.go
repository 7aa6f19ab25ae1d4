// Package motion reads and plays recordings of a head and two hands.
package motion

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/scene/view"
)

// maxReach is the furthest that a head or hand can be from the floor under its player, in metres.
const maxReach = 10

var (
	timeNames = []string{"t", "time", "timestamp"}
	parts     = [...]string{"head", "left", "right"}
	axes      = [...]string{"px", "py", "pz", "qx", "qy", "qz", "qw"}
)

// Recording is a rig at each of a list of times, the first of which is 0.
type Recording struct {
	Times []time.Duration
	Rigs  []view.Rig
}

// Length is the time of the last sample.
func (r *Recording) Length() time.Duration { return r.Times[len(r.Times)-1] }

// At returns the rig at a moment, between samples. The recording repeats.
func (r *Recording) At(moment time.Duration) view.Rig {
	if r.Length() == 0 || moment <= 0 {
		return r.Rigs[0]
	}
	moment %= r.Length()
	next := sort.Search(len(r.Times), func(i int) bool { return r.Times[i] > moment })
	from, to := r.Times[next-1], r.Times[next]
	return r.Rigs[next-1].Blend(r.Rigs[next], float32(moment-from)/float32(to-from))
}

// Columns names those of the head and the two hands, as in "head_px".
func Columns() (names []string) {
	for _, part := range parts {
		for _, axis := range axes {
			names = append(names, part+"_"+axis)
		}
	}
	return names
}

var names = slices.Concat(timeNames, Columns())

const advice = `a recording needs "t_s", and "head_", "left_" and "right_" before each of px, py, pz, qx, qy, qz and qw; say which column is which ` +
	"by name or number, as in --motion-columns t_ms=1,head_px=HeadX, with --motion-interval 11ms if it has no times, and --motion-unit cm,ms for numbers with no unit"

// Score says how much a text looks like a recording.
func Score(text string) int { return table.Score(text, table.Named(names...)) }

// Layout is what a user says of a file that does not explain itself.
type Layout struct {
	table.Layout
	// Origin, unless nil, is the point from which the file measures, in metres from the floor under the player.
	Origin *mgl32.Vec3
}

// Parse reads a recording. A hand whose cells are all empty or zero is not tracked.
func Parse(text string, layout Layout) (*Recording, error) {
	t, err := layout.Parse(text, names, advice)
	if err != nil {
		return nil, err
	}
	origin := *cmp.Or(layout.Origin, new(mgl32.Vec3))
	var columns [len(parts)]poseColumns
	for i, name := range Columns() {
		if columns[i/len(axes)][i%len(axes)], err = t.Need(name); err != nil {
			return nil, err
		}
	}
	if err := t.CheckWidths(); err != nil {
		return nil, err
	}
	r := &Recording{Rigs: make([]view.Rig, 0, t.Count)}
	if r.Times, err = t.Clock(timeNames...); err != nil {
		return nil, err
	}
	for row := range t.Rows() {
		r.Rigs = append(r.Rigs, view.Rig{})
		rig := &r.Rigs[len(r.Rigs)-1]
		var tracked bool
		if rig.Head, tracked, err = columns[0].read(t, row, origin); err != nil {
			return nil, err
		}
		if !tracked {
			return nil, table.Errorf(row.Line, "the head has no pose; only a hand may be left out")
		}
		for side := range rig.Hands {
			hand := &rig.Hands[side]
			if hand.Pose, hand.Tracked, err = columns[1+side].read(t, row, origin); err != nil {
				return nil, err
			}
		}
	}
	if layout.Origin == nil {
		if err := r.checkHeight(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// checkHeight refuses a recording whose head is on the floor, as in one that is measured from where the head began.
func (r *Recording) checkHeight() error {
	// lowestHead is under that of someone who sits on the floor, in metres.
	const lowestHead = 0.4
	var mean float64
	for _, rig := range r.Rigs {
		mean += float64(rig.Head.Position.Y()) / float64(len(r.Rigs))
	}
	if mean < lowestHead {
		return fmt.Errorf("the head is at a mean height of %.2f m, so positions seem to be measured from the head's first place and not from the floor, with y up; "+
			"give that place's height, as in --motion-origin 1.65", mean)
	}
	return nil
}

type poseColumns [len(axes)]table.Column

func (c *poseColumns) read(t *table.Table, row table.Row, origin mgl32.Vec3) (pose view.Pose, tracked bool, err error) {
	absent := view.Pose{Rotation: mgl32.QuatIdent()}
	if !slices.ContainsFunc(c[:], func(column table.Column) bool { return !table.Missing(row.Cell(column.Index)) }) {
		return absent, false, nil
	}
	var v [len(axes)]float32
	for i, column := range c {
		units := table.Plain
		if i < 3 {
			units = table.Metres
		}
		value, err := t.Number(row, column, units)
		if err != nil {
			return pose, false, err
		}
		if i < 3 && math.Abs(value+float64(origin[i])) > maxReach {
			return pose, false, table.Errorf(row.Line, "%s in %q is more than %d m from the player; positions are in metres from the floor under the player, unless --motion-unit or --motion-origin says otherwise", row.Cell(column.Index), column.Name, maxReach)
		}
		v[i] = float32(value)
	}
	if v == [len(axes)]float32{} {
		return absent, false, nil
	}
	rotation := mgl32.Quat{V: mgl32.Vec3{v[3], v[4], v[5]}, W: v[6]}
	if length := rotation.Len(); length < 0.9 || length > 1.1 {
		return pose, false, table.Errorf(row.Line, "%q to %q are not a rotation: their length is %.3g, not 1", c[3].Name, c[6].Name, length)
	}
	return view.Pose{Position: mgl32.Vec3{v[0], v[1], v[2]}.Add(origin), Rotation: rotation.Normalize()}, true, nil
}
