package measure

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/lab/measure/course"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
)

// DefaultSweep is the latencies that are added to every last hop, each way.
var DefaultSweep = []time.Duration{0, 15 * time.Millisecond, 40 * time.Millisecond, 80 * time.Millisecond}

// trialEvery gives even the slowest task four trials by default. With two, its interval would hide every difference.
const trialEvery = 5 * time.Second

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
	// Dispute is for how long in a trial the two saw different holders.
	Dispute         Spread   `json:"dispute_ms"`
	Trials          int      `json:"trials"`
	Successes       int      `json:"successes"`
	SuccessInterval Interval `json:"success_ci95"`
	Conflicts       Figure   `json:"conflicts"`
	Up              Figure   `json:"up_kbit_per_player"`
	Down            Figure   `json:"down_kbit_per_player"`
	// Success says what counts as one.
	Success string `json:"success"`

	trials *trials
}

// trials are the repeats of one task, with one latency added.
type trials struct {
	added   time.Duration
	repeats []course.Figures
}

func (t *trials) all(of func(course.Figures) values) (all values) {
	for _, f := range t.repeats {
		all = append(all, of(f)...)
	}
	return all
}

func (t *trials) spread(of func(course.Figures) values) Spread {
	var samples []sample
	for _, f := range t.repeats {
		samples = append(samples, sample{of(f), min(len(of(f)), f.Trials)})
	}
	return pooled(samples)
}

func response(f course.Figures) values  { return millis(f.Response) }
func remote(f course.Figures) values    { return millis(f.Remote) }
func skew(f course.Figures) values      { return millis(f.Skew) }
func trafficUp(f course.Figures) values { return values{kbit(f.Up)} }

func (t *trials) task() Task {
	task := Task{
		Task: t.repeats[0].Task, Success: t.repeats[0].Success, Added: ms(t.added), trials: t,
		Response: t.spread(response), Remote: t.spread(remote), Skew: t.spread(skew),
		Disagreement: t.spread(func(f course.Figures) values { return f.Disagreement }),
		Dispute:      t.spread(func(f course.Figures) values { return millis(f.Dispute) }),
	}
	for _, f := range t.repeats {
		task.Trials, task.Successes, task.Conflicts = task.Trials+f.Trials, task.Successes+f.Successes, task.Conflicts+Figure(f.Conflicts)
	}
	if task.SuccessInterval = wilson(task.Successes, task.Trials); !t.repeats[0].Contested {
		task.Conflicts = unmeasured
	}
	task.Up, _ = meanOfMeans(t.all(trafficUp))
	task.Down, _ = meanOfMeans(t.all(func(f course.Figures) values { return values{kbit(f.Down)} }))
	return task
}

// crowdTask gives the free play's grabs in the form of a task.
func (r *run) crowdTask(s Summary) Task {
	grabs, taken := s.Act("grab"), min(int(r.taken.Load()), r.grabs)
	return Task{
		Task: crowdTask, Success: "a grab gets its ball", Response: grabs.Own, Remote: grabs.Others, Skew: grabs.Skew, Disagreement: s.Disagreement,
		Dispute: values{}.spread(), Trials: r.grabs, Successes: taken, SuccessInterval: wilson(taken, r.grabs), Conflicts: unmeasured, Up: s.Up, Down: s.Down,
	}
}

// courseDuration is that of the tasks at each latency of the sweep.
func (c Config) courseDuration() time.Duration { return max(c.Duration/3, 3*time.Second) }

// sweep runs the course at each added latency, with fresh players each time so that
// nothing learnt of one path is carried to the next.
func (s *series) sweep(ctx context.Context, config Config) error {
	folder, err := os.MkdirTemp("", "tandem-course")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	world := filepath.Join(folder, "course.toml")
	if err := os.WriteFile(world, course.World, 0o600); err != nil {
		return err
	}
	continent, err := emulate.Start(ctx, emulate.Config{Topology: config.Topology, World: world, Model: s.model, Delay: config.Delay, Seed: config.Seed})
	if err != nil {
		return err
	}
	defer continent.Close()
	sites := config.Topology.Sites()
	return s.runTasks(ctx, config, func(player int) string {
		// Each pair is as far apart as it can be.
		site := sites[player/2%len(sites)]
		if player%2 == 1 {
			site = config.Topology.Farthest(site)
		}
		return continent.Relay(site).HostInvite()
	})
}

func (s *series) runTasks(ctx context.Context, config Config, invite func(player int) string) error {
	for _, added := range config.Sweep {
		step := fmt.Sprintf("%s, tasks with %v added", s.label(config), added)
		config.progress(step, 0, config.courseDuration())
		figures, err := course.Run(ctx, course.Config{
			Duration: config.courseDuration(), Trials: int(config.Duration / trialEvery), Seed: config.Seed, Motion: config.Motion,
			Prepare: func(host *client.Client) error {
				_, err := s.apply(host)
				return err
			},
			Progress: func(elapsed time.Duration) { config.progress(step, elapsed, config.courseDuration()) },
			Seat: func(i int) bots.Seat {
				random := rand.New(rand.NewPCG(config.Seed, uint64(1+i)))
				hop := config.lastHop(i, course.Players, random)
				hop.Delay += added
				return bots.Seat{Invite: invite(i), Machine: config.machine(random), LastHop: hop}
			},
		})
		if err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
		for _, f := range figures {
			at := slices.IndexFunc(s.tasks, func(t *trials) bool { return t.added == added && t.repeats[0].Task == f.Task })
			if at < 0 {
				at, s.tasks = len(s.tasks), append(s.tasks, &trials{added: added})
			}
			s.tasks[at].repeats = append(s.tasks[at].repeats, f)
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
