package load

import (
	"slices"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/net/relay"
)

// A busy machine can only slow things down, so it cannot fail this test.
func TestACrowdTimesWhatComesInEveryModelAndKnowsWhenItIsDropped(t *testing.T) {
	for _, name := range []string{model.Synchronous, model.Eventual} {
		r, err := relay.Start(t.Context(), relay.Config{Site: "home", Listen: "127.0.0.1:0", Model: name})
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		crowd, err := Start(emulate.WithLastHop(t.Context(), emulate.LastHop{Delay: 5 * time.Millisecond}), slices.Repeat([]string{r.Invite()}, 3))
		if err != nil {
			t.Fatal(err)
		}
		defer crowd.Close()
		var stats Stats
		for stats.Poses == 0 || stats.Frames == 0 || stats.Sent == 0 {
			time.Sleep(200 * time.Millisecond)
			if stats = crowd.Take(); crowd.Err() != nil {
				t.Fatal(crowd.Err())
			}
		}
		if stats.P50 < 3*time.Millisecond || stats.MostBytes == 0 || crowd.players[0].client.Load().World() != nil {
			t.Errorf("%s: the crowd saw %+v", name, stats)
		}
		for _ = r.Close(); crowd.Err() == nil; {
			time.Sleep(10 * time.Millisecond)
		}
	}
}
