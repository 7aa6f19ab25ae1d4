// Package shaders holds the source of the shaders, and the textures that they read.
//
// The window and the headsets share one look, so that a world is lit alike in all.
package shaders
