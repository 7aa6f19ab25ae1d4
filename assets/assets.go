// Package assets holds the files that are built into Tandem.
package assets

import "embed"

// Worlds holds each built-in world as worlds/NAME.toml.
//
//go:embed worlds
var Worlds embed.FS
