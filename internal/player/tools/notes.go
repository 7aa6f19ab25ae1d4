package tools

import (
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// noteReach is how many metres off a note floats if it is aimed at nothing.
const noteReach = 1.2

var papers = [...]namedColour{{"Yellow", 0xFFE678}, {"Pink", 0xFFB8CE}, {"Green", 0xB5EDA8}, {"Blue", 0xA9D8FF}}

// notes is the paper that is chosen, and the note that is being written.
type notes struct {
	colour  int
	writing bool
	// A new note goes at a spot with a rotation. Otherwise it is edited, and had this text.
	at       spot
	rotation mgl32.Quat
	edited   view.ThingID
	text     string
}

// Writing says whether the card has a field that wants the keys.
func (k *Kit) Writing() bool { return k.notes.writing }

func (k *Kit) beginNote(v *view.View) {
	at, normal := k.aim.Position, k.aim.Normal
	switch item := k.Aimed(v); {
	case !k.aiming:
		at, normal = k.hand.Ray.At(noteReach), k.hand.Ray.Along.Mul(-1)
	case item == nil:
		normal = k.sceneryNormal()
	case item.Kind == view.ModelItem:
		// A model's own surface may face any way, and a note on it must still be read.
		normal = k.hand.Ray.Along.Mul(-1)
	}
	k.Close()
	k.notes = notes{
		colour: k.notes.colour, writing: true,
		at: spotOn(v, k.aim.Thing, at), rotation: facing(normal, k.hand.Looking),
	}
}

// sceneryNormal is that of the plane through the aim and two points beside it. At an edge it faces the player.
func (k *Kit) sceneryNormal() mgl32.Vec3 {
	const aside = 0.01
	ray, back := k.hand.Ray, k.hand.Ray.Along.Mul(-1)
	turn := mgl32.QuatBetweenVectors(forward, ray.Along)
	beside := func(way mgl32.Vec3) mgl32.Vec3 {
		r := raycast.Ray{From: ray.From.Add(turn.Rotate(way).Mul(aside)), Along: ray.Along}
		return r.At(r.Cast(k.stage, aimRange)).Sub(k.aim.Position)
	}
	if a, b := beside(right), beside(up); a.Len()+b.Len() < 20*aside {
		return a.Cross(b).Normalize()
	}
	return back
}

// facing turns +z along a normal. The top is up or, on something level, away from whoever is looking.
func facing(normal mgl32.Vec3, looking mgl32.Quat) mgl32.Quat {
	x := up.Cross(normal)
	if x.Len() < 0.3 {
		x = looking.Rotate(right)
		x = x.Sub(normal.Mul(x.Dot(normal)))
	}
	if x.Len() < 1e-3 {
		return mgl32.QuatBetweenVectors(forward.Mul(-1), normal)
	}
	x = x.Normalize()
	return mgl32.Mat4ToQuat(mgl32.Mat3FromCols(x, normal.Cross(x), normal).Mat4())
}

func (k *Kit) noteRows() []panel.Row {
	n, title, done := k.notes, "New note", "Stick it"
	if n.edited != 0 {
		title, done = "Change the note", "Change it"
	}
	return []panel.Row{panel.Heading{Title: title}, panel.Field{
		Label: "The note's text", Text: n.text, Limit: scene.MaxNote, Done: done, Cancel: k.Close,
		Set: func(text string) {
			text = strings.TrimSpace(text)
			input := edit(n.edited, &pb.Edit{Change: &pb.Edit_Text{Text: text}})
			if n.edited == 0 {
				input.Action = &pb.Input_Add{Add: &pb.Add{
					Kind: pb.ItemKind_ITEM_KIND_NOTE, Text: text, Colour: papers[k.notes.colour].rgb, At: n.at.encode(), Rotation: scene.Turn(n.rotation),
				}}
			}
			// What could not be sent stays in the field. A second press of Enter finds it closed.
			if k.notes.writing && (text == "" || k.send(input)) {
				k.Close()
			}
		},
	}}
}
