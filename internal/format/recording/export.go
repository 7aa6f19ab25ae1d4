package recording

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/internal/format/table"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// maxOpenSheets stays below every system's limit on open files.
const maxOpenSheets = 200

var eventNames = map[view.EventKind]string{
	view.Joined: "joined", view.Departed: "departed", view.Rumbled: "haptic", view.Felt: "felt", view.Possession: "possession",
	view.Lost: "lost", view.Told: "told", view.Said: "said", view.Sounded: "sound", view.Completed: "completed",
	view.Tagged: "tagged", view.Added: "added", view.Spotlit: "spotlit",
}

// The files of an export. There is one of poses for each player.
const (
	recordingFile, playersFile, eventsFile, posesFile = "recording.csv", "players.csv", "events.csv", "poses-N.csv"
	actsFile, thingsFile, holdsFile, placementsFile   = "acts.csv", "things.csv", "holds.csv", "placements.csv"
)

// columns are explained by docs/data.md. New ones go last.
var columns = map[string][]string{
	recordingFile:  {"start_utc", "start_unix_s", "player"},
	playersFile:    {"player", "name", "site", "colour"},
	eventsFile:     {"t_s", "tick", "kind", "player", "name", "other", "thing", "holders", "text", "x", "y", "z", "amplitude", "duration_ms", "utc"},
	posesFile:      slices.Concat([]string{"t_s"}, motion.Columns(), []string{"body_x", "body_y", "body_z"}),
	actsFile:       {"t_s", "utc", "player", "name", "sequence", "kind", "made_s", "received_s", "late"},
	thingsFile:     {"t_s", "thing", "thing_name", "x", "y", "z", "holders"},
	holdsFile:      {"t_s", "utc", "thing", "thing_name", "action", "player", "name", "made_s", "received_s", "x", "y", "z"},
	placementsFile: {"t_s", "utc", "thing", "thing_name", "holders", "x", "y", "z", "target_x", "target_y", "target_z", "error_m", "reach_m", "fitted"},
}

// exporter writes CSV files as entries pass, and holds nothing that grows with time.
type exporter struct {
	dir    string
	open   map[string]*sheet
	begun  map[string]bool
	reader *wire.Reader
	seen   view.View
	// players are as last seen, and posedAt is when each one's last row was.
	players map[view.PlayerID]view.Player
	posedAt map[view.PlayerID]int64
	// start is in microseconds of Unix time.
	start int64
	handling
}

type sheet struct {
	file *os.File
	*csv.Writer
}

