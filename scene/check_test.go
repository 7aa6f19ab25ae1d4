package scene_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// checked maps an input to part of its error, or to "" if it is good.
var checked = map[string]string{
	``:                                                   "",
	`join {name: "Zoë" colour: 0xffffff}`:                "",
	`join {name: "a\nb"}`:                                "control character",
	`join {colour: 0x1000000}`:                           "colour",
	`host {action: HOST_ACTION_RESET}`:                   "",
	`host {}`:                                            "host's action",
	`walk {x_mm_s: -5500}`:                               "",
	`walk {z_mm_s: -2147483648}`:                         "walk's velocity",
	`grab {hand: HAND_LEFT thing: 1}`:                    "",
	`grab {thing: 1}`:                                    "left or the right",
	`hold {hand: 2 position {y: 12000}}`:                 "",
	`hold {hand: 2 position {y: 200001}}`:                "hand's position",
	`hold {hand: 2 rotation {w: 4097}}`:                  "hand's rotation",
	`release {hand: 1 velocity {x: 25000}}`:              "",
	`release {hand: 3}`:                                  "left or the right",
	`teleport {to {x: 10000001}}`:                        "teleport's target",
	`travel {to {x: 9000}}`:                              "",
	`travel {to {y: -10000001}}`:                         "journey's target",
	`shoot {hand: 2 direction {z: -1}}`:                  "",
	`shoot {hand: 2 origin {z: 200001}}`:                 "shot's origin",
	`influence {strength: 1001}`:                         "outside -1000 to 1000",
	`setting {thousandths: 2000000000000}`:               "setting's value",
	`add {kind: 4 text: "a\nb"}`:                         "",
	`add {kind: 1}`:                                      "SHA-256",
	`add {kind: 6}`:                                      "item's kind",
	`add {kind: 5 at {}}`:                                "both of its ends",
	`add {kind: 4 half {x: -1}}`:                         "item's box",
	`edit {size_mm: 1}`:                                  "item's size",
	`draw {width: 1 points: [1, 2]}`:                     "three numbers",
	`draw {width: 1 points: [999999999, 0, 0, 2, 0, 0]}`: "stroke's point",
	`erase {strokes {first: 3 last: 2}}`:                 "span's first",
	`command {name: "\x1b"}`:                             "control character",

	`chat {text: "` + strings.Repeat("é", scene.MaxChat) + `"}`:   "",
	`chat {text: "` + strings.Repeat("a", scene.MaxChat+1) + `"}`: "the most is 280",
}

func inputOf(t testing.TB, text string) *pb.Input {
	input := &pb.Input{}
	if err := prototext.Unmarshal([]byte(text), input); err != nil {
		t.Fatal(err)
	}
	return input
}

func TestABadInputIsNamed(t *testing.T) {
	for text, want := range checked {
		err := scene.CheckInput(inputOf(t, text))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzACheckedInputIsSafe(f *testing.F) {
	for text := range checked {
		data, err := proto.Marshal(inputOf(f, text))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	world, state := crowded(f, "park", 2)
	start := state.Snapshot()
	f.Fuzz(func(t *testing.T, data []byte) {
		input := &pb.Input{}
		if proto.Unmarshal(data, input) != nil || scene.CheckInput(input) != nil {
			return
		}
		state, err := scene.Restore(world, start)
		if err != nil {
			t.Fatal(err)
		}
		state.Step([]*pb.OrderedInput{{Player: 1, Sequence: 1, Input: input}, {Player: 9, Input: input}})
		state.Step(nil)
		state.View(&view.View{})
		if _, err := scene.Restore(world, state.Snapshot()); err != nil {
			t.Fatal(err)
		}
	})
}
