// Package course gives every model the same seeded tasks, each for a pair of players.
// It judges them only by what the two players see, so it needs to know nothing of any model.
package course

import (
	"context"
	_ "embed" // for go:embed
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/sync/errgroup"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// World is the file of the world that the course is run in.
//
//go:embed course.toml
var World []byte

// task is what one pair does again and again. Its players stand at places.
type task struct {
	name, success string
	places        [2]mgl32.Vec3
	trial         func(*pair)
	// contested is true if the two could see different outcomes.
	contested bool
}

var tasks = [...]task{
	{"walking", "both see the walker stop in one place", [2]mgl32.Vec3{{-40, 0, 0}, {-44, 0, 0}}, walking, false},
	{"gesture", "the other sees 90% of a quick raise of the hand", [2]mgl32.Vec3{{-20, 0, 0}, {-24, 0, 0}}, gesture, false},
	{"shooting", "a shot aimed at what was seen is a hit for both", [2]mgl32.Vec3{{0, 0, -8}, {0, 0, -16}}, shooting, true},
	{"race", "both see the earlier grab win", [2]mgl32.Vec3{{18.5, 0, 0}, {21.5, 0, 0}}, race, true},
	{"carry", "both see the beam arrive, still held by two", [2]mgl32.Vec3{{38.7, 0, 0}, {41.3, 0, 0}}, carry, true},
}

// Players is how many the course takes. Players 2n and 2n+1 are a pair.
const Players = 2 * len(tasks)

// Config describes one run of the course.
type Config struct {
	// Seat gives a player's machine and invite. Player 0 needs the host's rights.
	Seat func(player int) bots.Seat
	// Prepare is given the host before the tasks begin.
	Prepare func(host *client.Client) error
	// Duration is how long trials go on being started. A slow task goes on until it has had Trials.
	Duration time.Duration
	Trials   int
	Seed     uint64
	Motion   *motion.Recording
	// Progress is told how long the trials have run, about once a second.
	Progress func(time.Duration)
}

// Figures are what one pair saw. Times are from an action until it is seen.
type Figures struct {
	Task string
	// Success says what counts as one.
	Success string
	// Response is at the player who acted, Remote at the other, and Skew between the two.
	Response, Remote, Skew []time.Duration
	// Disagreement is in metres, sampled while the task's thing is moving or in dispute.
	Disagreement []float64
	// Worst is each trial's largest disagreement.
	Worst []float64
	// Dispute is for how long in each trial the two saw different holders, in a task that has any.
	Dispute []time.Duration
	// A trial of a Contested task has a conflict if it ends with the two seeing different holders or verdicts.
	Contested                    bool
	Trials, Successes, Conflicts int
	// Up and Down are in bytes a second for each player. Down includes the other pairs' traffic.
	Up, Down float64
}

// Run seats the players, runs all the tasks at once and leaves.
func Run(ctx context.Context, config Config) ([]Figures, error) {
	var pairs [len(tasks)]*pair
	for i := range pairs {
		pairs[i] = &pair{ctx: ctx, task: tasks[i], motion: config.Motion, random: rand.New(rand.NewPCG(config.Seed, uint64(i)))}
	}
	defer func() {
		var leaving sync.WaitGroup
		for _, p := range pairs {
			leaving.Go(p.leave)
		}
		leaving.Wait()
	}()
	var joining errgroup.Group
	for i := range Players {
		p := pairs[i/2]
		seat := config.Seat(i)
		seat.Machine = emulate.Metered(seat.Machine, &p.meter)
		joining.Go(func() (err error) {
			p.players[i%2], err = seat.Join(ctx, client.Options{Name: fmt.Sprint(p.name, " ", 1+i%2)})
			return err
		})
	}
	if err := joining.Wait(); err != nil {
		return nil, err
	}
	host := pairs[0].players[0]
	if err := config.Prepare(host); err != nil {
		return nil, err
	}
	if err := host.Send(&pb.Input{Action: &pb.Input_Host{Host: &pb.Host{Action: pb.HostAction_HOST_ACTION_RESET}}}); err != nil {
		return nil, err
	}
	pairs[0].progress = config.Progress
	var running errgroup.Group
	figures := make([]Figures, len(pairs))
	for i, p := range pairs {
		running.Go(func() error {
			err := p.run(config.Duration, config.Trials)
			figures[i] = p.figures
			return err
		})
	}
	return figures, running.Wait()
}
