package app

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tandem-vr/tandem/internal/app/usmap"
)

// sentence gives an error a capital and a full stop, unless it opens with a file's name.
func sentence(err error) string {
	text := strings.TrimSpace(err.Error())
	if word, _, _ := strings.Cut(text, " "); !strings.ContainsAny(word, `./\`) {
		first, size := utf8.DecodeRuneInString(text)
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	if !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?") {
		text += "."
	}
	return text
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// ms writes a duration in milliseconds, with a decimal only where it matters.
func ms(d time.Duration) string {
	if d >= 100*time.Millisecond {
		return fmt.Sprintf("%.0f ms", millis(d))
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", millis(d)), ".0") + " ms"
}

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
