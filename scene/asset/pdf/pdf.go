// Package pdf turns the pages of a PDF into pictures, with PDFium compiled to WebAssembly. It has no files and no network there.
//
// PDFium runs in a second process, which is this program started again. Go cannot interrupt compiled WebAssembly, so in
// ours one slow page would hold up the garbage collector, and with it every room. A process can also be ended, and gives its memory back.
package pdf

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/tandem-vr/tandem/scene/asset"
)

const (
	// engineVariable tells a process to be the engine, before its main function can begin.
	engineVariable = "TANDEM_PDF_ENGINE"
	// pageTime is the longest wait for a page. That for the first is longer by startTime, in which PDFium may have to be compiled.
	pageTime, startTime = 30 * time.Second, 90 * time.Second
	documentTime        = 10 * time.Minute
)

var errSlow = errors.New("it takes too long to draw; print it to a new PDF, or export its pages as PNG")

// reply is what the engine sends for each page, or once if it cannot go on.
type reply struct {
	Total    int
	Page     []byte
	Warnings []string
	Problem  string
}

func init() {
	if os.Getenv(engineVariable) != "" {
		serve(os.Stdin, os.Stdout)
		os.Exit(0)
	}
}

// Render is an asset.PageRenderer. The longer side of each page is view.MaxPictureSide.
func Render(ctx context.Context, pdf []byte, progress func(done, total int)) (pages [][]byte, warnings []string, err error) {
	if len(pdf) > asset.MaxBytes {
		return nil, nil, fmt.Errorf("it is larger than the limit of %d MiB", asset.MaxBytes>>20)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, documentTime, errSlow)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	engine, replies, err := start(ctx, pdf)
	if err != nil {
		stop(nil)
		return nil, nil, fmt.Errorf("cannot start the reader of PDF files: %w", err)
	}
	defer func() {
		stop(nil)
		_ = engine.Wait() // It has been killed, unless it had ended.
	}()
	patience := time.AfterFunc(startTime+pageTime, func() { stop(errSlow) })
	defer patience.Stop()
	for total, left := 1, asset.MaxBytes; len(pages) < total; patience.Reset(pageTime) {
		var r reply
		switch err := replies.Decode(&r); {
		case ctx.Err() != nil:
			return nil, nil, context.Cause(ctx)
		case err != nil:
			return nil, nil, fmt.Errorf("the reader of PDF files stopped at page %d, perhaps for want of memory: %w", len(pages)+1, err)
		case r.Problem != "":
			return nil, nil, errors.New(r.Problem)
		case len(r.Page) > left:
			return nil, nil, fmt.Errorf("its first %d pages come to more than %d MiB as pictures; split it", len(pages)+1, asset.MaxBytes>>20)
		}
		warnings = append(warnings, r.Warnings...)
		if pages, total, left = append(pages, r.Page), r.Total, left-len(r.Page); progress != nil {
			progress(len(pages), total)
		}
	}
	return pages, warnings, nil
}

// start leaves the engine's input open after the file, so that the engine can tell when we have gone.
func start(ctx context.Context, pdf []byte) (*exec.Cmd, *gob.Decoder, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	engine := exec.CommandContext(ctx, program)
	engine.Env = append(os.Environ(), engineVariable+"=1")
	var in io.Writer
	var out io.Reader
	if in, err = engine.StdinPipe(); err == nil {
		out, err = engine.StdoutPipe()
	}
	if err == nil {
		err = startBehind(engine)
	}
	if err != nil {
		return nil, nil, err
	}
	// If this fails, so does reading the replies.
	go func() { _ = send(in, pdf) }()
	return engine, gob.NewDecoder(out), nil
}

// send puts the length first. A gob would need another copy of the file at each end.
func send(to io.Writer, pdf []byte) error {
	if _, err := fmt.Fprintf(to, "%d\n", len(pdf)); err != nil {
		return err
	}
	_, err := to.Write(pdf)
	return err
}
