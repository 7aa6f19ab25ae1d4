package panel

import (
	"slices"
	"strconv"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// Toolbar is the one row of buttons at the bottom of the window and the page, with the card that one of them has opened.
// A screen sets the functions that it has. A button whose function is nil is left out.
type Toolbar struct {
	Mute, Chat, Invite, Leave func()
	// Share gives the card that Share opens.
	Share func() []Row
	// Sharing gives a badge while the player's screen or camera is shared, and nothing otherwise. It stays in sight over menus too.
	Sharing func() []BarButton

	// open is the ID of the button whose card shows.
	open string
}

var (
	microphoneIcon = Icon{
		{9, 6, 9.9, 3.9, 12, 3, 14.1, 3.9, 15, 6, 15, 11, 14.1, 13.1, 12, 14, 9.9, 13.1, 9, 11, 9, 6},
		{5.5, 11, 6.4, 14.3, 8.7, 16.6, 12, 17.5, 15.3, 16.6, 17.6, 14.3, 18.5, 11}, {12, 17.5, 12, 21},
	}
	mutedIcon = append(slices.Clip(microphoneIcon), []float32{4, 3, 20, 21})

	shareButton  = barButton("Share", Icon{{3, 4, 21, 4, 21, 17, 3, 17, 3, 4}, {8, 21, 16, 21}, {12, 14, 12, 7.5}, {9, 10.3, 12, 7.3, 15, 10.3}})
	chatButton   = barButton("Chat", Icon{{5, 4, 19, 4, 21, 6, 21, 15, 19, 17, 11, 17, 6, 21, 6, 17, 5, 17, 3, 15, 3, 6, 5, 4}})
	peopleButton = barButton("People", Icon{
		head, shoulders, {16, 4.3, 18, 5.6, 18.5, 7.5, 18, 9.4, 16, 10.7}, {18.5, 15, 21, 16.7, 22, 20},
	})
	inviteButton = barButton("Invite", Icon{head, shoulders, {19.5, 7, 19.5, 13}, {16.5, 10, 22.5, 10}})
	leaveButton  = barButton("Leave", Icon{{10, 4, 4, 4, 4, 20, 10, 20}, {9, 12, 21, 12}, {16.5, 7.5, 21, 12, 16.5, 16.5}})

	head      = []float32{9, 4, 11.5, 5, 12.5, 7.5, 11.5, 10, 9, 11, 6.5, 10, 5.5, 7.5, 6.5, 5, 9, 4}
	shoulders = []float32{2, 20, 3, 16.7, 6, 14.7, 12, 14.7, 15, 16.7, 16, 20}
)

// Buttons gives the toolbar from left to right, and the tools that lie under its pen while one is in the hand.
// tools are those of [Bar] that the player has.
func (t *Toolbar) Buttons(p Pages, m Microphone, tools []BarButton) (toolbar, underPen []BarButton) {
	add := func(b BarButton, press func()) {
		if b.Press = press; press != nil {
			toolbar = append(toolbar, b)
		}
	}
	closing := func(press func()) func() {
		if press == nil {
			return nil
		}
		return func() {
			t.Close()
			press()
		}
	}
	tool := func(which Tool) BarButton {
		if i := slices.IndexFunc(tools, func(b BarButton) bool { return b.ID == Bar[which].ID }); i >= 0 {
			return tools[i]
		}
		return BarButton{}
	}

	add(p.MicrophoneButton(m), t.Mute)
	if t.Share != nil {
		share := shareButton
		if t.Badge() != nil {
			share.Colour = palette.Accent
		}
		toolbar = append(toolbar, t.opener(share))
	}
	files := tool(Add)
	if p.Status.MayAdd {
		files.InPage = "pick"
	}
	add(files, closing(files.Press))
	pen := tool(Pen)
	if hand := tool(Hand); pen.Press != nil && !hand.On {
		ink := pen
		ink.ID, ink.Label = "bar/Ink", "Ink"
		underPen = []BarButton{ink, tool(Eraser), tool(Note), tool(Measure), tool(Undo)}
		// A second press puts the tool down.
		pen.On, pen.Key, pen.Press = true, hand.Key, hand.Press
	}
	add(pen, closing(pen.Press))
	chat := chatButton
	chat.InPage = "chat"
	add(chat, closing(t.Chat))
	people := peopleButton
	if people.Count = strconv.Itoa(len(p.View.Players)); len(p.Status.Waiting) > 0 {
		people.Colour = palette.Blue
	}
	toolbar = append(toolbar, t.opener(p.withHands(people)))
	add(inviteButton, closing(t.Invite))
	leave := leaveButton
	leave.Colour = palette.Bad
	add(leave, closing(t.Leave))
	return toolbar, underPen
}

// MicrophoneButton is red, and says so, whenever the player is muted.
func (r Room) MicrophoneButton(m Microphone) BarButton {
	b := BarButton{Button: Button{ID: "bar/Microphone", Label: "Mic on"}, Icon: microphoneIcon, Key: m.MuteButton, Name: "Microphone, " + r.Microphone(m).Text}
	switch {
	case m.Mode == muted || r.Muted(r.Me):
		b.Label, b.Icon, b.Look = "Muted", mutedIcon, Danger
	case m.Problem != "":
		b.Label, b.Icon, b.Colour = "No mic", mutedIcon, palette.Warn
	case m.Speaking:
		b.Colour = palette.Accent
	case m.Mode == pushToTalk && len(m.TalkButton) == 1:
		b.Label = "Hold " + m.TalkButton
	case m.Mode == pushToTalk:
		b.Label = "Push"
	}
	return b
}

// opener makes a button open its card, and close it again.
func (t *Toolbar) opener(b BarButton) BarButton {
	b.On, b.Opens = t.open == b.ID, true
	b.Press = func() {
		if t.open == b.ID {
			t.Close()
		} else {
			t.open = b.ID
		}
	}
	return b
}

// Open says whether a card shows.
func (t *Toolbar) Open() bool { return t.open != "" }

// Close puts away the card.
func (t *Toolbar) Close() { t.open = "" }

// Card is what shows above the toolbar, if anything.
func (t *Toolbar) Card(p Pages) (title string, rows []Row) {
	switch t.open {
	case shareButton.ID:
		return shareButton.Label, t.Share()
	case peopleButton.ID:
		return peopleButton.Label, append(p.Reactions(), p.People()...)
	}
	return "", nil
}

// Badge is what Sharing gives, if the screen can share.
func (t *Toolbar) Badge() []BarButton {
	if t.Sharing == nil {
		return nil
	}
	return t.Sharing()
}
