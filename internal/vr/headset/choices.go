package headset

import (
	"encoding/json"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const choicesVersion = 1

// choices are how a player likes to use a headset. They are kept between runs.
type choices struct {
	Version    int  `json:"version"`
	Seated     bool `json:"seated"`
	LeftHanded bool `json:"left_handed"`
	Vignette   bool `json:"vignette"`
}

// decodeChoices gives the defaults for whatever cannot be read.
func decodeChoices(data []byte) choices {
	c := choices{Vignette: true}
	_ = json.Unmarshal(data, &c)
	return c
}

func (c choices) encode() []byte {
	c.Version = choicesVersion
	data, _ := json.MarshalIndent(c, "", "  ") // It has only numbers and booleans.
	return data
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
