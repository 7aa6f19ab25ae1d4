// Package shaders holds the source of the shaders, and the textures that they read.
//
// The window and the OpenXR bridge share one [Look], so that a world is lit alike in both.
package shaders
