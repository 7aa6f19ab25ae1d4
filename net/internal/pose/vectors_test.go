package pose

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// onPage returns the matches of a pattern in the protocol's page.
func onPage(t *testing.T, pattern string) [][]string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/protocol.md")
	matches := regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r", ""), -1)
	if len(matches) == 0 {
		t.Fatal("the page has nothing like", pattern, err)
	}
	return matches
}

func TestThePagesVectorsAreWhatTheCodeWrites(t *testing.T) {
	var stamp int64
	var sequence uint8
	given := onPage(t, `^A pose with the stamp ([\d,]+) and the sequence (\d+)`)[0]
	_, _ = fmt.Sscan(strings.ReplaceAll(given[1], ",", "")+" "+given[2], &stamp, &sequence)
	var parts [3]view.Hand
	for i, row := range onPage(t, `^\| (?:head|left|right) \| (.*) \| (.*) \|(.*)\|$`) {
		var at mgl32.Vec3
		var q mgl32.Quat
		_, _ = fmt.Sscan(strings.ReplaceAll(row[1]+" "+row[2], ",", ""), &at[0], &at[1], &at[2], &q.V[0], &q.V[1], &q.V[2], &q.W)
		if parts[i].Pose = (view.Pose{Position: at, Rotation: q}); row[3] == " tracked, point " {
			parts[i].Tracked, parts[i].Shape = true, view.Point
		}
	}
	message := new(pb.ServerMessage)
	if err := prototext.Unmarshal([]byte(onPage(t, `^    frames \{.*`)[0][0]), message); err != nil {
		t.Fatal(err)
	}
	frame, _ := proto.Marshal(message)
	vectors := onPage(t, `^    [0-9a-f]{2}( [0-9a-f]{2})+$`)
	for i, got := range [][]byte{Encode(view.Rig{Head: parts[0].Pose, Hands: [2]view.Hand(parts[1:])}, stamp, sequence), frame} {
		if want, _ := hex.DecodeString(strings.ReplaceAll(vectors[i][0], " ", "")); !bytes.Equal(got, want) {
			t.Errorf("the code writes % x, and the page has % x", got, want)
		}
	}
}

func TestThePageNumbersEveryKindOfEvent(t *testing.T) {
	source, err := parser.ParseFile(token.NewFileSet(), "../../../scene/view/event.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var want, got []string
	for _, declaration := range source.Decls {
		if block, ok := declaration.(*ast.GenDecl); ok && block.Tok == token.CONST && want == nil {
			for i, spec := range block.Specs {
				want = append(want, fmt.Sprint(int(view.Joined)+i, " ", spec.(*ast.ValueSpec).Names[0].Name))
			}
		}
	}
	for _, row := range onPage(t, "^\\| (\\d+) \\| `([A-Z]\\w+)` \\|") {
		got = append(got, row[1]+" "+row[2])
	}
	if !slices.Equal(got, want) {
		t.Errorf("docs/protocol.md has the kinds %q, and the code %q", got, want)
	}
}
