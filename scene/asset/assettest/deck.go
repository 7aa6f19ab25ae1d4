package assettest

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"
)

// Page is a page of a PDF.
type Page struct {
	// Entries go in its dictionary, and must have its /MediaBox.
	Entries string
	// Content draws it. It has the fonts /Sans and /Bold, and /Other, which nobody has. None is embedded.
	Content string
}

// Deck returns a PDF of slides, 960 by 540 points, each with a title, five lines of 18-point text, a chart and its number.
func Deck(slides int) []byte {
	titles := []string{"Radial engine: design review", "Cooling", "Mass and cost", "Open questions"}
	pages := make([]Page, slides)
	for i := range pages {
		content := fmt.Sprintf("0.1 0.25 0.5 rg 0 450 960 90 re f 1 g BT /Bold 36 Tf 48 482 Td (%s) Tj ET\n", titles[i%len(titles)])
		content += `0.1 g BT /Sans 18 Tf 44 TL 48 390 Td (This line is set in 18-point type, as body text often is.) Tj
(Nine cylinders share one crankshaft and one exhaust ring.) ' (The fins are 10 mm thick, at a pitch of 45 mm.) '
(Head temperature peaked at 218 degrees on the test stand.) ' (The quick brown fox jumps over the lazy dog: 0123456789.) ' ET 0.9 0.5 0.1 rg `
		for bar := range 5 {
			content += fmt.Sprintf("%d 100 40 %d re f ", 620+60*bar, 60+(i+bar)*53%240)
		}
		pages[i] = Page{"/MediaBox [0 0 960 540]", content + fmt.Sprintf("0.3 g BT /Bold 28 Tf 48 40 Td (%d / %d) Tj ET", i+1, slides)}
	}
	return PDF("", pages...)
}

// PDF returns a file of some pages. The entries go in its trailer.
func PDF(entries string, pages ...Page) []byte {
	font := func(kind, name string) string {
		return fmt.Sprintf("<< /Type /Font /Subtype /%s /BaseFont /%s /Encoding /WinAnsiEncoding >>", kind, name)
	}
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", fmt.Sprintf("<< /Font << /Sans %s /Bold %s /Other %s >> >>",
		font("Type1", "Helvetica"), font("Type1", "Helvetica-Bold"), font("TrueType", "NoSuchGrotesque"))}
	var kids strings.Builder
	for _, page := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Resources 3 0 R /Contents %d 0 R %s >>", len(objects)+2, page.Entries),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(page.Content), page.Content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Count %d /Kids [%s] >>", len(pages), &kids)
	file, table := []byte("%PDF-1.4\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<< /Size %d /Root 1 0 R %s >>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, entries, len(file))
}

// VastPNG returns the start of a PNG file, which is enough to give its size.
func VastPNG(width, height uint32) []byte {
	header := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("IHDR"), width), height), 8, 0, 0, 0, 0)
	return binary.BigEndian.AppendUint32(append([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\x0d"), header...), crc32.ChecksumIEEE(header))
}
