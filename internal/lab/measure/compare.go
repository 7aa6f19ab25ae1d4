package measure

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/lab/measure/course"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// DefaultSweep is the latencies that are added to every last hop, each way.
var DefaultSweep = []time.Duration{0, 15 * time.Millisecond, 40 * time.Millisecond, 80 * time.Millisecond}

// crowdTask is the name under which the bots' free play is listed among the course's tasks.
const crowdTask = "crowd"

// Task is how a model did at one task, with one latency added.
type Task struct {
	Task         string  `json:"task"`
	Added        float64 `json:"added_latency_ms"`
	Response     Spread  `json:"response_ms"`
	Remote       Spread  `json:"remote_ms"`
	Skew         Spread  `json:"skew_ms"`
	Disagreement Spread  `json:"disagreement_m"`
	Trials       int     `json:"trials"`
	Successes    int     `json:"successes"`
	Conflicts    int     `json:"conflicts"`
	Up           float64 `json:"up_kbit_per_player"`
	Down         float64 `json:"down_kbit_per_player"`
	// Success says what counts as one.
	Success string `json:"success"`
}

func durations(ds []time.Duration) Spread {
	var v values
	for _, d := range ds {
		v = append(v, ms(d))
	}
	return v.sorted().spread()
}

func newTask(f course.Figures, added time.Duration) Task {
	return Task{
		f.Task, ms(added), durations(f.Response), durations(f.Remote), durations(f.Skew), values(f.Disagreement).sorted().spread(),
		f.Trials, f.Successes, f.Conflicts, kbit(f.Up), kbit(f.Down), f.Success,
	}
}

// crowdTask gives the free play's figures in the form of a task's. Each grab is a trial.
func (r *run) crowdTask(s Summary) Task {
	inputs := func(own bool) timings {
		return r.timings(func(e *event, d delivery) bool { return e.kind != poseKind && (d.receiver == e.sender) == own })
	}
	return Task{
		crowdTask, 0, inputs(true).applied.spread(), inputs(false).applied.spread(), inputs(false).skew.spread(), s.Disagreement,
		r.grabs, min(int(r.taken.Load()), r.grabs), r.disagreement.conflicts, s.Up, s.Down, "a grab gets its ball",
	}
}

// impair has the host add the configured jitter and loss to everyone's connection.
func (c Config) impair(host *client.Client) error {
	if c.Jitter == 0 && c.LossPPM == 0 {
		return nil
	}
	conditions := c.Conditions()
	if err := host.SetConditions(conditions); err != nil {
		return err
	}
	for start := time.Now(); !proto.Equal(host.Status().Conditions, conditions); time.Sleep(samplePeriod) {
		if time.Since(start) > settleLimit {
			return errors.New("the room did not take the jitter and loss")
		}
	}
	return nil
}

// Conditions returns the jitter and loss as a room takes them.
func (c Config) Conditions() *pb.Conditions {
	return &pb.Conditions{JitterUs: uint32(min(c.Jitter, time.Minute).Microseconds()), LossPermille: c.LossPPM / 1000, LossPpm: c.LossPPM % 1000}
}

// courseDuration is that of the tasks at each latency of the sweep.
func (c Config) courseDuration() time.Duration { return max(c.Duration/3, 3*time.Second) }

// sweep runs the course at each added latency, with fresh players each time so that
// nothing learnt of one path is carried to the next.
func (r *run) sweep(ctx context.Context, config Config) error {
	folder, err := os.MkdirTemp("", "tandem-course")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	world := filepath.Join(folder, "course.toml")
	if err := os.WriteFile(world, course.World, 0o600); err != nil {
		return err
	}
	continent, err := emulate.Start(ctx, emulate.Config{Topology: config.Topology, World: world, Model: r.model, Delay: config.Delay, Seed: config.Seed})
	if err != nil {
		return err
	}
	defer continent.Close()
	sites := config.Topology.Sites()
	for _, added := range config.Sweep {
		step := fmt.Sprintf("%s, tasks with %v added", r.model, added)
		config.progress(step, 0, config.courseDuration())
		figures, err := course.Run(ctx, course.Config{
			Duration: config.courseDuration(), Seed: config.Seed, Motion: config.Motion, Prepare: config.impair,
			Progress: func(elapsed time.Duration) { config.progress(step, elapsed, config.courseDuration()) },
			Seat: func(i int) bots.Seat {
				// Each pair is as far apart as it can be.
				site, random := sites[i/2%len(sites)], rand.New(rand.NewPCG(config.Seed, uint64(1+i)))
				if i%2 == 1 {
					site = config.Topology.Farthest(site)
				}
				hop := config.lastHop(i, course.Players, random)
				hop.Delay += added
				return bots.Seat{Invite: continent.Relay(site).HostInvite(), Machine: config.machine(random), LastHop: hop}
			},
		})
		if err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
		for _, f := range figures {
			r.tasks = append(r.tasks, newTask(f, added))
		}
	}
	return nil
}

func findTask(tasks []Task, name string, added float64) *Task {
	if i := slices.IndexFunc(tasks, func(t Task) bool { return t.Task == name && t.Added == added }); i >= 0 {
		return &tasks[i]
	}
	return nil
}
