package course

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const ms = time.Millisecond

// runCourse has every player 20 ms from one relay, on virtual time.
func runCourse(t *testing.T, model string, conditions *pb.Conditions) (figures []Figures) {
	world := filepath.Join(t.TempDir(), "course.toml")
	if err := os.WriteFile(world, World, 0o600); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		ctx, computer := t.Context(), emulate.InMemory()
		r, err := relay.Start(ctx, relay.Config{Machine: computer, Site: "NYC", Listen: "127.0.0.1:7650", World: world, Model: model, Pinned: true})
		if err != nil {
			t.Fatal(err)
		}
		defer time.Sleep(time.Minute)
		defer r.Close()
		figures, err = Run(ctx, Config{Duration: 3 * time.Second, Prepare: func(host *client.Client) error { return host.SetConditions(conditions) },
			Seat: func(int) bots.Seat {
				return bots.Seat{Invite: r.HostInvite(), Machine: computer, LastHop: emulate.LastHop{Delay: 20 * ms}}
			}})
		if err != nil {
			t.Fatal(err)
		}
	})
	for _, f := range figures {
		t.Logf("%s, %s: response %v, remote %v, skew %v; of %d trials, %d succeeded and %d conflicted; %.0f bytes/s up",
			model, f.Task, median(f.Response), median(f.Remote), median(f.Skew), f.Trials, f.Successes, f.Conflicts, f.Up)
	}
	return figures
}

func median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return time.Hour
	}
	return slices.Sorted(slices.Values(times))[len(times)/2].Round(ms)
}

func TestInTheDefaultModelEveryTaskSucceedsOneDelayLate(t *testing.T) {
	for _, f := range runCourse(t, relay.Synchronous, nil) {
		if response := median(f.Response); response < 55*ms || response > 90*ms || median(f.Skew) > 2*Glance {
			t.Errorf("%s is mistimed", f.Task)
		}
		if f.Trials == 0 || f.Successes != f.Trials || f.Conflicts > 0 || slices.Max(f.Disagreement) > 0.01 {
			t.Errorf("%s failed, with a disagreement of %v m", f.Task, slices.Max(f.Disagreement))
		}
	}
}

func TestWithNoLagCompensationADodgingTargetIsMissedInAnOrderedModelToo(t *testing.T) {
	if shooting := runCourse(t, relay.Synchronous, &pb.Conditions{DelayUs: 200_000, NoLagCompensation: true})[2]; 2*shooting.Successes > shooting.Trials || shooting.Conflicts > 0 {
		t.Errorf("%d of %d shots hit", shooting.Successes, shooting.Trials)
	}
}

func TestOwnedModelsAnswerAtOnceAndPayInSkewAndDisputes(t *testing.T) {
	for _, model := range []string{relay.Eventual, relay.Predicted} {
		figures := runCourse(t, model, nil)
		walking, race := figures[0], figures[3]
		if median(walking.Response) > 25*ms || median(walking.Remote) < 40*ms || slices.Max(walking.Disagreement) < 0.1 || median(race.Dispute) < 10*ms {
			t.Errorf("%s does not show its nature", model)
		}
		if shooting := figures[2]; race.Conflicts > 0 || shooting.Conflicts > 0 || shooting.Successes != shooting.Trials {
			t.Errorf("in %s, a race was never settled, or a shot was not compensated", model)
		}
		for _, f := range figures {
			if len(f.Skew) == 0 {
				t.Errorf("in %s, the two never both saw the %s", model, f.Task)
			}
		}
	}
}
