package recording

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/format/table"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// An act and the event that it causes are recorded within causedWithin µs of each other.
	causedWithin = 20_000
	// goalLasts is how long a goal counts after the last view that had it, in µs. A part's goal ends as it is fitted.
	goalLasts = 300_000
)

// handling is what an export remembers of things, to say how they moved and who moved them.
type handling struct {
	// rows are the last written of each thing, without their times.
	rows    map[view.ThingID]string
	holders map[view.ThingID][]view.PlayerID
	goals   map[view.ThingID]seenGoal
	// grips are each player's last grab or release, and snap the last sound of something going home.
	grips map[view.PlayerID]*pb.RecordingEntry
	snap  view.Event
	// resetUntil ends the time in which a host's command may be why things leave their hands.
	resetUntil int64
}

type seenGoal struct {
	view.Goal
	at int64
}

func newHandling() handling {
	return handling{rows: map[view.ThingID]string{}, holders: map[view.ThingID][]view.PlayerID{}, goals: map[view.ThingID]seenGoal{}, grips: map[view.PlayerID]*pb.RecordingEntry{}}
}

func list(players []view.PlayerID) string {
	var numbers []string
	for _, player := range players {
		numbers = append(numbers, number(player))
	}
	return strings.Join(numbers, " ")
}

func bit(set bool) string {
	if set {
		return "1"
	}
	return "0"
}

// things writes a row for each thing of the last view that has moved or changed hands.
func (e *exporter) things(at int64) (err error) {
	for _, goal := range e.seen.Board.Goals {
		if goal.Kind == view.Bring {
			e.goals[goal.Thing] = seenGoal{goal, at}
		}
	}
	for _, thing := range e.seen.Things {
		if _, known := e.holders[thing.ID]; !known {
			e.holders[thing.ID] = slices.Clone(thing.Holders)
		}
		row := append(appendDecimals([]string{number(thing.ID), table.Text(thing.Name)}, thing.Position[:]...), list(thing.Holders))
		if text := strings.Join(row, ","); text != e.rows[thing.ID] {
			e.rows[thing.ID], err = text, cmp.Or(err, e.write(thingsFile, append([]string{seconds(at)}, row...)))
		}
	}
	return err
}

func (e *exporter) act(entry *pb.RecordingEntry) error {
	act, at := entry.GetAct(), entry.GetAtUs()
	player := view.PlayerID(uint16(act.GetPlayer()))
	if act.GetKind() == "grab" || act.GetKind() == "release" {
		e.grips[player] = entry
	} else if act.GetKind() == "host" || act.GetKind() == "command" {
		e.resetUntil = at + causedWithin
	}
	return e.write(actsFile, []string{
		seconds(at), e.utc(at), number(player), table.Text(e.players[player].Name), number(act.GetSequence()), table.Text(act.GetKind()),
		seconds(at - act.GetMadeAgoUs()), seconds(at - act.GetReceivedAgoUs()), bit(act.GetLate()),
	})
}

// possession writes who let go of a thing and who took it, and where it was put if nobody holds it now.
func (e *exporter) possession(at int64, event view.Event) (err error) {
	before := e.holders[event.Thing]
	e.holders[event.Thing] = event.Holders
	for _, change := range []struct {
		action, act string
		of, not     []view.PlayerID
	}{{"released", "release", before, event.Holders}, {"took", "grab", event.Holders, before}} {
		for _, player := range change.of {
			if slices.Contains(change.not, player) {
				continue
			}
			row := []string{seconds(at), e.utc(at), number(event.Thing), table.Text(event.Text), change.action, number(player), table.Text(e.players[player].Name), "", ""}
			if grip := e.grips[player]; grip.GetAct().GetKind() == change.act && at-grip.GetAtUs() < causedWithin {
				row[7], row[8] = seconds(grip.GetAtUs()-grip.GetAct().GetMadeAgoUs()), seconds(grip.GetAtUs()-grip.GetAct().GetReceivedAgoUs())
			}
			err = errors.Join(err, e.write(holdsFile, appendDecimals(row, event.Position[:]...)))
		}
	}
	if len(before) > 0 && len(event.Holders) == 0 && at >= e.resetUntil {
		err = errors.Join(err, e.placement(at, event, before))
	}
	return err
}

// placement writes how far a thing was from its goal when it left the hand, if it had one.
func (e *exporter) placement(at int64, event view.Event, by []view.PlayerID) error {
	goal, wanted := e.goals[event.Thing]
	wanted = wanted && at-goal.at < goalLasts
	snapped := e.snap.Kind != 0 && e.snap.Tick == event.Tick
	reach := ""
	switch {
	case wanted:
		reach = appendDecimals(nil, goal.Radius)[0]
	case snapped && e.snap.Position != event.Position:
		// A world can hide its goals, but a part still snaps where its socket is. A valve snaps where it is itself.
		goal.Position = e.snap.Position
	default:
		return nil
	}
	row := appendDecimals([]string{seconds(at), e.utc(at), number(event.Thing), table.Text(event.Text), list(by)}, slices.Concat(event.Position[:], goal.Position[:])...)
	fitted := snapped && e.snap.Position.ApproxFuncEqual(goal.Position, func(a, b float32) bool { return mgl32.Abs(a-b) < 0.01 })
	return e.write(placementsFile, append(appendDecimals(row, event.Position.Sub(goal.Position).Len()), reach, bit(fitted)))
}
