package view

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"image/color"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
)

// Digest is the SHA-256 by which a room knows a stored file.
type Digest [sha256.Size]byte

// DigestOf returns a file's digest.
func DigestOf(file []byte) Digest { return sha256.Sum256(file) }

// AsDigest takes one from a message. It is zero if the length is wrong.
func AsDigest(field []byte) (d Digest) {
	if len(field) == len(d) {
		d = Digest(field)
	}
	return d
}

// ParseDigest reads what String writes.
func ParseDigest(text string) (Digest, bool) {
	field, err := hex.DecodeString(text)
	return AsDigest(field), err == nil && len(field) == sha256.Size
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// ItemKind has the values of input.proto's.
type ItemKind uint8

// Players add the first five kinds. Only a world has the next three, which are its fixtures.
const (
	ModelItem ItemKind = iota + 1
	PictureItem
	DocumentItem
	NoteItem
	RulerItem
	ScreenItem
	BoardItem
	TurntableItem
	// ShareItem is a player's shared screen. It lasts while they share it.
	ShareItem
)

// Fixture says whether the kind is one that only a world has.
func (k ItemKind) Fixture() bool { return k >= ScreenItem && k <= TurntableItem }

// TakesInk says whether the kind can be written on.
func (k ItemKind) TakesInk() bool { return k == PictureItem || k == DocumentItem || k == BoardItem }

// Item is something that a player added, or a fixture. The view's instances show it as a plain box, which whoever
// has its file replaces. Rulers and turntables are shown whole. All but screens, boards and rulers are among the things too.
//
// It has a [Frame] of its own. A flat item lies in z = 0 and faces +z. A model has its file's axes.
type Item struct {
	ID   ThingID
	Kind ItemKind
	// By is the name of whoever added it.
	Title, By string
	File      Digest
	// Centre and Half are its box, in its frame. Only a part's is off centre.
	Centre, Half mgl32.Vec3
	// Size is how many metres the frame's unit is shown as.
	Size float32
	// Length is that unit in the units of a model's file, each of which is Unit metres. ZUp says which axis is up.
	Length, Unit float64
	ZUp          bool
	// Page counts from 0.
	Page, Pages int
	// Text and Colour are a note's. A ruler's text is its length.
	Text   string
	Colour color.NRGBA
	// On is what it is stuck to or stands on.
	On ThingID
	// A part of a model that is apart has its number, from 1, and the ID of the Whole, which is in no view meanwhile.
	Part           int
	Whole          ThingID
	Pinned, Locked bool
}

// PointScale is how many of an input's Point make one unit of a frame.
const PointScale = 100_000

// InstanceIDs is how many each item has. The first, which is its box, is this times its own ID.
const InstanceIDs = 4

// Frame is where an item's own coordinates lie in the world. Its unit is Size metres long.
type Frame struct {
	Pose
	Size float32
}

// World returns where a point of the frame is.
func (f Frame) World(point mgl32.Vec3) mgl32.Vec3 {
	return f.Position.Add(f.Rotation.Rotate(point.Mul(f.Size)))
}

// Local is the inverse of World.
func (f Frame) Local(point mgl32.Vec3) mgl32.Vec3 {
	return f.Rotation.Conjugate().Rotate(point.Sub(f.Position)).Mul(1 / f.Size)
}

// Item finds an item, or returns nil.
func (v *View) Item(id ThingID) *Item {
	if i, found := slices.BinarySearchFunc(v.Items, id, func(it Item, id ThingID) int { return cmp.Compare(it.ID, id) }); found {
		return &v.Items[i]
	}
	return nil
}

// Box returns the instance that stands for an item. It is nil while a follower has yet to be sent it.
func (v *View) Box(id ThingID) *Instance {
	// Instances with no ID come last, so they sort as the largest.
	i, found := slices.BinarySearchFunc(v.Instances, uint32(id)*InstanceIDs, func(in Instance, id uint32) int { return cmp.Compare(in.ID-1, id-1) })
	if found && id != 0 {
		return &v.Instances[i]
	}
	return nil
}

// Frame returns an item's frame, from its box. The frame of 0 is the world's.
func (v *View) Frame(id ThingID) (Frame, bool) {
	item, box := v.Item(id), v.Box(id)
	if item == nil || box == nil {
		return Frame{Pose{Rotation: mgl32.QuatIdent()}, 1}, id == 0
	}
	f := Frame{box.Pose, item.Size}
	f.Position = f.World(item.Centre.Mul(-1))
	return f, true
}

// Stroke is a line of ink, in the frame of the item that it is On, or in the air. One that grows is replaced with a longer one.
type Stroke struct {
	ID     uint32
	On     ThingID
	Page   int
	Colour color.NRGBA
	Width  float32
	Points []mgl32.Vec3
}

// Line is a line of chat. UnixSeconds is 0 if its sender did not say when.
type Line struct {
	ID          uint32
	Name, Text  string
	Colour      color.NRGBA
	UnixSeconds int64
}

// Span is the IDs from First to Last, or none if those are 0.
type Span struct{ First, Last uint32 }

// Archive is a stored file of strokes or of chat, which the package scene/wire reads.
type Archive struct {
	File           Digest
	Strokes, Lines Span
}

// IsErased says whether a stroke has been erased. An undo can bring it back.
func (v *View) IsErased(stroke uint32) bool {
	i, _ := slices.BinarySearchFunc(v.Erased, stroke, func(s Span, id uint32) int { return cmp.Compare(s.Last, id) })
	return i < len(v.Erased) && v.Erased[i].First <= stroke
}
