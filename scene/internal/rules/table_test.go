package rules

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const ana, ben, cy view.PlayerID = 1, 2, 3

// table plays a game. Beside it runs a twin that is often rebuilt from a snapshot
// and must stay the same, so every test also finds state that snapshots leave out.
type table struct {
	*Game
	t        testing.TB
	twin     *Game
	inputs   []*pb.OrderedInput
	sequence uint64
	log      []view.Event
}

func layout(t testing.TB, name string) *Layout {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".toml")
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(text))
}

func parse(t testing.TB, text string) *Layout {
	t.Helper()
	file, err := worldfile.Parse("test.toml", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return NewLayout(file)
}

// play seats so many of Ana, Ben and Cy in a world.
func play(t testing.TB, world string, players int) *table {
	t.Helper()
	return playIn(t, layout(t, world), players)
}

func playIn(t testing.TB, s *Layout, players int) *table {
	t.Helper()
	g := &table{Game: New(s), twin: New(s), t: t}
	for i, name := range []string{"Ana", "Ben", "Cy"}[:players] {
		g.relay(view.PlayerID(i+1), joining(name, 0x10<<(8*i)))
	}
	g.run(10)
	g.log = nil
	return g
}

func joining(name string, colour uint32) *pb.Input {
	return &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: name, Colour: colour, Site: "NYC"}}}
}

func snapshot(g *Game) []byte {
	var w snap.Writer
	g.Write(&w)
	return w.Bytes()
}

func (g *table) run(ticks int) {
	g.t.Helper()
	for range ticks {
		if g.tick%7 == 0 {
			state := snapshot(g.Game)
			if !bytes.Equal(state, snapshot(g.twin)) {
				g.t.Fatalf("a restored game differs by tick %d", g.tick)
			}
			r := snap.NewReader(state)
			if g.twin = Read(r, g.Layout); r.Done() != nil {
				g.t.Fatal(r.Err())
			}
		}
		g.twin.Step(g.inputs)
		g.log = append(g.log, g.Step(g.inputs)...)
		g.inputs = nil
	}
}

// relay and send queue an input for the next step, a millisecond after the last.
func (g *table) relay(id view.PlayerID, input *pb.Input) *pb.OrderedInput {
	ordered := &pb.OrderedInput{Player: uint32(id), StampUs: int64(g.tick)*10_000 + int64(len(g.inputs))*1000, Input: input}
	g.inputs = append(g.inputs, ordered)
	return ordered
}

func (g *table) send(id view.PlayerID, input *pb.Input) {
	g.sequence++
	g.relay(id, input).Sequence = g.sequence
}

func millis(v vec.Vec) *pb.Millis {
	mm := millimetres(v)
	return &pb.Millis{X: mm[0], Y: mm[1], Z: mm[2]}
}

func (g *table) walk(id view.PlayerID, x, z float64) {
	g.send(id, &pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: int32(x * 1000), ZMmS: int32(z * 1000)}}})
}

func (g *table) jump(id view.PlayerID, to vec.Vec) {
	g.send(id, &pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: millis(to)}}})
	g.run(1)
}

func (g *table) named(name string) *thing {
	return g.holds.all[slices.IndexFunc(g.holds.all, func(t *thing) bool { return t.name == name })]
}

// grabAt grabs with the right hand at a point of the world.
func (g *table) grabAt(id view.PlayerID, name string, point vec.Vec, seen uint64) {
	g.send(id, &pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{
		Hand: pb.Hand_HAND_RIGHT, Thing: uint32(g.named(name).id), SeenTick: seen, Position: millis(point.Sub(g.player(id).position)),
	}}})
}

func (g *table) take(id view.PlayerID, name string) {
	g.grabAt(id, name, g.named(name).position, g.tick)
}

// reach moves the right hand to a point of the world.
func (g *table) reach(id view.PlayerID, point vec.Vec) {
	g.send(id, &pb.Input{Action: &pb.Input_Hold{Hold: &pb.Hold{Hand: pb.Hand_HAND_RIGHT, Position: millis(point.Sub(g.player(id).position))}}})
}

func (g *table) fling(id view.PlayerID, velocity vec.Vec) {
	g.send(id, &pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: pb.Hand_HAND_RIGHT, Velocity: millis(velocity)}}})
}

func (g *table) dropOut(id view.PlayerID) {
	g.relay(id, &pb.Input{Action: &pb.Input_Presence{Presence: &pb.Presence{Away: true}}})
}

func (g *table) hosts(id view.PlayerID, action pb.HostAction) {
	g.send(id, &pb.Input{Action: &pb.Input_Host{Host: &pb.Host{Action: action}}})
	g.run(1)
}

func (g *table) look() *view.View {
	g.t.Helper()
	var v view.View
	g.View(&v)
	for i := 1; i < len(v.Instances); i++ {
		if v.Instances[i].ID <= v.Instances[i-1].ID {
			g.t.Fatalf("instance %d has the id %d, after %d", i, v.Instances[i].ID, v.Instances[i-1].ID)
		}
	}
	return &v
}

func (g *table) saw(kind view.EventKind) (events []view.Event) {
	for _, e := range g.log {
		if e.Kind == kind {
			events = append(events, e)
		}
	}
	return events
}

func (g *table) wantText(kind view.EventKind, to view.PlayerID, part string) {
	g.t.Helper()
	var texts []string
	for _, e := range g.saw(kind) {
		if e.Player == to && strings.Contains(e.Text, part) {
			return
		}
		texts = append(texts, fmt.Sprintf("%d: %s", e.Player, e.Text))
	}
	g.t.Fatalf("player %d got no event with %q, only %q", to, part, texts)
}

func (g *table) pulses(id view.PlayerID, p pulse) (count int) {
	for _, e := range g.saw(view.Felt) {
		if e.Player == id && e.Duration == p.length {
			count++
		}
	}
	return count
}

func (g *table) wantHolders(name string, want ...view.PlayerID) {
	g.t.Helper()
	if got := g.named(name).holders; !slices.Equal(got, want) {
		g.t.Fatalf("%s is held by %v, want %v", name, got, want)
	}
}

func (g *table) wantNear(what string, got, want vec.Vec, distance float64) {
	g.t.Helper()
	if !within(got.Sub(want), distance) {
		g.t.Fatalf("%s is at %.3v, want within %v m of %.3v", what, got, distance, want)
	}
}
