package experiment

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// The files of results, and their columns, which docs/data.md explains. New columns go last.
const (
	TrialsFile  = "trials.csv"
	StepsFile   = "steps.csv"
	PlayersFile = "players.csv"
)

var (
	trialColumns = append([]string{
		"group", "order", "trial", "condition", "model", "start", "set_delay_ms", "added_latency_ms", "jitter_ms", "loss_percent",
		"achieved_delay_ms", "late_share", "outcome", "completion_s", "duration_s", "players", "disconnects", "recording",
	}, append(kindColumns(), "block", "repetition", "seed", "world")...)
	stepColumns   = []string{"group", "trial", "condition", "step", "player", "site", "at_s", "seat", "utc"}
	playerColumns = append([]string{
		"group", "trial", "condition", "player", "site", "events", "achieved_delay_ms", "late_share", "disconnects", "seat", "player_id", "added_up_ms", "added_down_ms",
	}, kindColumns()...)
	// kinds are those of a player's timings.
	kinds = []string{"input", "own_input", "haptic", "own_haptic", "pose", "voice"}
)

func kindColumns() (columns []string) {
	for _, kind := range kinds {
		columns = append(columns, kind+"_delay_ms", kind+"_n")
	}
	return columns
}

// sheet is a CSV file that is only ever added to.
type sheet struct {
	path    string
	columns []string
	// pending rows wait until the file takes them: a spreadsheet may have it locked.
	pending [][]string
}

// openSheet makes sure that the file can be added to, and returns the rows that it has.
func openSheet(folder, name string, columns []string) (*sheet, [][]string, error) {
	s := &sheet{path: filepath.Join(folder, name), columns: columns}
	if err := s.flush(); err != nil {
		return nil, nil, err
	}
	data, err := os.ReadFile(s.path)
	if err != nil {
		return nil, nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).ReadAll()
	if err != nil || len(rows) == 0 || len(rows[0]) < fewestColumns || !slices.Equal(rows[0], columns[:min(len(rows[0]), len(columns))]) {
		return nil, nil, fmt.Errorf("%s is not as Tandem wrote it, so nothing will be added to it; move it, or choose another folder", s.path)
	}
	if len(rows[0]) < len(columns) {
		err = s.widen(rows)
	}
	return s, rows[1:], err
}

// fewestColumns is as many as any release has written.
const fewestColumns = 7

// widen gives the file of an earlier release the columns that it lacks, empty. It leaves the file as it was unless the new one is whole.
func (s *sheet) widen(rows [][]string) error {
	wider := sheet{path: s.path + ".part", columns: s.columns}
	for _, row := range rows[1:] {
		wider.add(append(row, make([]string, len(s.columns)-len(row))...)...)
	}
	_ = os.Remove(wider.path) // A crash may have left one.
	if err := wider.flush(); err != nil {
		return err
	}
	return os.Rename(wider.path, s.path)
}

func (s *sheet) add(row ...string) { s.pending = append(s.pending, row) }

// flush writes all that is pending, or none of it.
func (s *sheet) flush() error {
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return fmt.Errorf("cannot add to %s; close it if it is open elsewhere: %w", s.path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	rows := s.pending
	if info.Size() == 0 {
		rows = slices.Insert(slices.Clone(rows), 0, s.columns)
	}
	if err := errors.Join(csv.NewWriter(file).WriteAll(rows), file.Sync()); err != nil {
		return errors.Join(fmt.Errorf("cannot add to %s: %w", s.path, err), os.Truncate(s.path, info.Size()))
	}
	s.pending = nil
	return nil
}
