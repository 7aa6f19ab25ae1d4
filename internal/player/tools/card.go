package tools

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A press turns an item by turnStep radians, or multiplies its size by sizeStep.
	turnStep, sizeStep = math.Pi / 4, 1.25
	// patience outlasts the longest delay: what a view has not shown by then was refused.
	patience = time.Second
)

var (
	unitNames   = []string{"mm", "cm", "m", "in", "ft"}
	unitMicrons = []uint32{1_000, 10_000, 1_000_000, 25_400, 304_800}
)

// card is which item's actions are open.
type card struct {
	chosen view.ThingID
	// guessed says that it has just been added, and giving that players are listed.
	guessed, giving bool
	// added is an item of this player's that no view has shown yet.
	added view.ThingID
	// asked is the page that was last asked for, so that quick presses add up.
	asked   surface
	askedAt time.Time
}

func (c *card) follow(v *view.View) {
	if item := v.Item(c.added); item != nil {
		if c.added = 0; item.Kind == view.ModelItem {
			// A copy is made from a whole card, which stays whole.
			c.chosen, c.guessed, c.giving = item.ID, c.chosen == 0 || c.guessed, false
		}
	}
	if v.Item(c.chosen) == nil {
		c.chosen = 0
	}
}

// Hear opens the card of a model that this player has just added, to show what was guessed about it.
func (k *Kit) Hear(me view.PlayerID, e view.Event) {
	if e.Kind == view.Added && e.Player == me && !k.notes.writing {
		k.card.added = e.Thing
	}
}

// Choose opens an item's card.
func (k *Kit) Choose(id view.ThingID) {
	k.Close()
	k.card.chosen = id
}

// Open says whether a card is open, and so wants the pointer.
func (k *Kit) Open() bool { return k.card.chosen != 0 || k.notes.writing }

// Close puts away the card, and any note that is not yet written.
func (k *Kit) Close() {
	k.card.chosen, k.card.guessed, k.card.giving, k.notes.writing = 0, false, false, false
}

// Subject is the item that a key acts on: the chosen one, or else the one aimed at, or nil.
func (k *Kit) Subject(v *view.View) *view.Item { return v.Item(cmp.Or(k.card.chosen, k.aim.Thing)) }

// Card is a note's field, or all the chosen item's actions, or a few for the one that the hand is aimed at.
func (k *Kit) Card(r panel.Room) []panel.Row {
	if k.notes.writing {
		return k.noteRows()
	}
	subject := k.Subject(r.View)
	if subject == nil {
		return nil
	}
	// A copy, since the view is filled again before a button is pressed.
	a := actions{k, r, *subject}
	switch {
	case k.card.chosen != 0:
		return a.all()
	case k.tool != panel.Hand || subject.Kind == view.ScreenItem || subject.Kind == view.TurntableItem:
		return nil
	}
	return slices.Concat([]panel.Row{a.heading()}, a.pages(), rowsOf(append(a.face(), button("Actions", func() { k.Choose(a.item.ID) }))))
}

func edit(id view.ThingID, e *pb.Edit) *pb.Input {
	e.Thing = uint32(id)
	return &pb.Input{Action: &pb.Input_Edit{Edit: e}}
}

// Delete deletes an item, unless it is nil. It says whether the room should do so.
func (k *Kit) Delete(item *view.Item) bool {
	return item != nil && k.send != nil && !item.Kind.Fixture() && k.send(edit(item.ID, &pb.Edit{Change: &pb.Edit_Delete{Delete: true}})) && !item.Locked
}

// TurnPage turns a document, unless it is nil, by some pages.
func (k *Kit) TurnPage(item *view.Item, by int) {
	if item == nil || k.send == nil || item.Pages < 2 {
		return
	}
	from, c := surfaceOf(item), &k.card
	if c.asked.on == item.ID && k.hand.Now.Sub(c.askedAt) < patience {
		from = c.asked
	}
	if page := min(max(from.page+by, 0), item.Pages-1); page != from.page {
		c.asked, c.askedAt = surface{item.ID, page}, k.hand.Now
		k.send(edit(item.ID, &pb.Edit{Change: &pb.Edit_Page{Page: uint32(page)}}))
	}
}

