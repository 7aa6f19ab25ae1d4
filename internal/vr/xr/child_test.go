package xr

import (
	"strings"
	"testing"
)

func TestAChildsStatusIsItsOwnLastWholeLine(t *testing.T) {
	var s sentences
	for _, part := range []string{"tandem: first\n", strings.Repeat("x", 5000), "\ntandem: sec", "ond\r\nthe runtime's log\ntandem: unfin"} {
		if n, err := s.Write([]byte(part)); n != len(part) || err != nil {
			t.Fatal(n, err)
		}
	}
	if s.last != "second" {
		t.Errorf("got %q", s.last)
	}
}