// Export writes CSV files into a folder. It returns their names, and calls skipped for each damaged part.
func (f *File) Export(ctx context.Context, dir string, skipped func(error)) (names []string, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	e := &exporter{
		dir: dir, open: map[string]*sheet{}, begun: map[string]bool{}, reader: wire.NewReader(f.stage),
		players: map[view.PlayerID]view.Player{}, posedAt: map[view.PlayerID]int64{}, start: cmp.Or(f.header.GetUnixUs(), f.header.GetUnixSeconds()*1e6), handling: newHandling(),
	}
	defer func() { err = errors.Join(err, e.closeAll()) }()
	err = e.write(recordingFile, []string{e.utc(0), seconds(e.start), number(f.Recorder)})
	for _, name := range []string{eventsFile, actsFile, thingsFile, holdsFile, placementsFile} {
		err = cmp.Or(err, e.write(name, nil))
	}
	if err != nil {
		return nil, err
	}
	for entry, damage := range f.entries() {
		if damage != nil {
			skipped(damage)
		} else if err := errors.Join(ctx.Err(), e.take(entry)); err != nil {
			return nil, err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(e.players)) {
		p := e.players[id]
		row := []string{number(id), table.Text(p.Name), table.Text(p.Site), fmt.Sprintf("#%02x%02x%02x", p.Colour.R, p.Colour.G, p.Colour.B)}
		if err := e.write(playersFile, row); err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(e.begun)), nil
}

func (e *exporter) take(entry *pb.RecordingEntry) error {
	at := entry.GetAtUs()
	switch body := entry.GetBody().(type) {
	case *pb.RecordingEntry_View:
		// After damage, changes are refused until the next whole view.
		if e.reader.Read(body.View, micros(at-int64(body.View.GetSpanUs()))) == nil {
			e.reader.View(&e.seen, micros(at))
			for _, p := range e.seen.Players {
				e.players[p.ID] = p
			}
			return e.things(at)
		}
	case *pb.RecordingEntry_Act:
		return e.act(entry)
	case *pb.RecordingEntry_Pose:
		return e.pose(at, body.Pose)
	case *pb.RecordingEntry_Event:
		return e.event(at, wire.DecodeEvent(body.Event))
	}
	return nil
}

func (e *exporter) utc(at int64) string {
	return time.UnixMicro(e.start + at).UTC().Format("2006-01-02T15:04:05.000000Z")
}

func (e *exporter) pose(at int64, in *pb.RecordedPose) error {
	player := view.PlayerID(uint16(in.GetPlayer()))
	if last, posed := e.posedAt[player]; posed && at <= last {
		return nil
	}
	e.posedAt[player] = at
	rig, row := decodePose(in), []string{seconds(at)}
	for i, p := range posesOf(&rig) {
		if i > 0 && !rig.Hands[i-1].Tracked {
			row = append(row, make([]string, numbersPerPose)...)
			continue
		}
		at, q := p.Position, p.Rotation
		row = appendDecimals(row, at[0], at[1], at[2], q.V[0], q.V[1], q.V[2], q.W)
	}
	if p, known := e.players[player]; known {
		row = appendDecimals(row, p.Position[:]...)
	} else {
		row = append(row, "", "", "")
	}
	return e.write("poses-"+number(player)+".csv", row)
}

func (e *exporter) event(at int64, event view.Event) error {
	kind, known := eventNames[event.Kind]
	if !known {
		kind = "kind-" + number(event.Kind)
	}
	name := e.players[event.Player].Name
	if event.Kind == view.Joined {
		name = event.Text
	}
	row := []string{
		seconds(at), number(event.Tick), kind, number(event.Player), table.Text(name), number(event.Other), number(event.Thing),
		list(event.Holders), table.Text(event.Text),
	}
	row = appendDecimals(row, event.Position[0], event.Position[1], event.Position[2], event.Amplitude, float32(event.Duration.Seconds()*1000))
	if err := e.write(eventsFile, append(row, e.utc(at))); err != nil {
		return err
	}
	if event.Kind == view.Possession {
		return e.possession(at, event)
	} else if event.Kind == view.Sounded && event.Text == view.SoundSnap {
		e.snap = event
	}
	return nil
}

// write appends a row, unless nil, to a file that it starts with its columns.
func (e *exporter) write(name string, row []string) error {
	s := e.open[name]
	if s == nil {
		if len(e.open) >= maxOpenSheets {
			if err := e.closeAll(); err != nil {
				return err
			}
		}
		flags := os.O_WRONLY | os.O_CREATE | os.O_TRUNC
		if e.begun[name] {
			flags = os.O_WRONLY | os.O_APPEND
		}
		file, err := os.OpenFile(filepath.Join(e.dir, name), flags, 0o644)
		if err != nil {
			return err
		}
		s = &sheet{file, csv.NewWriter(file)}
		e.open[name] = s
	}
	if !e.begun[name] {
		e.begun[name] = true
		header, named := columns[name]
		if !named {
			header = columns[posesFile]
		}
		if err := s.Write(header); err != nil {
			return err
		}
	}
	if row == nil {
		return nil
	}
	return s.Write(row)
}

func (e *exporter) closeAll() (err error) {
	for _, s := range e.open {
		s.Flush()
		err = errors.Join(err, s.Error(), s.file.Close())
	}
	clear(e.open)
	return err
}

func number[N ~uint8 | ~uint32 | ~uint64](n N) string { return strconv.FormatUint(uint64(n), 10) }
func seconds(us int64) string                         { return strconv.FormatFloat(float64(us)/1e6, 'f', 6, 64) }

func appendDecimals(row []string, values ...float32) []string {
	for _, value := range values {
		row = append(row, strconv.FormatFloat(float64(value), 'f', 4, 32))
	}
	return row
}
