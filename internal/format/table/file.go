// Package table reads tables as people and spreadsheets save them: in any common
// encoding, with any common separator, under titles, and with decimal commas or
// units in their cells. Where a file is ambiguous, it names the line and the cause.
package table

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// MaxLines is the most lines in a file: over an hour of samples at 1 kHz.
const MaxLines = 4_000_000

// MaxBytes is the size of the largest file: over an hour of motion at 90 Hz.
const MaxBytes = 64 << 20

// Load reads a file as text and parses it. An error names the file.
func Load[T any](path string, parse func(text string) (T, error)) (T, error) {
	var none T
	file, err := os.Open(path)
	if err != nil {
		return none, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return none, err
	}
	text, err := Decode(data)
	var value T
	if err == nil {
		value, err = parse(text)
	}
	if err != nil {
		return none, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\x1a", "")

// Decode turns a file's bytes into text whose lines end in "\n".
func Decode(data []byte) (string, error) {
	if len(data) > MaxBytes {
		return "", fmt.Errorf("the file is larger than the limit of %d MiB", MaxBytes>>20)
	}
	plain := unicode.UTF8
	if !utf8.Valid(data) {
		plain = charmap.Windows1252
	}
	// One character can be normalised into eighteen.
	var decoded strings.Builder
	decoded.Grow(len(data))
	reader := norm.NFKC.Reader(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(plain.NewDecoder())))
	if _, err := io.Copy(&decoded, io.LimitReader(reader, 2*MaxBytes+1)); err != nil {
		return "", err
	}
	text := lineEnds.Replace(decoded.String())
	switch {
	case decoded.Len() > 2*MaxBytes:
		return "", fmt.Errorf("the file's text is larger than the limit of %d MiB", MaxBytes>>20)
	case strings.ContainsRune(text, 0):
		return "", Errorf(1+strings.Count(text[:strings.IndexByte(text, 0)], "\n"), "this is not text; save the file as CSV in UTF-8")
	case strings.TrimSpace(text) == "":
		return "", Errorf(1, "the file is empty")
	case strings.Count(text, "\n") > MaxLines:
		return "", fmt.Errorf("the file has more than the limit of %d million lines", MaxLines/1_000_000)
	}
	return text, nil
}

// Errorf makes an error about one line of a file.
func Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}
