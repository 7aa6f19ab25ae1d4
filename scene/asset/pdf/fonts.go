package pdf

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// maxFonts bounds the warnings, and maxLetters the search of one page.
const maxFonts, maxLetters = 5, 20_000

// fontCheck finds the fonts whose letters cannot be drawn. PDFium has only Latin ones to stand in for a font that is not embedded.
type fontCheck struct {
	engine pdfium.Pdfium
	named  []string
}

// check warns of each font on a page that it has not yet named. Text that cannot be read gives no warning.
func (c *fontCheck) check(page requests.Page) (warnings []string) {
	loaded, err := c.engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil
	}
	text := loaded.TextPage
	defer func() { _, _ = c.engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text}) }()
	counted, err := c.engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})
	if err != nil {
		return nil
	}
	for i, inWord := 0, false; i < min(counted.Count, maxLetters) && len(c.named) < maxFonts; i++ {
		got, err := c.engine.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: i})
		if err != nil {
			break
		}
		letter, first := rune(got.Unicode), !inWord
		// A word's first letter stands for the rest, since each question takes several calls.
		if inWord = unicode.IsLetter(letter) && !unicode.In(letter, unicode.Latin, unicode.Common); !inWord || !first {
			continue
		}
		if font := c.missingFont(text, i); font != "" && !slices.Contains(c.named, font) {
			c.named = append(c.named, font)
			warnings = append(warnings, fmt.Sprintf("The font %.60q is not in the file, so letters such as %q on page %d are missing. Export it again with its fonts embedded.", font, string(letter), page.ByIndex.Index+1))
		}
	}
	return warnings
}

// missingFont names a letter's font if the file does not have it. PDFium has Symbol, a font that the file draws by itself has no name, and a scan's text is invisible.
func (c *fontCheck) missingFont(text references.FPDF_TEXTPAGE, letter int) string {
	object, err := c.engine.FPDFText_GetTextObject(&requests.FPDFText_GetTextObject{TextPage: text, Index: letter})
	if err != nil {
		return ""
	}
	font, err := c.engine.FPDFTextObj_GetFont(&requests.FPDFTextObj_GetFont{PageObject: object.TextObject})
	if err != nil {
		return ""
	}
	if in, err := c.engine.FPDFFont_GetIsEmbedded(&requests.FPDFFont_GetIsEmbedded{Font: font.Font}); err != nil || in.IsEmbedded {
		return ""
	}
	mode, err := c.engine.FPDFTextObj_GetTextRenderMode(&requests.FPDFTextObj_GetTextRenderMode{PageObject: object.TextObject})
	if err != nil || mode.TextRenderMode == enums.FPDF_TEXTRENDERMODE_INVISIBLE {
		return ""
	}
	name, err := c.engine.FPDFFont_GetBaseFontName(&requests.FPDFFont_GetBaseFontName{Font: font.Font})
	if err != nil || name.BaseFontName == "Symbol" || name.BaseFontName == "SymbolMT" {
		return ""
	}
	return name.BaseFontName
}
