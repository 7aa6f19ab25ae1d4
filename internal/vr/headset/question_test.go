package headset

import (
	"sync/atomic"
	"testing"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestAStudysQuestionOpensThePanelUntilItIsAnswered(t *testing.T) {
	t.Parallel()
	w := wear(t, join(t, host(t, "park"), "ana"), "")
	s := connect(t, w, &pb.Subscribe{Views: true})
	var answer atomic.Value
	w.Listen(client.Listener{Answer: func(_ view.PlayerID, a *pb.Answer) { answer.Store(a.GetText()) }})
	question := &pb.Question{Id: "q", Players: []uint32{uint32(w.Me())}, Text: "How was it?", Choices: []string{"1", "2", "3"}, Scale: true}
	if err := w.SetConditions(&pb.Conditions{Questions: []*pb.Question{question}}); err != nil {
		t.Fatal(err)
	}
	s.press(w, "answer/2")
	s.press(w, "Next")
	await.Until(t, "the answer", func() bool { return answer.Load() == "2" })
	if err := w.SetConditions(nil); err != nil {
		t.Fatal(err)
	}
	await.Until(t, "the panel closes", func() bool { return !w.panelOpen() })
}
