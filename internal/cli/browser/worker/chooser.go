package worker

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"strconv"

	"github.com/tandem-vr/tandem/internal/cli/browser/dom"
	"github.com/tandem-vr/tandem/internal/player/panel"
)

// portraitSize is in pixels, of which style.css shows about two to a point.
var portraitSize = image.Pt(240, 320)

// chooser paints the player's appearance, at the door and in the menu.
type chooser struct {
	*panel.Chooser
	// unfolded says that the door shows the traits too.
	unfolded bool
	// source is shown, as a URL.
	shown  *image.NRGBA
	source string
}

func (c *chooser) preview(colour color.NRGBA) dom.Node {
	if picture := c.Portrait(colour, portraitSize); picture != c.shown {
		var file bytes.Buffer
		_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture) // A buffer takes all.
		c.shown, c.source = picture, "data:image/png;base64,"+base64.StdEncoding.EncodeToString(file.Bytes())
	}
	return dom.E("img.portrait").With("src", c.source).With("alt", "How you look").In(colour)
}

// atDoor has the preview beside the player's colours, with a button that unfolds the rest.
func (c *chooser) atDoor(p *dom.Painter, colour color.NRGBA, colours dom.Node) dom.Node {
	fold := p.Button("", "look", func() { c.unfolded = !c.unfolded }, dom.Text("span", "Change your look")).With("aria-expanded", strconv.FormatBool(c.unfolded))
	var rest dom.Node
	if _, _, note := c.Rows(); c.unfolded {
		rest = c.traits(p)
	} else if c.Kept() == "" {
		rest = dom.Text("p.note", note)
	}
	return dom.E("div.look", c.preview(colour), dom.E("div.beside", colours, fold), rest).Key("look")
}

func (v *visit) lookRows() []panel.Row {
	return []panel.Row{dom.E("div.look", v.chooser.preview(v.player.Me.Colour), v.chooser.traits(&v.painter))}
}

func (c *chooser) traits(p *dom.Painter) dom.Node {
	traits, buttons, note := c.Rows()
	var rows []panel.Row
	for _, t := range traits {
		if t.Colours == nil {
			rows = append(rows, t.Number())
			continue
		}
		var swatches []dom.Node
		for i, name := range t.Options {
			swatch := p.Button(".swatch", "look/"+t.Name+"/"+name, func() { t.Set(i) }).In(t.Colours[i])
			swatches = append(swatches, swatch.With("aria-label", name).With("aria-pressed", strconv.FormatBool(i == t.Chosen)))
		}
		rows = append(rows, dom.E("div.row", dom.Text("span.label", t.Name), dom.E("div.swatches", swatches...).With("role", "group").With("aria-label", t.Name)).Key(t.Name))
	}
	return dom.E("div.traits", p.Rows(append(rows, buttons, dom.Text("p.note", note))...)...).Key("traits")
}
