// Package view describes what can be seen of a world, as plain data.
//
// A [Stage] is all that never changes: meshes, scenery, sky and ground. A [View]
// is one moment: instances of those meshes, players and things to grab. Whoever
// draws them needs to know nothing of any particular world.
//
// Lengths are metres. Axes are OpenXR's: right-handed, y up, -z forward.
package view
