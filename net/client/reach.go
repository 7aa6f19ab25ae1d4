package client

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
)

const (
	dialTimeout = 5 * time.Second
	// headStart is how long an address is tried alone, before the next is tried beside it.
	headStart = 400 * time.Millisecond
	// promptTime is how long a user has to answer the system's question, during which addresses are tried every promptPoll.
	promptTime, promptPoll = 15 * time.Second, 500 * time.Millisecond
)

// systemPrompts is true where the system asks the user before a program may reach the local
// network. Until they agree, macOS fails each dial at once with "no route to host".
var systemPrompts = runtime.GOOS == "darwin"

func awaitsPrompt(err error) bool { return systemPrompts && errors.Is(err, syscall.EHOSTUNREACH) }

// reach tries addresses in order until one answers. What a slower one brings is given to discard.
func reach[T any](ctx context.Context, addresses []string, try func(context.Context, string) (T, error), discard func(T)) (T, *Error) {
	for began := time.Now(); ; {
		first, failures := race(ctx, addresses, try, discard)
		if failures == nil {
			return first, nil
		}
		blocked := slices.IndexFunc(failures, awaitsPrompt)
		if blocked < 0 || time.Since(began) >= promptTime || !clock.Sleep(ctx, promptPoll) {
			return first, unreachableError(addresses[max(blocked, 0)], failures[max(blocked, 0)])
		}
	}
}

// race returns the first success, or else each address's failure.
func race[T any](parent context.Context, addresses []string, try func(context.Context, string) (T, error), discard func(T)) (none T, _ []error) {
	ctx, cancel := context.WithTimeout(parent, dialTimeout)
	defer cancel()
	type attempt struct {
		index int
		got   T
		err   error
	}
	ended, over := make(chan attempt), make(chan struct{})
	defer close(over)
	failures := make([]error, len(addresses))
	for started, running := 0, 0; started < len(addresses) || running > 0; {
		var next <-chan time.Time
		if i := started; i < len(addresses) {
			go func() {
				got, err := try(ctx, addresses[i])
				select {
				case ended <- attempt{i, got, err}:
				case <-over:
					if err == nil {
						discard(got)
					}
				}
			}()
			started, running, next = started+1, running+1, time.After(headStart)
		}
		select {
		case a := <-ended:
			if running, failures[a.index] = running-1, a.err; a.err == nil {
				return a.got, nil
			}
		case <-next:
		case <-parent.Done():
			// A WebSocket's handshake outlasts its context.
			return none, []error{parent.Err()}
		}
	}
	return none, failures
}
