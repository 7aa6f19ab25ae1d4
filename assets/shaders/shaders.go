// Package shaders holds the source of the shaders.
package shaders

import _ "embed" // for the sources

var (
	// Look is the sky, ground and lighting, in Kage. The window and the headsets share it, so that a world is lit alike in all.
	//
	//go:embed look.kage
	Look string
	// Window is the rest of the window's shaders, in Kage.
	//
	//go:embed window.kage
	Window string
	// Headset is the rest of both headset routes' shaders, in GLSL.
	//
	//go:embed headset.glsl
	Headset string
)