// Document is the one whose pages keys turn: the subject, or else the nearest on a screen, or else the nearest. It may be nil.
func (k *Kit) Document(v *view.View) (best *view.Item) {
	if item := k.Subject(v); item != nil && item.Pages > 1 {
		return item
	}
	least := float32(math.MaxFloat32)
	for i := range v.Items {
		item := &v.Items[i]
		if box := v.Box(item.ID); item.Pages > 1 && box != nil {
			distance := box.Position.Sub(k.hand.Ray.From).Len()
			if !pilot.Docked(v, item) {
				distance += 1e4
			}
			if distance < least {
				best, least = item, distance
			}
		}
	}
	return best
}

// actions are the rows of one item's card.
type actions struct {
	*Kit
	room panel.Room
	item view.Item
}

func (a actions) edit(label string, e *pb.Edit) panel.Button {
	return button(label, func() { a.send(edit(a.item.ID, e)) })
}

// rowsOf puts buttons three to a row, or two if their labels are long.
func rowsOf(buttons []panel.Button) (rows []panel.Row) {
	each := 3
	if slices.ContainsFunc(buttons, func(b panel.Button) bool { return len(b.Label) > 12 }) {
		each = 2
	}
	for some := range slices.Chunk(buttons, each) {
		rows = append(rows, panel.Buttons{List: some})
	}
	return rows
}

func (a actions) all() []panel.Row {
	item, last := &a.item, append(slices.Concat(a.face(), a.show()), panel.Button{ID: "card/close", Label: "Done", Look: panel.Primary, Press: a.Close})
	rows := append([]panel.Row{a.heading()}, a.pages()...)
	switch {
	case a.send == nil:
	case a.card.giving:
		return append(rows, a.receivers()...)
	case a.card.guessed:
		// The card is short, so that it leaves the new model in sight.
		rows, last = append(rows, a.units()...), slices.Insert(last, 0, button("More", func() { a.Choose(item.ID) }))
	case item.Kind.Fixture():
		rows = append(rows, rowsOf(a.uses())...)
	case item.Locked:
		rows = append(rows, rowsOf([]panel.Button{a.edit("Unlock", &pb.Edit{Change: &pb.Edit_Locked{}}), a.copy()})...)
	case item.Kind == view.RulerItem:
		rows = append(rows, rowsOf([]panel.Button{a.delete()})...)
	case item.Kind == view.ShareItem:
		rows = slices.Concat(rows, a.shape(), rowsOf(append(a.uses(), a.give("Bring here", a.room.Me))))
	default:
		rows = slices.Concat(rows, a.units(), a.shape(), rowsOf(a.uses()), rowsOf(a.keeping()))
	}
	if item.File != (view.Digest{}) {
		for _, warning := range a.items.File(item.File).GetWarnings() {
			rows = append(rows, panel.Line{Text: warning, Colour: palette.Warn})
		}
	}
	return append(rows, rowsOf(last)...)
}

func (a actions) heading() panel.Heading {
	return panel.Heading{Title: title(&a.item), Words: describe(&a.item)}
}

func (a actions) face() []panel.Button {
	if a.Face == nil || !Flat(&a.item) {
		return nil
	}
	return []panel.Button{button("Look closely", func() {
		a.Close()
		a.Face(a.item.ID)
	})}
}

func (a actions) pages() []panel.Row {
	if a.item.Pages < 2 || a.send == nil {
		return nil
	}
	return rowsOf([]panel.Button{button("Page back", func() { a.TurnPage(&a.item, -1) }), button("Next page", func() { a.TurnPage(&a.item, 1) })})
}

func (a actions) units() (rows []panel.Row) {
	if a.item.Kind != view.ModelItem || a.item.Part != 0 {
		return nil
	}
	if a.card.guessed {
		rows = append(rows, panel.Line{Text: "Check its unit and up axis, which may be guesses.", Colour: palette.Muted})
	}
	axis := 0
	if a.item.ZUp {
		axis = 1
	}
	return append(rows,
		panel.Choice{
			ID: "unit", Label: "Unit", Options: unitNames, Chosen: slices.Index(unitMicrons, uint32(math.Round(a.item.Unit*1e6))),
			Set: func(i int) { a.edit("", &pb.Edit{Change: &pb.Edit_UnitUm{UnitUm: unitMicrons[i]}}).Press() },
		},
		panel.Choice{
			ID: "up", Label: "Up", Options: []string{"Y", "Z"}, Chosen: axis,
			Set: func(i int) { a.edit("", &pb.Edit{Change: &pb.Edit_ZUp{ZUp: i == 1}}).Press() },
		})
}

