// Package scene is a world and its rules: inputs in, next state out.
//
//	world, err := scene.Load("park")
//	state := scene.NewState(world)
//	events := state.Step(frame.Inputs) // once a tick
//	state.View(&v)
//
// The same world and the same inputs give the same state, bit for bit, on every
// machine. The package has no clock, socket, goroutine or window.
package scene
