package sound

import (
	"math"
	"math/rand/v2"
	"sync"
)

// note is a struck tone that may slide in pitch and be part noise.
type note struct {
	// at and length are seconds; from and to are hertz, and to is from if 0.
	at, length, from, to float64
	// noise is its share, filtered to about the pitch.
	level, noise float64
	// held notes keep their level to the end.
	held bool
}

// recipes are all of the effects: Tandem ships no recordings.
var recipes = map[string][]note{
	"tick":   {{length: 0.04, from: 1400, level: 0.25}},
	"bounce": {{length: 0.16, from: 190, to: 120, level: 0.6, noise: 0.1}, {length: 0.07, from: 520, level: 0.15}},
	"kick":   {{length: 0.14, from: 160, to: 70, level: 0.7, noise: 0.3}},
	"splash": {{length: 0.6, from: 3000, to: 700, level: 0.4, noise: 1}, {at: 0.05, length: 0.15, from: 300, to: 700, level: 0.2}},
	"snap":   {{length: 0.05, from: 2200, level: 0.4, noise: 0.6}, {at: 0.06, length: 0.25, from: 660, level: 0.35}},
	"detent": {{length: 0.035, from: 1800, to: 900, level: 0.45, noise: 0.5}},
	"clank":  {{length: 0.35, from: 410, level: 0.3, noise: 0.15}, {length: 0.25, from: 1130, level: 0.2}, {length: 0.15, from: 2290, level: 0.12}},
	"alarm":  {{length: 0.45, from: 620, to: 940, level: 0.35, held: true}, {at: 0.5, length: 0.45, from: 620, to: 940, level: 0.35, held: true}},
	"shot":   {{length: 0.18, from: 1500, to: 220, level: 0.4, noise: 0.15}},
	"hit":    {{length: 0.12, from: 240, to: 110, level: 0.5, noise: 0.5}, {at: 0.04, length: 0.2, from: 1320, level: 0.2}},
	"bell":   {{length: 0.5, from: 2350, level: 0.2}, {at: 0.12, length: 0.7, from: 2350, level: 0.2}, {at: 0.12, length: 0.4, from: 3900, level: 0.08}},
	"hiss":   {{length: 1, from: 5000, level: 0.2, noise: 1, held: true}},
	"grab":   {{length: 0.07, from: 330, to: 520, level: 0.3}},
	"throw":  {{length: 0.22, from: 500, to: 1800, level: 0.25, noise: 1}},
	"rumble": {{length: 0.12, from: 82, level: 0.5, held: true}, {length: 0.25, from: 164, level: 0.3}, {length: 0.4, from: 656, level: 0.14}},
	"chat":   {{length: 0.09, from: 880, level: 0.18}, {at: 0.07, length: 0.16, from: 1175, level: 0.18}},
	"join":   {{length: 0.25, from: 523, level: 0.15}, {at: 0.1, length: 0.35, from: 784, level: 0.15}},
	"done":   {{length: 0.3, from: 523, level: 0.22}, {at: 0.1, length: 0.3, from: 659, level: 0.22}, {at: 0.2, length: 0.6, from: 1047, level: 0.22}},
}

var effects = sync.OnceValue(func() map[string][]float32 {
	made := map[string][]float32{}
	for name, notes := range recipes {
		for _, n := range notes {
			made[name] = n.addTo(made[name])
		}
	}
	return made
})

func effectNamed(name string) []float32 {
	if samples, known := effects()[name]; known {
		return samples
	}
	return effects()["tick"]
}

func (n note) addTo(samples []float32) []float32 {
	// edge is the seconds over which a note starts and stops, so that it does not click.
	const edge = 0.003
	first, count := int(n.at*Rate), int(n.length*Rate)
	samples = append(samples, make([]float32, max(first+count-len(samples), 0))...)
	if n.to == 0 {
		n.to = n.from
	}
	random := rand.New(rand.NewPCG(1, 1))
	var phase, noise float64
	for i := range count {
		done := float64(i) / float64(count)
		turn := 2 * math.Pi * (n.from + (n.to-n.from)*done) / Rate
		phase += turn
		noise += min(turn, 1) * (random.NormFloat64() - noise)
		level := n.level * min(min(done, 1-done)*n.length/edge, 1)
		if !n.held {
			level *= math.Exp(-5 * done)
		}
		samples[first+i] += float32(level * ((1-n.noise)*math.Sin(phase) + n.noise*noise/math.Sqrt(min(turn, 1))/2))
	}
	return samples
}
