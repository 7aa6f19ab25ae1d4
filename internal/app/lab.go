package app

import (
	"cmp"
	"math"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// labEvery spaces the changes of a slider that is being dragged. Until labPatience after the last, the page shows what was asked for.
const labEvery, labPatience = 300 * time.Millisecond, 2 * time.Second

var (
	models     = model.Names()
	modelWords = []string{
		"Everyone sees each action one delay after it was made, the doer too.",
		"The relay stamps each action on arrival, holds it for the delay and then sends it, so unequal last hops show.",
		"One order from the server, applied as it arrives. Those nearer the server see things sooner.",
		"Your own actions show at once. Others get them in periodic updates, and each ball has one owner.",
		"Your own actions show at once. Others guess how things go on, and are corrected when the guess strays.",
	}
)

// lab is the host's pages for experiments: on the room's conditions, on the continent's links, and with a group.
type lab struct {
	*visit
	study study
	links links

	// draft is the conditions as their page has them.
	draft             *pb.Conditions
	unsent            bool
	changedAt, sentAt time.Time
	problem           string
}

// sendConditions runs in every frame, so that a change is sent even if its page is closed at once.
func (l *lab) sendConditions() {
	if !l.unsent || l.now.Sub(l.sentAt) < labEvery {
		return
	}
	l.unsent, l.sentAt, l.problem = false, l.now, ""
	if err := l.client.SetConditions(proto.CloneOf(l.draft)); err != nil {
		l.problem = panel.Sentence(err)
	}
}

func (l *lab) drawLab(in *ui.Rect) {
	c := l.ui
	if l.study.session != nil {
		callout(c, in, "An experiment sets the room's conditions. Finish it to change them here.", palette.Blue)
		return
	}
	if l.draft == nil || l.now.Sub(l.changedAt) > labPatience {
		l.draft = proto.CloneOf(cmp.Or(l.status.Conditions, new(pb.Conditions)))
	}
	d, before := l.draft, proto.CloneOf(l.draft)
	if head := *in; c.Button(ui.Rect{X: head.Right() - 130, Y: head.Y, W: 130, H: 26}, "Back to usual", ui.Plain) {
		proto.Reset(d)
	}
	section(c, in, "The model, for everyone", "")
	model := index(models, cmp.Or(d.Model, l.status.Model))
	if c.Segments("model", in.Row(36, 6), models, &model) {
		d.Model = models[model]
	}
	words := in.Row(40, 0)
	c.Paragraph(&words, modelWords[model], ui.Small.Sized(13))
	l.drawModelChoices(in, models[model], d)

	in.CutTop(10)
	section(c, in, "Everyone's connection", "Loss drops packets. Datagrams repeat what matters, and a WebSocket stalls.")
	l.drawAmount(in, amount{"Added each way", "ms", &d.LatencyUs, 1000, 0, ui.Range{Max: 300, Step: 5}})
	l.drawAmount(in, amount{"Jitter", "ms", &d.JitterUs, 1000, 0, ui.Range{Max: 200, Step: 5}})
	l.drawAmount(in, amount{"Loss", "%", &d.LossPermille, 10, 0, ui.Range{Max: 10, Step: 0.5}})
	callout(c, in, l.problem, palette.Bad)
	if !proto.Equal(d, before) {
		l.unsent, l.changedAt = true, l.now
	}
}

func (l *lab) drawModelChoices(in *ui.Rect, name string, d *pb.Conditions) {
	c := l.ui
	switch m := model.Named(name); {
	case m.Turns:
		c.Toggle(in.Row(32, 2), "Move again only when all have acknowledged", &d.Acknowledged)
		l.drawAmount(in, amount{"Time to act", "ms", &d.ActUs, 1000, 0, ui.Range{Max: 500, Step: 10}})
	case m.Owned && !m.Predicts:
		l.drawAmount(in, amount{"Updates", "a second", &d.RateHz, 1, 10, ui.Range{Min: 1, Max: 50, Step: 1}})
	case m.Predicts:
		if sending := int(d.Sending); c.Segments("sending", labelled(c, in, "Send"), []string{"Motion", "Destinations", "Twines"}, &sending) {
			d.Sending = pb.Sending(sending)
		}
		if how := int(d.Convergence); c.Segments("converge", labelled(c, in, "Converge"), []string{"In a line", "At once", "On a curve"}, &how) {
			d.Convergence = pb.Convergence(how)
		}
		c.Toggle(in.Row(32, 2), "Reckon with acceleration too", &d.SecondOrder)
		l.drawAmount(in, amount{"Threshold", "cm", &d.ThresholdMm, 10, 10, ui.Range{Min: 1, Max: 200, Step: 1}})
		l.drawAmount(in, amount{"Heartbeat", "s", &d.HeartbeatUs, 1e6, 1, ui.Range{Min: 0.1, Max: 10, Step: 0.1}})
	default:
		l.drawAmount(in, amount{"Delay", "ms", &d.DelayUs, 1000, math.Round(panel.Millis(l.status.Delay)), ui.Range{Min: 20, Max: 250, Step: 5}})
	}
}

// amount is a condition that is kept in a fraction of the unit that it is shown in. A field of 0 stands for usual.
type amount struct {
	label, unit    string
	field          *uint32
	perUnit, usual float64
	within         ui.Range
}

func (l *lab) drawAmount(in *ui.Rect, a amount) {
	c, row, value := l.ui, in.Row(32, 2), cmp.Or(float64(*a.field)/a.perUnit, a.usual)
	c.Text(row.CutLeft(150), a.label, ui.Body)
	c.Text(row.CutRight(92), panel.Quantity(value, a.unit), ui.Strong.Righted())
	if c.Slider(a.label, row, &value, a.within) {
		*a.field = uint32(math.Round(value * a.perUnit))
	}
}
