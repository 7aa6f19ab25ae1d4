package app

import "context"

// task is slow work that a frame starts and later frames look in on.
type task[T comparable] struct {
	cancel context.CancelFunc
	done   chan struct{}
	result T
	err    error
}

// start runs work until it returns or is cancelled.
func start[T comparable](ctx context.Context, work func(context.Context) (T, error)) *task[T] {
	ctx, cancel := context.WithCancel(ctx)
	t := &task[T]{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(t.done)
		defer cancel()
		t.result, t.err = work(ctx)
	}()
	return t
}

// finished says whether the result and error may be read. No task at all is not finished.
func (t *task[T]) finished() bool { return t != nil && closed(t.done) }

func closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
