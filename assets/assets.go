// Package assets holds the files that are built into Tandem.
package assets

import "embed"

// Worlds holds each built-in world as worlds/NAME.toml.
//
//go:embed worlds
var Worlds embed.FS

// Avatar is the models that a player is drawn with, written as a world file.
//
//go:embed avatar.toml
var Avatar []byte
