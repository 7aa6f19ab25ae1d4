package app

import (
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestTheLongestTextsInAnyScriptReachANewcomerWhole(t *testing.T) {
	const spelled = "👨\u200d👩\u200d👧\u200d👦❤\ufe0fعلی\u200cرضاe\u0302\u0303"
	// Each of those that fill it up takes four bytes.
	filled := func(length int) string { return spelled + strings.Repeat("𠮷", length-len([]rune(spelled))) }
	name, said, note := filled(32), filled(scene.MaxChat), filled(scene.MaxNote)
	invite := startRelay(t, relay.Config{}).Invite()
	c, err := client.Join(t.Context(), invite, client.Options{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(quietly(c.Close))
	add := &pb.Add{Kind: pb.ItemKind_ITEM_KIND_NOTE, Text: note}
	for _, input := range []*pb.Input{panel.Say(time.Now(), said), {Action: &pb.Input_Add{Add: add}}} {
		if err := c.Send(input); err != nil {
			t.Fatal(err)
		}
	}
	sees := func(w *witness) {
		await.Until(t, "the name, the chat and the note", func() bool {
			return w.find(name).ID != 0 && len(w.view.Chat) == 1 && w.view.Chat[0].Name == name && w.view.Chat[0].Text == said &&
				first(&w.view, view.NoteItem).Text == note && first(&w.view, view.NoteItem).By == name
		})
	}
	sees(&witness{Client: c})
	sees(newWitness(t, invite))
}
