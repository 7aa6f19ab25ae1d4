package desk

import (
	"fmt"
	"slices"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/tools"
	"github.com/tandem-vr/tandem/scene/view"
)

// armsLength is how many metres before the eyes a desk draws in the air.
const armsLength = 0.9

// Equip gives the player their tools, once Frame and Pilot are set. pick asks for files to add, and is nil where none can be.
func (p *Player) Equip(items tools.Items, pick func()) {
	send := p.Send
	if p.Pilot == nil {
		send = nil
	} else {
		p.Pilot.SetItems(items)
	}
	p.Tools = tools.New(p.Stage, items, send)
	p.Tools.Pick, p.Tools.Face = pick, p.face
}

// FreesMouse says whether a card or a flat item needs a pointer, in place of a mouse that turns the head.
func (p *Player) FreesMouse() bool { return p.Facing() || p.Tools.Open() }

// Back closes the card, or else leaves a flat item. It is false if there was neither.
func (p *Player) Back() bool {
	switch {
	case p.Tools.Open():
		p.Tools.Close()
	case p.Facing():
		p.facing = 0
	default:
		return false
	}
	return true
}

// Bar is the bar with its keys, and the options that go above it.
func (p *Player) Bar() (bar, options []panel.BarButton) {
	bar, options = p.Tools.Bar(), append(p.spotlightButtons(), p.Tools.Options(p.View)...)
	for i, b := range bar {
		place := slices.IndexFunc(panel.Bar[:], func(listed panel.BarButton) bool { return listed.ID == b.ID })
		bar[i].Key = (UseHand + Action(place)).Name(p.Gamepad)
	}
	if p.State.Headset {
		return nil, nil
	}
	item := p.faced()
	if item == nil {
		return bar, options
	}
	add := func(id, label string, press func()) {
		options = append(options, panel.BarButton{Button: panel.Button{ID: id, Label: label, Press: press}})
	}
	if document := *item; item.Pages > 1 {
		add("flat/back", "Page back", func() { p.Tools.TurnPage(&document, -1) })
		add("flat/page", fmt.Sprint(item.Page+1, " / ", item.Pages), nil)
		add("flat/next", "Next page", func() { p.Tools.TurnPage(&document, 1) })
	}
	add("flat/leave", "Back to the room", func() { p.facing = 0 })
	return bar, options
}

// Card is the rows of the item that is aimed at or chosen.
func (p *Player) Card(r panel.Room) []panel.Row {
	if p.State.Headset || !p.Tools.Open() && (p.Facing() || p.Holding()) {
		return nil
	}
	return p.Tools.Card(r)
}

// takeToolInput acts on the tools' keys, and takes the main button out of the intent if a tool has it.
func (p *Player) takeToolInput(in *Intent) (trigger Button) {
	k := p.Tools
	if p.State.Headset {
		p.facing = 0
		return trigger
	}
	p.toolKeys(in)
	if p.faced() == nil || in.Walk.Len() > 0 {
		p.facing = 0
	}
	if p.Eye == Above && k.Armed() {
		p.Eye = FirstPerson
	}
	button := in.Buttons[RightHand]
	switch {
	case k.Open():
		// The click that closes a card does nothing else.
		if button.Pressed {
			k.Close()
		}
	case p.Facing() && !k.Armed():
		in.Buttons[Point].Down = in.Held(Point) || button.Down
	case p.holdsItem() && button.Pressed:
		in.Buttons[PutDown].Pressed = true
	case p.Holding() && !p.Facing():
		return trigger
	case k.Armed():
		trigger = button
	case p.fixedItem() == nil:
		return trigger
	case button.Pressed && tools.Flat(p.fixedItem()):
		p.face(p.fixedItem().ID)
	case button.Pressed:
		k.Choose(p.fixedItem().ID)
	}
	if p.Facing() {
		kept := in.Unaimed()
		kept.Buttons[Point], kept.Buttons[Rumble] = in.Buttons[Point], in.Buttons[Rumble]
		*in = kept
	}
	in.Buttons[RightHand] = Button{}
	return trigger
}

func (p *Player) toolKeys(in *Intent) {
	k, v := p.Tools, p.View
	for tool := range panel.Tool(len(panel.Bar)) {
		if in.Pressed(UseHand + Action(tool)) {
			k.Press(tool)
		}
	}
	document := p.faced()
	if document == nil {
		document = k.Document(v)
	}
	switch subject := k.Subject(v); {
	case in.Pressed(PageBack), in.Pressed(ArrowBack) && p.Facing():
		k.TurnPage(document, -1)
	case in.Pressed(NextPage), in.Pressed(ArrowNext) && p.Facing():
		k.TurnPage(document, 1)
	case in.Pressed(Face) && p.Facing():
		p.facing = 0
	case in.Pressed(Face):
		p.faceNearest()
	case in.Pressed(Card) && k.Open():
		k.Close()
	case in.Pressed(Card) && subject != nil:
		k.Choose(subject.ID)
	case in.Pressed(Delete) && (k.Open() || !p.Facing()) && k.Delete(subject):
		p.Notices.Add(p.Now, "You deleted "+subject.Title+". "+Undo.Name(false)+" brings it back.", palette.Muted)
	}
}

