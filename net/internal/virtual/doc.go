// Package virtual has only tests: real clients and a real relay over poor
// paths, on virtual time, so that their figures are the same on any machine.
package virtual
