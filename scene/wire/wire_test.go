package wire

import (
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const span = 20 * time.Millisecond

// fill gives every field a value that is in range and not zero, so that a field
// with no wire form is noticed.
func fill(v reflect.Value) {
	switch v.Interface().(type) {
	case mgl32.Quat:
		v.Set(reflect.ValueOf(mgl32.Quat{W: 0.5, V: mgl32.Vec3{0.5, -0.5, 0.5}}))
		return
	case *view.Material:
		picture := &view.Picture{Width: 2, Height: 1, File: fileOf(&view.Picture{Pixels: image.NewNRGBA(image.Rect(0, 0, 2, 1))})}
		v.Set(reflect.ValueOf(&view.Material{Picture: picture, Wrap: [2]view.Wrap{view.Clamp, view.Mirror}, Opacity: 9, Blend: true, Cutoff: 0.5, TwoSided: true}))
		return
	case *image.NRGBA:
		v.Set(reflect.ValueOf(&image.NRGBA{Pix: []byte{1, 2, 3, 0, 5, 6, 7, 8}, Stride: 4, Rect: image.Rect(0, 0, 1, 2)}))
		return
	}
	switch v.Interface().(type) {
	case *view.Model:
		return
	case view.Stroke:
		v.Set(reflect.ValueOf(view.Stroke{ID: 1, On: 2, Page: 3, Colour: view.RGB(0x010203), Width: 0.004, Points: []mgl32.Vec3{{0.25, -1, 3}, {0.5, 0, 3}}}))
		return
	case view.Line:
		v.Set(reflect.ValueOf(view.Line{ID: 1, Name: "é", Text: "a", Colour: view.RGB(0x010203), UnixSeconds: 4}))
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field)
		}
	case reflect.Slice:
		length := 1
		switch v.Interface().(type) {
		case []view.Mesh:
			length = 5
		case []view.Vertex, []uint16, []mgl32.Vec3, []mgl32.Vec2:
			length = 3
		}
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i))
		}
	case reflect.String:
		v.SetString("é")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float32, reflect.Float64:
		v.SetFloat(math.MaxInt16)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func filled() (*view.Stage, *view.View) {
	stage, v := new(view.Stage), new(view.View)
	fill(reflect.ValueOf(stage).Elem())
	fill(reflect.ValueOf(v).Elem())
	return stage, v
}

func balls(n int, random *rand.Rand) *view.View {
	v := new(view.View)
	for i := range n {
		v.Instances = append(v.Instances, view.Instance{ID: uint32(i + 1), Pose: randomPose(random), Scale: mgl32.Vec3{1, 1, 1}})
	}
	return v
}

func randomPose(random *rand.Rand) view.Pose {
	n := func() float32 { return float32(random.NormFloat64()) }
	return view.Pose{Position: mgl32.Vec3{n(), n(), n()}.Mul(20), Rotation: mgl32.Quat{W: n(), V: mgl32.Vec3{n(), n(), n()}}.Normalize()}
}

func near(a, b view.Pose) bool {
	turn := min(a.Rotation.Sub(b.Rotation).Len(), a.Rotation.Add(b.Rotation).Len()) * 2
	return a.Position.Sub(b.Position).Len() <= 0.001 && turn <= mgl32.DegToRad(0.25)
}

func TestEveryFieldHasAWireForm(t *testing.T) {
	stage, v := filled()
	decoded, err := DecodeStage(EncodeStage(stage))
	if err != nil || !reflect.DeepEqual(decoded, stage) {
		t.Errorf("stage came back as\n%+v, %v; want\n%+v", decoded, err, stage)
	}
	reader, got := NewReader(stage), new(view.View)
	err = reader.Read(new(Writer).Write(v, mgl32.Vec3{}, 0, 1<<16), 0)
	if reader.View(got, 0); err != nil || !reflect.DeepEqual(got, v) {
		t.Errorf("view came back as\n%+v, %v; want\n%+v", got, err, v)
	}
}

func TestAChangeToAnyFieldIsSent(t *testing.T) {
	_, v := filled()
	for _, item := range []any{&v.Instances[0], &v.Players[0], &v.Things[0], &v.Items[0], &v.Chat[0]} {
		for field, value := range reflect.ValueOf(item).Elem().Fields() {
			if field.Name == "Model" {
				continue
			}
			var w Writer
			w.Write(v, mgl32.Vec3{}, 0, 1<<16)
			unchanged := w.Write(v, mgl32.Vec3{}, span, 1<<16)
			if proto.Size(unchanged) > 16 {
				t.Fatalf("an unchanged view was sent as %v", unchanged)
			}
			value.SetZero()
			if proto.Equal(w.Write(v, mgl32.Vec3{}, 2*span, 1<<16), unchanged) {
				t.Errorf("a change to %T's %s was not sent", item, field.Name)
			}
			fill(value)
		}
	}
}

