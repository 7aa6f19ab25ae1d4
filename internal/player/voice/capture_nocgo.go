//go:build !cgo

package voice

const microphoneProblem = "You can listen but not speak: this copy of Tandem was built without a C compiler, which the microphone needs."

type microphones struct{}

func (*microphones) open(string, func([]byte)) (func(), string) { return nil, microphoneProblem }
func (*microphones) names() []string                            { return nil }
