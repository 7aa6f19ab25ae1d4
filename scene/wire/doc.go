// Package wire is the one wire form of a stage and its views.
//
// A stage is sent once. A [Writer] turns each view into what changed since the
// one before, within a byte budget and nearest first. A [Reader] puts those
// together again, and glides between them. Positions of moving instances are
// kept to a millimetre, and their rotations to a quarter of a degree.
package wire