func TestAReaderCatchesUpWithinTheBudgetWhateverComesAndGoes(t *testing.T) {
	stage, _ := filled()
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		budget := 150 + random.IntN(2000)
		all, reader := balls(200, random), NewReader(stage)
		var w Writer
		var v, got view.View
		for turn := range 300 {
			if turn < 30 {
				v.Instances, v.Things = v.Instances[:0], v.Things[:0]
				for _, ball := range all.Instances {
					ball.Pose, ball.Mesh = randomPose(random), view.MeshID(random.IntN(10)/9)
					if random.IntN(5) > 0 {
						v.Instances = append(v.Instances, ball)
					} else {
						v.Things = append(v.Things, view.Thing{ID: view.ThingID(ball.ID), Position: ball.Position})
					}
				}
				for range random.IntN(4) {
					v.Instances = append(v.Instances, view.Instance{Pose: randomPose(random)})
				}
			}
			at := time.Duration(turn) * span
			change := w.Write(&v, mgl32.Vec3{}, at, budget)
			if size := proto.Size(change); size > budget {
				t.Fatalf("seed %d: %d bytes for a budget of %d", seed, size, budget)
			}
			if err := reader.Read(change, at); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		reader.View(&got, time.Hour)
		if len(got.Instances) != len(v.Instances) || !reflect.DeepEqual(got.Things, v.Things) {
			t.Fatalf("seed %d: %d instances and %d things, want %d and %d", seed, len(got.Instances), len(got.Things), len(v.Instances), len(v.Things))
		}
		for i, want := range v.Instances {
			if in := got.Instances[i]; in.ID != want.ID || in.Mesh != want.Mesh || !near(in.Pose, want.Pose) {
				t.Fatalf("seed %d: got %v, want %v", seed, in, want)
			}
		}
	}
}

func TestNearThingsAreSentMostAndFarOnesStillGlide(t *testing.T) {
	stage, _ := filled()
	v, reader := new(view.View), NewReader(stage)
	for i := range 100 {
		v.Instances = append(v.Instances, view.Instance{ID: uint32(i + 1), Pose: view.Pose{Position: mgl32.Vec3{0, 0, float32(i * i / 100)}}})
	}
	var w Writer
	var got view.View
	var farBefore float32
	for turn := range 200 {
		at := time.Duration(turn) * span
		for i := range v.Instances {
			v.Instances[i].Position[0] = float32(turn) / 100
		}
		if err := reader.Read(w.Write(v, mgl32.Vec3{1, 0, 0}, at, 800), at); err != nil {
			t.Fatal(err)
		}
		reader.View(&got, at+span)
		far := got.Instances[len(got.Instances)-1].Position[0]
		if turn > 100 {
			if !near(view.Pose{Position: got.Instances[0].Position}, view.Pose{Position: v.Instances[0].Position}) {
				t.Fatalf("turn %d: the nearest is at %v, want %v", turn, got.Instances[0].Position, v.Instances[0].Position)
			}
			if step := far - farBefore; step < 0 || step > 0.015 || float32(turn)/100-far > 0.5 {
				t.Fatalf("turn %d: the furthest moved %v to %v; it really moves 0.01 a turn", turn, step, far)
			}
		}
		farBefore = far
	}
}

func TestABadViewIsNamedAndLeavesNothingToDraw(t *testing.T) {
	stage, v := filled()
	for want, spoil := range map[string]func(*pb.View){
		"mesh":       func(in *pb.View) { in.Instances[0].Mesh = 1 << 16 },
		"points":     func(in *pb.View) { in.Instances[0].Points = make([]byte, 12) },
		"a number":   func(in *pb.View) { in.Things[0].Position.X = float32(math.NaN()) },
		"a rotation": func(in *pb.View) { in.Players[0].Rig.Head.Rotation.W = float32(math.Inf(1)) },
		"id of":      func(in *pb.View) { in.Moves = make([]byte, moveSize) },
		"no whole":   func(in *pb.View) { in.Whole = false },
	} {
		change, reader, got := new(Writer).Write(v, mgl32.Vec3{}, 0, 1<<16), NewReader(stage), new(view.View)
		spoil(change)
		err := reader.Read(change, 0)
		if reader.View(got, 0); err == nil || !strings.Contains(err.Error(), want) || len(got.Instances) > 0 {
			t.Errorf("got %v and %d instances, want an error about %q", err, len(got.Instances), want)
		}
	}
}

func FuzzReader(f *testing.F) {
	stage, v := filled()
	var w Writer
	whole, _ := proto.Marshal(w.Write(v, mgl32.Vec3{}, 0, 1<<16))
	v.Instances[0].Position[0], v.Players[0].Heading, v.Things = 0, 1, nil
	change, _ := proto.Marshal(w.Write(v, mgl32.Vec3{}, span, 1<<16))
	f.Add(whole, change)
	f.Fuzz(func(t *testing.T, first, second []byte) {
		reader, got := NewReader(stage), new(view.View)
		for _, data := range [][]byte{first, second} {
			if in := new(pb.View); proto.Unmarshal(data, in) == nil {
				_ = reader.Read(in, 0)
			}
			reader.View(got, span/2)
			for _, in := range got.Instances {
				if int(in.Mesh) >= len(stage.Meshes) || math.IsNaN(float64(in.Position.Len()+in.Rotation.Len())) {
					t.Fatalf("cannot draw %v", in)
				}
			}
		}
	})
}

func FuzzDecodeStage(f *testing.F) {
	stage, _ := filled()
	seed, _ := proto.Marshal(EncodeStage(stage))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		in := new(pb.Stage)
		if proto.Unmarshal(data, in) != nil {
			return
		}
		stage, err := DecodeStage(in)
		if err != nil {
			return
		}
		for _, instance := range stage.Scenery {
			mesh := stage.Meshes[instance.Mesh]
			for _, index := range mesh.Indices {
				if int(index) >= len(mesh.Vertices) || int(mesh.Far) >= len(stage.Meshes) {
					t.Fatalf("cannot draw %v", mesh)
				}
			}
		}
	})
}

func BenchmarkWrite5000MovingBalls(b *testing.B) {
	v := balls(5000, rand.New(rand.NewPCG(1, 0)))
	var w Writer
	for b.Loop() {
		for i := range v.Instances {
			v.Instances[i].Position[1] += 0.01
		}
		w.Write(v, mgl32.Vec3{}, 0, 16<<10)
	}
}
