package tools

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
	"github.com/tandem-vr/tandem/scene/view"
)

// titleLength is how many characters of a note stand for it in a list.
const titleLength = 40

var kindNames = map[view.ItemKind]string{
	view.ModelItem: "Model", view.PictureItem: "Picture", view.DocumentItem: "Document", view.NoteItem: "Note", view.RulerItem: "Ruler",
	view.ScreenItem: "Screen", view.BoardItem: "Whiteboard", view.TurntableItem: "Turntable", view.ShareItem: "Shared screen",
}

// Flat says whether an item is worth seeing square on.
func Flat(item *view.Item) bool {
	return item.Kind.TakesInk() || item.Kind == view.NoteItem || item.Kind == view.ShareItem
}

// List is a page of all that is in the room. save, unless nil, saves it all. Any press ends by calling leave.
func (k *Kit) List(v *view.View, save, leave func()) []panel.Row {
	var rows []panel.Row
	for _, item := range slices.Backward(v.Items) {
		if item.Kind == view.ScreenItem || item.Kind == view.TurntableItem {
			continue
		}
		label := title(&item)
		if item.Kind == view.NoteItem || item.Kind == view.RulerItem {
			text := strings.Join(strings.Fields(item.Text), " ")
			if start := typeface.Cut(text, titleLength); start != text {
				text = start + "…"
			}
			label = kindNames[item.Kind] + ": " + typeface.Isolate(text)
		}
		if item.By != "" {
			label += " · " + typeface.Isolate(item.By)
		}
		rows = append(rows, panel.Buttons{Label: label, List: []panel.Button{{ID: fmt.Sprint("item/", item.ID), Label: "Actions", Press: func() {
			k.Choose(item.ID)
			leave()
		}}}})
	}
	if rows == nil {
		rows = append(rows, panel.Line{Text: "Nothing has been added yet.", Colour: palette.Muted})
	}
	head := []panel.Row{panel.Heading{Title: "In this room"}}
	if save != nil {
		head = append(head, panel.Buttons{Label: "Files, ink, notes and chat, as ordinary files", List: []panel.Button{{
			ID: "Save everything", Label: "Save everything", Look: panel.Primary, Press: func() {
				save()
				leave()
			},
		}}})
	}
	return append(head, rows...)
}

func title(item *view.Item) string {
	if item.Kind == view.NoteItem {
		return "Note"
	}
	return cmp.Or(typeface.Isolate(item.Title), kindNames[item.Kind])
}

// describe gives an item's page or size, and who added it.
func describe(item *view.Item) string {
	var parts []string
	switch {
	case item.Pages > 1:
		parts = append(parts, fmt.Sprintf("Page %d of %d", item.Page+1, item.Pages))
	case item.Kind == view.ModelItem && trueSize(item) > 0:
		longest := 2 * trueSize(item)
		unit, perMetre := lengthUnit(longest * float64(max(item.Half[0], item.Half[1], item.Half[2])))
		side := func(axis int) string { return panel.Quantity(longest*float64(item.Half[axis])*perMetre, "") }
		parts = append(parts, fmt.Sprintf("%s × %s × %s %s", side(0), side(1), side(2), unit), scale(float64(item.Size)/trueSize(item)))
	case item.Text != "":
		parts = append(parts, typeface.Isolate(item.Text))
	}
	if item.By != "" {
		parts = append(parts, "added by "+typeface.Isolate(item.By))
	}
	if item.Locked && !item.Kind.Fixture() {
		parts = append(parts, "locked")
	}
	return strings.Join(parts, " · ")
}

func scale(ratio float64) string {
	switch {
	case math.Abs(ratio-1) < 0.02:
		return "true size"
	case ratio < 1:
		return "shown at 1:" + panel.Quantity(math.Round(10/ratio)/10, "")
	}
	return "shown at " + panel.Quantity(math.Round(10*ratio)/10, "") + ":1"
}

// nearest finds an item of a kind, or returns 0.
func nearest(v *view.View, kind view.ItemKind, to mgl32.Vec3) (id view.ThingID) {
	least := float32(math.MaxFloat32)
	for i := range v.Items {
		if item := &v.Items[i]; item.Kind == kind {
			if box := v.Box(item.ID); box != nil && box.Position.Sub(to).Len() < least {
				id, least = item.ID, box.Position.Sub(to).Len()
			}
		}
	}
	return id
}
