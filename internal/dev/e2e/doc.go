// Package e2e has only tests and benchmarks: those that try relays as an operator runs
// them, as real processes that are crowded, killed, cut off and restarted. They need the
// build tag "full". docs/figures.md gives their commands.
package e2e
