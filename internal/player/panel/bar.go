package panel

import "image/color"

// Tool is a place in the [Bar].
type Tool uint8

// The first five stay in the hand until another is chosen. The rest act at once.
const (
	Hand Tool = iota
	Pen
	Eraser
	Note
	Measure
	Add
	Undo
)

// Icon is lines on a square 24 wide, each as the x and y of its corners in turn.
type Icon [][]float32

// BarButton is on the [Toolbar], or among the options of a tool. One with no Press is only its label.
type BarButton struct {
	Button
	Icon Icon
	// Key is what to press in its place, if anything.
	Key string
	// Count is a number in its corner. Name, unless empty, is what a screen reader calls it.
	Count, Name string
	// Opens says that it opens a card, which shows while it is On.
	Opens bool
	// On marks the one that is chosen. A Colour tints the icon or, with none, is shown in place of the label.
	On     bool
	Colour color.NRGBA
}

// Bar has every tool, in the order of their keys.
var Bar = [...]BarButton{
	Hand: barButton("Hand", Icon{
		{8, 13, 8, 5.5, 9.5, 4, 11, 5.5, 11, 11}, {11, 4.5, 12.5, 3, 14, 4.5, 14, 11}, {14, 5.5, 15.5, 4.3, 17, 5.8, 17, 12},
		{17, 8.5, 18.5, 7.3, 20, 8.8, 20, 15, 18.5, 19, 15, 21, 11.5, 21, 8.5, 19, 4, 13, 5, 11.3, 6.7, 11.6, 8, 13},
	}),
	Pen:     barButton("Pen", Icon{{4, 20, 5, 15.5, 16.5, 4, 20, 7.5, 8.5, 19, 4, 20}, {14, 6.5, 17.5, 10}}),
	Eraser:  barButton("Eraser", Icon{{21, 20, 9, 20, 3.5, 14.5, 14, 4, 21, 11, 12, 20}, {8, 10, 15, 17}}),
	Note:    barButton("Note", Icon{{20, 14, 20, 4, 4, 4, 4, 20, 14, 20, 20, 14}, {20, 14, 14, 14, 14, 20}, {8, 9, 16, 9}}),
	Measure: barButton("Measure", Icon{{2.5, 16, 16, 2.5, 21.5, 8, 8, 21.5, 2.5, 16}, {6.5, 12, 9, 14.5}, {9.5, 9, 11.2, 10.7}, {12.5, 6, 15, 8.5}}),
	Add:     barButton("Add", Icon{{12, 4, 12, 20}, {4, 12, 20, 12}}),
	Undo:    barButton("Undo", Icon{{9, 4, 4, 9, 9, 14}, {4, 9, 14.5, 9, 18, 10.5, 20, 14.5, 18, 18.5, 14.5, 20, 10, 20}}),
}

func barButton(label string, icon Icon) BarButton {
	return BarButton{Button: Button{ID: "bar/" + label, Label: label}, Icon: icon}
}
