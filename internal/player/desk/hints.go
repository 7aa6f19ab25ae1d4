package desk

import "github.com/tandem-vr/tandem/scene/view"

// Hint is a control and what it does. A gamepad may have no Key for it.
type Hint struct{ Key, Does string }

// Hint names the control of an action.
func (p *Player) Hint(action Action, does string) Hint { return Hint{action.Name(p.Gamepad), does} }

// Either names the mouse's or keyboard's control, or the gamepad's.
func (p *Player) Either(keyboard, gamepad string) string {
	if p.Gamepad {
		return gamepad
	}
	return keyboard
}

// Hints are the controls that matter most to what the player is doing. The plots may be hidden from them.
func (p *Player) Hints(plots bool) []Hint {
	walk, eye := p.Either(WalkKeys(), "Left stick"), p.Hint(Camera, "View")
	walking := "Walk"
	if hints := p.toolHints(); hints != nil {
		return hints
	}
	switch {
	case p.Pilot == nil:
		return []Hint{{walk, "Fly"}, p.Hint(Run, "Faster"), p.Hint(Plots, "Plots")}
	case p.crank.thing != 0:
		return []Hint{{p.Either("Wheel", "RB"), "Turn it"}, {p.Either("Mouse", "Right stick"), "Or circle its hub"}, p.Hint(PutDown, "Let go")}
	case p.Holding():
		return []Hint{{p.Either("Wheel", "LB RB"), "Nearer, farther"}, p.Hint(PutDown, "Let go"), p.Hint(RightHand, "Throw (hold for harder)")}
	case p.View.Regions:
		return []Hint{
			p.Hint(RightHand, "Attract"), {p.Either("Right-click", "LT"), "Repel"}, {p.Either("Wheel", "LB RB"), "Resize"},
			{p.Either("Mouse", "Right stick"), "Move region"}, eye,
		}
	case p.Me.Seated:
		walking = "Stand up"
	case p.Me.Steers:
		return []Hint{{walk, "Ride"}, p.Hint(RightHand, "Get off"), eye}
	case p.Me.Rides != 0:
		return []Hint{{p.Either("Mouse", "Right stick"), "Look about"}, p.Hint(RightHand, "Get off"), eye}
	case p.View.Shooting:
		return []Hint{p.Hint(RightHand, "Shoot"), {walk, "Walk"}, p.Hint(Run, "Run"), eye}
	}
	list := []Hint{{walk, walking}, p.Hint(WalkThere, "Walk there"), p.Hint(Rumble, "Rumble"), eye}
	if plots {
		list = append(list, p.Hint(Plots, "Plots"))
	}
	return list
}

// TouchButton stands in for an action's key on a touch screen.
type TouchButton struct {
	Action Action
	Label  string
}

// TouchButtons are those that apply to what the player is doing, the main one first.
func (p *Player) TouchButtons() []TouchButton {
	rumble := TouchButton{Rumble, "Rumble"}
	if buttons, apply := p.toolButtons(); apply {
		return buttons
	}
	switch {
	case p.crank.thing != 0:
		return []TouchButton{{Farther, "Turn it"}, {PutDown, "Let go"}}
	case p.Holding():
		return []TouchButton{{RightHand, "Throw"}, {PutDown, "Let go"}, {Nearer, "Nearer"}, {Farther, "Farther"}}
	case p.View.Regions:
		return []TouchButton{{RightHand, "Attract"}, {LeftHand, "Repel"}, {Nearer, "Smaller"}, {Farther, "Larger"}}
	case p.Me.Rides != 0 && !p.Me.Seated:
		return []TouchButton{{RightHand, "Get off"}, rumble, {Wave, "Wave"}}
	case p.View.Shooting:
		return []TouchButton{{RightHand, "Shoot"}, rumble, {Wave, "Wave"}}
	}
	return []TouchButton{{RightHand, "Grab"}, {WalkThere, "Walk there"}, rumble, {Wave, "Wave"}}
}

// Target is what a grab would take, or nil.
func (p *Player) Target() *view.Thing {
	if thing := p.View.Thing(p.State.Hands[view.Right].Target); thing != nil && !p.Holding() && thing.ID != p.Me.Rides && !p.Tools.Armed() && !p.FreesMouse() {
		return thing
	}
	return nil
}

// Control is a line of the help.
type Control struct {
	Does    string
	Keys    []string
	Gamepad string
}

// Group is some controls under a title.
type Group struct {
	Title    string
	Controls []Control
}

// Controls lists them all for the help, in two columns.
func (p *Player) Controls() [2][]Group {
	bound := func(does string, a Action) Control { return Control{does, a.Names(), a.Name(true)} }
	reach := Control{"Nearer, farther", []string{"Wheel", Nearer.Name(false), Farther.Name(false)}, "LB RB"}
	hands := Group{"HANDS", []Control{
		bound("Grab, throw, ride, shoot", RightHand), bound("The same, left hand", LeftHand), reach,
		bound("Let go", PutDown), bound("Wave", Wave), bound("Point (hold)", Point),
	}}
	walkThere := bound("Walk to where you point", WalkThere)
	moving := Group{"MOVING", []Control{
		{"Walk, steer", []string{WalkKeys()}, "Left stick"}, {"Look", []string{"Mouse", "Arrows"}, "Right stick"},
		bound("Run (hold)", Run), bound("Teleport to where you point", Teleport),
	}}
	if p.View.Regions {
		reach.Does = "Resize"
		hands = Group{"YOUR REGION", []Control{
			{"Move", []string{"Mouse", "Arrows"}, "Right stick"}, bound("Attract (hold)", RightHand),
			{"Repel (hold)", []string{WalkThere.Name(false), LeftHand.Name(false)}, LeftHand.Name(true)}, reach,
		}}
	} else {
		moving.Controls = append(moving.Controls, walkThere)
	}
	return [2][]Group{{moving, hands, {"TOGETHER", []Control{
		bound("Rumble everyone", Rumble), bound("Chat", Chat), bound("Push to talk", Talk), bound("Mute, unmute", Mute),
		bound("Raise, lower your hand", RaiseHand), {"React", []string{"7 to 0", Puzzled.Name(false)}, ""},
		bound("Show everyone, as host or presenter", ShowEveryone),
	}}}, {
		{"FILES AND INK", []Control{
			{"Hand, pen, eraser, note, measure", []string{"1 to 5"}, ""}, bound("Add a file", Add), bound("Undo", Undo),
			bound("An item's actions", Card), bound("Delete it", Delete), bound("Look closely at a board or slide", Face),
			{"Page back, next page", []string{PageBack.Name(false), NextPage.Name(false), "PgUp PgDn"}, ""},
		}},
		{"THE WINDOW", []Control{
			bound("Change the view", Camera), bound("Live plots", Plots), bound("Use the toolbar and the panels", Pointer),
			{"Full screen", []string{"F11"}, ""}, bound("Help", Help), bound("Menu", Menu),
		}},
	}}
}
