package headset

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	choicesFile    = "headset.json"
	choicesVersion = 1
)

// choices are how a player likes to use a headset. They are kept between runs.
type choices struct {
	Version    int  `json:"version"`
	Seated     bool `json:"seated"`
	LeftHanded bool `json:"left_handed"`
	Vignette   bool `json:"vignette"`
}

// loadChoices gives the defaults for whatever cannot be read.
func loadChoices(dir string) choices {
	c := choices{Vignette: true}
	if dir != "" {
		if data, err := os.ReadFile(filepath.Join(dir, choicesFile)); err == nil {
			_ = json.Unmarshal(data, &c)
		}
	}
	return c
}

func (c choices) save(dir string) error {
	if dir == "" {
		return nil
	}
	c.Version = choicesVersion
	data, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, choicesFile), data, 0o600)
}

func (c choices) options() pilot.Options {
	return pilot.Options{Seated: c.Seated, LeftHanded: c.LeftHanded}
}

// offHand walks, waves and opens the panel.
func (c choices) offHand() view.Side {
	if c.LeftHanded {
		return view.Right
	}
	return view.Left
}

// buttonNames are those of the left and the right controller: primary, then secondary. One that is missing has none.
func buttonNames(layout pb.Layout) [2][2]string {
	switch layout {
	case pb.Layout_LAYOUT_INDEX:
		return [2][2]string{{"Left A", "Left B"}, {"Right A", "Right B"}}
	case pb.Layout_LAYOUT_SIMPLE:
		return [2][2]string{{"Left Menu"}, {"Right Menu"}}
	}
	return [2][2]string{{"X", "Y"}, {"A", "B"}}
}
