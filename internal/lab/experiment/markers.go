package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// MarkersFile gets a line of JSON as each trial starts and ends, and as each step is done.
const MarkersFile = "markers.jsonl"

// marker is one line. Its time is when the host was shown the thing.
type marker struct {
	Marker    string  `json:"marker"`
	UTC       string  `json:"utc"`
	Unix      float64 `json:"unix_s"`
	Group     string  `json:"group"`
	Trial     int     `json:"trial"`
	Condition string  `json:"condition"`
	Step      string  `json:"step,omitempty"`
	Seats     []int   `json:"seats,omitempty"`
	Outcome   string  `json:"outcome,omitempty"`
}

func markerAt(name string, at time.Time) marker {
	return marker{Marker: name, UTC: utc(at), Unix: float64(at.UnixMicro()) / 1e6}
}

func utc(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000Z") }

// Echo has each marker written to w as well. Call it before the first trial.
func (s *Session) Echo(w io.Writer) { s.echo = w }

// mark writes a trial's marker at once. An instrument that cannot be told stops no trial, so the error is kept for its end.
func (s *Session) mark(t *trial, m marker) {
	m.Group, m.Trial, m.Condition = s.group, t.number, t.Name
	line, _ := json.Marshal(m) // It holds only text and finite numbers.
	line = append(line, '\n')
	file, err := os.OpenFile(filepath.Join(s.folder, MarkersFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		_, err = file.Write(line)
		err = errors.Join(err, file.Close())
	}
	if s.echo != nil {
		_, echoErr := s.echo.Write(line)
		err = errors.Join(err, echoErr)
	}
	if err != nil {
		t.unmarked = fmt.Errorf("a marker was not written: %w", err)
	}
}