// shape turns and sizes. A screen decides both for what is on it.
func (a actions) shape() []panel.Row {
	if pilot.Docked(a.room.View, &a.item) {
		return nil
	}
	turn := func(label string, angle float32, axis mgl32.Vec3) panel.Button {
		return a.edit(label, &pb.Edit{Change: &pb.Edit_Turn{Turn: scene.Turn(mgl32.QuatRotate(angle, axis))}})
	}
	size := func(label string, metres float64) panel.Button {
		millimetres := math.Round(1000 * min(max(metres, scene.MinItemSize), scene.MaxItemSize))
		return a.edit(label, &pb.Edit{Change: &pb.Edit_SizeMm{SizeMm: uint32(millimetres)}})
	}
	across := mgl32.QuatRotate(pilot.Yaw(a.hand.Looking), up).Rotate(right)
	sizes := []panel.Button{size("Smaller", float64(a.item.Size)/sizeStep), size("Larger", float64(a.item.Size)*sizeStep)}
	if a.item.Kind == view.ModelItem {
		sizes = append(sizes, size("True size", trueSize(&a.item)))
	}
	return rowsOf(append([]panel.Button{turn("Turn left", -turnStep, up), turn("Turn right", turnStep, up), turn("Tip", turnStep, across)}, sizes...))
}

// uses are what only some kinds of item do.
func (a actions) uses() (list []panel.Button) {
	item := &a.item
	putOn := func(label string, kind view.ItemKind) {
		if place := nearest(a.room.View, kind, a.hand.Ray.From); place != 0 && place != item.On {
			list = append(list, a.edit(label, &pb.Edit{Change: &pb.Edit_PutOn{PutOn: uint32(place)}}))
		}
	}
	switch item.Kind {
	case view.PictureItem, view.DocumentItem, view.ShareItem:
		if putOn("Put on the screen", view.ScreenItem); pilot.Docked(a.room.View, item) {
			list = append(list, a.give("Take it down", a.room.Me))
		}
	case view.NoteItem:
		list = append(list, button("Change the text", func() {
			a.notes = notes{colour: a.notes.colour, writing: true, edited: item.ID, text: item.Text}
		}))
	case view.ModelItem:
		if item.Part != 0 {
			return []panel.Button{a.edit("Put together", &pb.Edit{Change: &pb.Edit_Together{Together: true}})}
		}
		putOn("To the turntable", view.TurntableItem)
		if parts := a.items.File(item.File).GetParts(); len(parts.GetParts()) > 1 {
			list = append(list, a.edit("Pull apart", &pb.Edit{Change: &pb.Edit_Apart{Apart: parts}}))
		}
	}
	if item.Kind.TakesInk() {
		list = append(list, a.clearButton(a.room.View, *item))
	}
	return list
}

func (a actions) keeping() []panel.Button {
	pin := a.edit("Pin", &pb.Edit{Change: &pb.Edit_Pinned{Pinned: !a.item.Pinned}})
	if a.item.Pinned {
		pin.Label = "Let it fall"
	}
	return []panel.Button{
		pin, a.edit("Lock", &pb.Edit{Change: &pb.Edit_Locked{Locked: true}}), a.copy(),
		a.give("Bring here", a.room.Me), button("Give to…", func() { a.card.giving = true }), a.delete(),
	}
}

func (a actions) copy() panel.Button {
	return a.edit("Copy", &pb.Edit{Change: &pb.Edit_Copy{Copy: true}})
}

func (a actions) delete() panel.Button {
	return panel.Button{ID: "Delete", Label: "Delete", Look: panel.Danger, Press: func() { a.Delete(&a.item) }}
}

func (a actions) give(label string, to view.PlayerID) panel.Button {
	return a.edit(label, &pb.Edit{Change: &pb.Edit_GiveTo{GiveTo: uint32(to)}})
}

func (a actions) receivers() []panel.Row {
	var players []panel.Button
	for _, p := range a.room.View.Players {
		if give := a.give(p.Name, p.ID); p.ID != a.room.Me && !p.Away {
			players = append(players, panel.Button{ID: fmt.Sprint("give/", p.ID), Label: p.Name, Press: func() {
				give.Press()
				a.Close()
			}})
		}
	}
	line := panel.Line{Text: "Give it to whom?", Colour: palette.Muted}
	if players == nil {
		line.Text = "Nobody else is here to give it to."
	}
	return slices.Concat([]panel.Row{line}, rowsOf(players), rowsOf([]panel.Button{button("Back", func() { a.card.giving = false })}))
}
