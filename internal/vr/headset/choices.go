package headset

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/tandem-vr/tandem/internal/player/pilot"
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

// buttonNames are those printed on a Quest's controllers: primary, then secondary.
var buttonNames = [2][2]string{{"X", "Y"}, {"A", "B"}}
