//go:build !cgo

package voice

import "github.com/tandem-vr/tandem/internal/player/sound"

const microphoneProblem = "You can listen but not speak: this copy of Tandem was built without a C compiler, which the microphone needs."

type microphones struct{}

func (*microphones) names() []string { return nil }

func (*microphones) open(string, *sound.Mixer, func([]byte)) (func(), string) {
	return nil, microphoneProblem
}
