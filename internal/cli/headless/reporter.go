package headless

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

// mostWaiting lines are kept for a reader that has stopped. The game never waits for it.
const mostWaiting = 4096

// line is one line of output. Each event has a few of the fields.
type line struct {
	Event   string   `json:"event"`
	Player  string   `json:"player,omitempty"`
	Site    string   `json:"site,omitempty"`
	URL     string   `json:"url,omitempty"`
	Page    string   `json:"page,omitempty"`
	Code    string   `json:"code,omitempty"`
	Tick    uint64   `json:"tick,omitempty"`
	Hash    string   `json:"hash,omitempty"`
	Arbiter string   `json:"arbiter,omitempty"`
	Players int      `json:"players,omitempty"`
	Object  string   `json:"object,omitempty"`
	Holders []string `json:"holders,omitzero"`
	Reason  string   `json:"reason,omitempty"`
}

// reporter makes and writes lines on its own goroutine, off the client's.
type reporter struct {
	client  *client.Client
	logger  *slog.Logger
	waiting chan func() line
	dropped atomic.Uint64

	view view.View
	// before is the players of an earlier view, for a holder who has just left.
	before  []view.Player
	problem string
}

func newReporter(c *client.Client, logger *slog.Logger) *reporter {
	return &reporter{client: c, logger: logger, waiting: make(chan func() line, mostWaiting)}
}

func (r *reporter) add(makeLine func() line) {
	select {
	case r.waiting <- makeLine:
	default:
		r.dropped.Add(1)
	}
}

func (r *reporter) listen() (stop func()) {
	return r.client.Listen(client.Listener{
		Hash: func(tick, hash uint64) {
			r.add(func() line {
				return line{Event: "hash", Tick: tick, Hash: fmt.Sprintf("%016x", hash), Arbiter: r.client.Status().Arbiter, Players: len(r.view.Players)}
			})
		},
		Resync: func(reason string) { r.add(func() line { return line{Event: "resync", Reason: reason} }) },
		Event: func(e view.Event) {
			if e.Kind == view.Possession {
				r.add(func() line { return r.possession(e) })
			}
		},
	})
}

func (r *reporter) possession(e view.Event) line {
	holders := []string{}
	for _, id := range e.Holders {
		holders = append(holders, r.name(id, fmt.Sprint("player ", id)))
	}
	return line{Event: "possession", Tick: e.Tick, Object: e.Text, Holders: holders}
}

func (r *reporter) name(id view.PlayerID, otherwise string) string {
	for _, v := range []*view.View{&r.view, {Players: r.before}} {
		if p := v.Player(id); p != nil {
			return p.Name
		}
	}
	return otherwise
}

func (r *reporter) run(ctx context.Context, out io.Writer, stop <-chan struct{}) error {
	// A write to a pipe that nobody reads cannot be interrupted, so nothing waits for this goroutine.
	written := make(chan error, 1)
	go func() { written <- r.write(out) }()
	select {
	case <-ctx.Done():
		return nil
	case <-stop:
		return nil
	case err := <-written:
		return err
	}
}

// write ends when the client does.
func (r *reporter) write(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case makeLine := <-r.waiting:
			r.before = append(r.before[:0], r.view.Players...)
			r.client.View(&r.view)
			if err := encoder.Encode(makeLine()); err != nil {
				return fmt.Errorf("writing a line of output: %w", err)
			}
		case <-ticker.C:
			if to := r.client.Status().MovedTo; to != "" {
				return moved{to}
			}
			r.warn()
		case <-r.client.Done():
			return r.client.Err()
		}
	}
}

// moved ends a report when the host has moved the room to another relay.
type moved struct{ invite string }

func (moved) Error() string { return "the host has moved the room" }

func (r *reporter) warn() {
	if dropped := r.dropped.Swap(0); dropped > 0 {
		r.logger.Warn("lines were dropped, because the output is not being read", "lines", dropped)
	}
	status := r.client.Status()
	if status.Problem == "" && status.Behind {
		status.Problem = "This machine cannot step the world as fast as it runs."
	}
	if status.Problem == "" && (panel.Room{Status: &status}).Late() {
		status.Problem = "This player's path does not fit the room's delay, so they run late."
	}
	if status.Problem != r.problem && status.Problem != "" {
		r.logger.Warn(status.Problem)
	}
	r.problem = status.Problem
}
