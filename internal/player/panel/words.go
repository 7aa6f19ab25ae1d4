package panel

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Sentence gives an error a capital and a full stop, unless it opens with a file's name.
func Sentence(err error) string {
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

// Millis is a duration as a number of milliseconds.
func Millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Ms writes a duration in milliseconds, with a decimal only where it matters.
func Ms(d time.Duration) string {
	if d >= 100*time.Millisecond {
		return fmt.Sprintf("%.0f ms", Millis(d))
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", Millis(d)), ".0") + " ms"
}

// Quantity writes a number in few digits, with its unit.
func Quantity(value float64, unit string) string {
	digits := 2
	if math.Abs(value) >= 100 {
		digits = 0
	}
	number := strconv.FormatFloat(value, 'f', digits, 64)
	if digits > 0 {
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return strings.TrimSpace(number + " " + unit)
}

// Count writes a number of things.
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Clock writes a duration to the second, with hours only if it has any.
func Clock(d time.Duration) string {
	s := int(d.Seconds())
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

func stopwatch(seconds float32) string {
	tenths := int(max(seconds, 0) * 10)
	return fmt.Sprintf("%d:%02d.%d", tenths/600, tenths/10%60, tenths%10)
}