func (p *Player) holdsItem() bool { return p.View.Item(p.State.Hands[view.Right].Held) != nil }

// fixedItem is the one under the crosshair, if it cannot be picked up and a click has nothing else to do.
func (p *Player) fixedItem() *view.Item {
	item := p.Tools.Aimed(p.View)
	if item == nil || item.Kind == view.ScreenItem || item.Kind == view.TurntableItem ||
		p.State.Hands[view.Right].Target != 0 || p.View.Shooting || p.View.Regions || p.Me.Rides != 0 && !p.Me.Seated {
		return nil
	}
	return item
}

// useTools aims the tools through this frame's camera.
func (p *Player) useTools(trigger Button) {
	if p.State.Headset {
		return
	}
	hand := tools.Hand{Now: p.Now, Ray: p.aimRay(), Tip: armsLength, Looking: p.Camera.Rotation, Pressed: trigger.Pressed, Down: trigger.Down}
	if p.Facing() {
		hand.Tip = 0
	} else if p.Eye == ThirdPerson {
		// What lies between the camera and the player is not aimed at.
		hand.Ray.From = hand.Ray.At(p.boom)
	}
	p.Tools.Use(p.View, hand)
	p.Body.Spot = nil
	if p.Pilot != nil && p.State.Rig.Hands[view.Right].Shape == view.Point {
		p.Body.Spot = new(p.State.Space.Rotation.Conjugate().Rotate(p.Tools.Spot(p.View).Sub(p.Me.Position)))
	}
}

// toolHints is nil unless tools or items have the player's attention.
func (p *Player) toolHints() (hints []Hint) {
	k := p.Tools
	item := k.Aimed(p.View)
	does, _ := k.Does(p.View)
	switch {
	case k.Writing():
		return []Hint{{"Enter", "Done"}, {"Esc", "Cancel"}}
	case k.Open():
		return []Hint{{p.Either("", "Back"), "Use the card"}, {p.Either("Esc", "Start"), "Close the card"}}
	case p.Facing() && p.Pilot == nil:
		return []Hint{p.Hint(Face, "Back")}
	case p.Facing() && does == "":
		return []Hint{p.Hint(RightHand, "Hold to point"), p.Hint(Face, "Back")}
	case p.Facing():
		return []Hint{p.Hint(RightHand, does)}
	case p.holdsItem():
		return []Hint{p.Hint(RightHand, "Put it down"), {p.Either("Wheel", "LB RB"), "Nearer, farther"}}
	case p.Holding(), p.Pilot == nil:
		return nil
	case does != "":
		hints = append(hints, p.Hint(RightHand, does))
		if k.Tool() == panel.Pen {
			hints = append(hints, p.Hint(UsePen, "Next colour"))
		}
	case item == nil || item.Kind == view.ScreenItem || item.Kind == view.TurntableItem:
		return nil
	default:
		hints = append(hints, p.Hint(Card, "Actions"), p.Hint(Point, "Point"))
	}
	switch {
	case item == nil || !tools.Flat(item):
	case does == "" && p.fixedItem() != nil:
		hints = slices.Insert(hints, 0, p.Hint(RightHand, "Look closely"))
	default:
		hints = append(hints, p.Hint(Face, "Look closely"))
	}
	if item != nil && item.Pages > 1 {
		hints = append(hints, Hint{p.Either(PageBack.Name(false)+" "+NextPage.Name(false), ""), "Pages"})
	}
	return hints
}

// toolButtons take the place of the usual ones on a touch screen, if they apply.
func (p *Player) toolButtons() (buttons []TouchButton, apply bool) {
	item := p.Tools.Aimed(p.View)
	_, does := p.Tools.Does(p.View)
	switch {
	case p.FreesMouse():
		return nil, true
	case p.holdsItem():
		return []TouchButton{{PutDown, "Put down"}, {Nearer, "Nearer"}, {Farther, "Farther"}}, true
	case p.Holding():
		return nil, false
	case does != "" && item != nil && tools.Flat(item):
		return []TouchButton{{RightHand, does}, {Face, "Look closely"}}, true
	case does != "":
		return []TouchButton{{RightHand, does}}, true
	case item == nil:
		return nil, false
	case p.fixedItem() != nil && tools.Flat(item):
		return []TouchButton{{RightHand, "Look closely"}, {Point, "Point"}}, true
	}
	return []TouchButton{{RightHand, "Grab"}, {Point, "Point"}, {WalkThere, "Walk there"}}, true
}
