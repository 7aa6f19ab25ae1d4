// Package ui is a small immediate-mode widget kit for mouse, keyboard and gamepad.
//
// Each frame, the caller gives a [Context] the [Input], calls widgets, and has
// the context draw. Widgets only record shapes and text, so all but the drawing
// runs with no display. Lengths are in units that the context scales to pixels.
package ui
