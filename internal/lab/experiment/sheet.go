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

// The files of results, and their columns, which docs/lab.md explains.
const (
	TrialsFile  = "trials.csv"
	StepsFile   = "steps.csv"
	PlayersFile = "players.csv"
)

var (
	trialColumns = []string{
		"group", "order", "trial", "condition", "model", "start", "set_delay_ms", "added_latency_ms", "jitter_ms", "loss_percent",
		"achieved_delay_ms", "late_share", "outcome", "completion_s", "duration_s", "players", "disconnects", "recording",
	}
	stepColumns   = []string{"group", "trial", "condition", "step", "player", "site", "at_s"}
	playerColumns = []string{"group", "trial", "condition", "player", "site", "events", "achieved_delay_ms", "late_share", "disconnects"}
)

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
	if err != nil || len(rows) == 0 || !slices.Equal(rows[0], columns) {
		return nil, nil, fmt.Errorf("%s is not as Tandem wrote it, so nothing will be added to it; move it, or choose another folder", s.path)
	}
	return s, rows[1:], nil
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
