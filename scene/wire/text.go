package wire

import (
	"math"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// encodeText returns a view's labels, board, menu and gauges, each of which is sent whole.
func encodeText(v *view.View) *pb.View {
	b := &v.Board
	out := &pb.View{
		Labels: &pb.Labels{}, Menu: &pb.Menu{}, Gauges: &pb.Gauges{},
		Board: &pb.Board{Title: b.Title, Instructions: b.Instructions, Timed: b.Timed, Seconds: b.Seconds, Done: b.Done},
	}
	for _, l := range v.Labels {
		out.Labels.Labels = append(out.Labels.Labels, &pb.Label{Text: l.Text, Position: encodeVector(l.Position), Colour: encodeColour(l.Colour), Player: uint32(l.Player)})
	}
	for _, r := range b.Rows {
		out.Board.Rows = append(out.Board.Rows, &pb.Row{Text: r.Text, Value: r.Value, Mark: uint32(r.Mark), Player: uint32(r.Player)})
	}
	for _, g := range b.Goals {
		out.Board.Goals = append(out.Board.Goals, &pb.Goal{
			Kind: uint32(g.Kind), Thing: uint32(g.Thing), Position: encodeVector(g.Position), Radius: g.Radius,
			Players: uint32(g.Players), Axis: encodeVector(g.Axis), Progress: g.Progress,
		})
	}
	for _, s := range v.Settings {
		out.Menu.Settings = append(out.Menu.Settings, &pb.MenuSetting{
			Name: s.Name, Label: s.Label, Unit: s.Unit, Value: s.Value, Min: s.Min, Max: s.Max, Step: s.Step, Choices: s.Choices,
		})
	}
	for _, command := range v.Commands {
		out.Menu.Commands = append(out.Menu.Commands, &pb.MenuCommand{Name: command.Name, Label: command.Label})
	}
	for _, g := range v.Gauges {
		out.Gauges.Gauges = append(out.Gauges.Gauges, &pb.Gauge{Label: g.Label, Unit: g.Unit, Value: g.Value})
	}
	return out
}

// text replaces those of v's labels, board, menu and gauges that are present.
func (c *checker) text(in *pb.View, v *view.View) {
	if in.GetLabels() != nil {
		v.Labels = nil
		for _, l := range in.GetLabels().GetLabels() {
			v.Labels = append(v.Labels, view.Label{Text: l.GetText(), Position: c.vector(l.GetPosition()), Colour: decodeColour(l.GetColour()), Player: view.PlayerID(l.GetPlayer())})
		}
	}
	if b := in.GetBoard(); b != nil {
		v.Board = view.Board{Title: b.GetTitle(), Instructions: b.GetInstructions(), Timed: b.GetTimed(), Seconds: c.number(b.GetSeconds()), Done: b.GetDone()}
		for _, r := range b.GetRows() {
			mark := view.Mark(c.choice(r.GetMark(), uint8(view.Finished), "a row's mark"))
			v.Board.Rows = append(v.Board.Rows, view.Row{Text: r.GetText(), Value: r.GetValue(), Mark: mark, Player: view.PlayerID(r.GetPlayer())})
		}
		for _, g := range b.GetGoals() {
			// A kind from a later release is kept, since nothing needs to know them all.
			v.Board.Goals = append(v.Board.Goals, view.Goal{
				Kind: view.GoalKind(c.choice(g.GetKind(), math.MaxUint8, "a goal's kind")), Thing: view.ThingID(g.GetThing()),
				Position: c.vector(g.GetPosition()), Radius: c.number(g.GetRadius()), Players: int(g.GetPlayers()),
				Axis: c.vector(g.GetAxis()), Progress: c.number(g.GetProgress()),
			})
		}
	}
	if menu := in.GetMenu(); menu != nil {
		v.Settings, v.Commands = nil, nil
		for _, s := range menu.GetSettings() {
			v.Settings = append(v.Settings, view.Setting{
				Name: s.GetName(), Label: s.GetLabel(), Unit: s.GetUnit(), Choices: s.GetChoices(),
				Value: c.double(s.GetValue()), Min: c.double(s.GetMin()), Max: c.double(s.GetMax()), Step: c.double(s.GetStep()),
			})
		}
		for _, command := range menu.GetCommands() {
			v.Commands = append(v.Commands, view.Command{Name: command.GetName(), Label: command.GetLabel()})
		}
	}
	if in.GetGauges() != nil {
		v.Gauges = nil
		for _, g := range in.GetGauges().GetGauges() {
			v.Gauges = append(v.Gauges, view.Gauge{Label: g.GetLabel(), Unit: g.GetUnit(), Value: c.double(g.GetValue())})
		}
	}
}
