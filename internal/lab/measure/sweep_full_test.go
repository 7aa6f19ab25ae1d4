//go:build full

package measure

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/net/relay"
)

func TestFullASweepOfARunningRoomTradesTrafficForErrorAndLeavesItAsItWas(t *testing.T) {
	atRelay(t, func(t *testing.T, config Config, r *relay.Relay) {
		config.Players, config.Duration, config.Repeats = 2, 2*time.Second, 2
		config.Models, config.Varied = []string{model.Predicted, model.Total}, Varied{"threshold_mm", []string{"5", "500"}}
		result, err := Run(t.Context(), config)
		must(t, err)
		folder, got := t.TempDir(), result.Summaries()
		must(t, result.Save(folder))
		if len(got) != 3 || got[1].Label != "predicted, threshold_mm 500" || got[2].Label != model.Total {
			t.Fatalf("got %+v", got)
		}
		if tight, loose := got[0], got[1]; tight.Up < 1.3*loose.Up || tight.Error.P50 >= loose.Error.P50 || !tight.UpInterval[0].Measured() || tight.Repeats != 2 {
			t.Errorf("at 5 mm %+v\nat 500 mm %+v", tight, loose)
		}
		for _, s := range got {
			if s.LateFraction.Measured() || s.OrderLate.Measured() || s.Divergences.Measured() != (s.Model == model.Total) || s.Act(poseKind).Others.P50.Measured() != (s.Model == model.Total) {
				t.Errorf("%s has a figure for what was not measured: %+v", s.Label, s)
			}
		}
		if !strings.Contains(readFile(t, folder, SummaryFile), `"late_fraction": null`) || !strings.Contains(readFile(t, folder, ReportFile), "Traffic against error") ||
			!strings.Contains(readFile(t, folder, EventsFile), ",,500,2\n") {
			t.Error("the files lack the sweep, or a figure that is not measured")
		}

		config.Invites, config.Repeats, config.Varied = []string{r.Invite()}, 1, Varied{}
		if _, err := Run(t.Context(), config); err == nil || !strings.Contains(err.Error(), "the room runs synchronous, and only its host") {
			t.Errorf("a guest got %v", err)
		}
	})
}

func TestFullTheDictionaryHasEveryColumn(t *testing.T) {
	for _, column := range slices.Concat(eventColumns, runColumns) {
		if !strings.Contains(readFile(t, "../../../docs", "data.md"), "`"+column+"`") {
			t.Error("docs/data.md lacks", column)
		}
	}
}
