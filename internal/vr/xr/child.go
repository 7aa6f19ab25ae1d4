package xr

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

// Child is `tandem xr` in a process of its own, so that a fault in a runtime or a driver cannot end the app.
type Child struct {
	stop context.CancelFunc
	done chan struct{}
	said sentences
}

// Start runs this program's xr command, for the bridge socket at a URL.
func Start(ctx context.Context, bridge string) (*Child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot start the OpenXR bridge: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	c := &Child{stop: stop, done: make(chan struct{}), said: sentences{last: "looking for an OpenXR runtime"}}
	cmd := exec.CommandContext(ctx, program, "xr", "--bridge", bridge)
	cmd.Stderr, cmd.WaitDelay = &c.said, 3*time.Second
	cmd.Cancel = func() error {
		// Windows has no such signal.
		if cmd.Process.Signal(os.Interrupt) != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	if err := cmd.Start(); err != nil {
		stop()
		return nil, fmt.Errorf("cannot start the OpenXR bridge: %w", err)
	}
	go func() {
		defer close(c.done)
		defer stop()
		switch err := cmd.Wait(); {
		case err == nil || ctx.Err() != nil:
			c.said.say("the OpenXR bridge has stopped")
		case cmd.ProcessState.ExitCode() != 1:
			// With a status of 1, it has said why.
			c.said.say(fmt.Sprintf("the OpenXR bridge crashed (%v): run tandem xr in a terminal to see why", err))
		}
	}()
	return c, nil
}

// Status returns a sentence for the user: what the child is doing, or why it has ended.
func (c *Child) Status() (sentence string, running bool) {
	select {
	case <-c.done:
	default:
		running = true
	}
	c.said.mu.Lock()
	defer c.said.mu.Unlock()
	first, size := utf8.DecodeRuneInString(c.said.last)
	return string(unicode.ToUpper(first)) + c.said.last[size:] + ".", running
}

// Close ends the child, and waits for it.
func (c *Child) Close() {
	c.stop()
	<-c.done
}

// sentences keeps the last line that is the command's own. Runtimes write others.
type sentences struct {
	line []byte

	mu   sync.Mutex
	last string
}

func (s *sentences) Write(text []byte) (int, error) {
	const longestLine = 1024
	for part := range bytes.Lines(text) {
		s.line = append(s.line, part[:min(len(part), longestLine-len(s.line))]...)
		if part[len(part)-1] != '\n' {
			break
		}
		if sentence, ours := strings.CutPrefix(strings.TrimSpace(string(s.line)), "tandem: "); ours {
			s.say(sentence)
		}
		s.line = s.line[:0]
	}
	return len(text), nil
}

func (s *sentences) say(sentence string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = sentence
}
