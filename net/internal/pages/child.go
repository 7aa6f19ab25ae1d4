package pages

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/tandem-vr/tandem/scene/asset/pdf"
)

// childVariable is set in the environment of a process that only renders.
const childVariable = "TANDEM_RENDER_PAGES"

// report is what a child writes: its progress, then each page, and last an end, which may have a problem.
type report struct {
	Done, Total int
	Page        []byte
	End         bool
	Problem     string
}

// Any program can hold a relay, so the child is that same program, taken over before its main.
func init() {
	if os.Getenv(childVariable) == "" {
		return
	}
	// If Linux runs out of memory, it ends this process and not the relay.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	out := gob.NewEncoder(os.Stdout)
	say := func(r report) {
		if out.Encode(r) != nil {
			os.Exit(1)
		}
	}
	var pages [][]byte
	document, err := io.ReadAll(os.Stdin)
	if err == nil {
		pages, err = pdf.Render(context.Background(), document, func(done, total int) { say(report{Done: done, Total: total}) })
	}
	end := report{End: true}
	if err != nil {
		pages, end.Problem = nil, err.Error()
	}
	for _, page := range pages {
		say(report{Page: page})
	}
	say(end)
	os.Exit(0)
}

// render runs a child on one processor and at the least priority, and gives take all that it reports but the end.
func render(ctx context.Context, document *os.File, take func(report) error) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	child := exec.CommandContext(ctx, program)
	child.Env, child.Stdin = append(os.Environ(), childVariable+"=1", "GOMAXPROCS=1"), document
	output, err := child.StdoutPipe()
	if err == nil {
		err = startIdle(child)
	}
	if err != nil {
		return fmt.Errorf("the relay cannot start its renderer: %w", err)
	}
	defer func() {
		cancel()
		_ = child.Wait()
	}()
	for reports := gob.NewDecoder(output); ; {
		var r report
		switch {
		case reports.Decode(&r) != nil:
			return errors.New("the relay ran out of time or memory for this PDF; add it from the app, or with tandem put")
		case r.Problem != "":
			return errors.New(r.Problem)
		case r.End:
			return nil
		}
		if err := take(r); err != nil {
			return err
		}
	}
}
