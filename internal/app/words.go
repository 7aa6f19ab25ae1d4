package app

import (
	"fmt"
	"time"

	"github.com/tandem-vr/tandem/internal/app/usmap"
)

func stopwatch(seconds float32) string {
	tenths := int(max(seconds, 0) * 10)
	return fmt.Sprintf("%d:%02d.%d", tenths/600, tenths/10%60, tenths%10)
}

// city is a site's name in full, if it is on the map.
func city(site string) string {
	if c, known := usmap.Cities[site]; known {
		return c.Name
	}
	return site
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// clock writes a time in a recording.
func clock(d time.Duration) string {
	s := int(d.Seconds())
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}
