//go:build full

package room_test

import "testing"

func TestFullHundredsOfSeedsOfFaults(t *testing.T) { surviveSeeds(t, 12, 312) }
