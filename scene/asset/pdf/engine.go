package pdf

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	failures "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/internal/sheet"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxMemory is PDFium's, in WebAssembly's pages of 64 KiB.
	maxMemory = 1 << 30 >> 16
	// encoders is how many pages are being encoded while the next is drawn, which takes about a third as long.
	encoders = 3
)

// serve is the whole life of the engine's process, so it frees nothing.
func serve(in io.Reader, out io.Writer) {
	var length int
	from := bufio.NewReader(in)
	if _, err := fmt.Fscanln(from, &length); err != nil || length < 0 || length > asset.MaxBytes {
		return
	}
	pdf := make([]byte, length)
	if _, err := io.ReadFull(from, pdf); err != nil {
		return
	}
	// PDFium keeps one processor from all else.
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0)))
	go func() {
		_, _ = from.ReadByte()
		os.Exit(1)
	}()
	pending := make(chan chan reply, encoders-1)
	go func() {
		defer close(pending)
		if err := draw(pdf, pending); err != nil {
			failed := make(chan reply, 1)
			failed <- reply{Problem: err.Error()}
			pending <- failed
		}
	}()
	replies := gob.NewEncoder(out)
	for next := range pending {
		if replies.Encode(<-next) != nil {
			return
		}
	}
}

// draw sends, for each page in turn, where its reply will come.
func draw(pdf []byte, pending chan<- chan reply) error {
	engine, err := newEngine()
	if err != nil {
		return fmt.Errorf("cannot start the reader of PDF files: %w", err)
	}
	document, total, err := open(engine, pdf)
	if err != nil {
		return err
	}
	fonts := fontCheck{engine: engine}
	for page := range total {
		which := requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: page}}
		drawn, err := engine.RenderPageInPixels(&requests.RenderPageInPixels{
			Page: which, Width: view.MaxPictureSide, Height: view.MaxPictureSide, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT, RenderForm: true,
		})
		if err != nil {
			return fmt.Errorf("page %d is damaged, or too intricate to draw; print it to a new PDF", page+1)
		}
		picture, next := *drawn.Result.RenderedImage.(*image.RGBA), make(chan reply, 1)
		picture.Pix = slices.Clone(picture.Pix)
		drawn.Cleanup()
		warnings := fonts.check(which)
		pending <- next
		go func() { next <- reply{Total: total, Warnings: warnings, Page: sheet.Encode(onPaper(&picture))} }()
	}
	return nil
}

// newEngine keeps the compiled PDFium in the user's cache, if there is one, since compiling takes seconds.
func newEngine() (pdfium.Pdfium, error) {
	config := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).WithMemoryLimitPages(maxMemory)
	if folder, err := os.UserCacheDir(); err == nil {
		folder = filepath.Join(folder, "tandem", "pdfium")
		if cache, err := wazero.NewCompilationCacheWithDir(folder); err == nil {
			if engine, err := instantiate(config.WithCompilationCache(cache)); err == nil {
				return engine, nil
			}
			// It is damaged, or the disk is full.
			_ = os.RemoveAll(folder)
		}
	}
	return instantiate(config)
}

func instantiate(config wazero.RuntimeConfig) (pdfium.Pdfium, error) {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	// Unless it is given an empty set of folders, it mounts the whole disk.
	pool, err := webassembly.Init(webassembly.Config{Context: ctx, MaxTotal: 1, RuntimeConfig: config, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard})
	if err != nil {
		return nil, err
	}
	return pool.GetInstanceWithContext(ctx)
}

func open(engine pdfium.Pdfium, pdf []byte) (document references.FPDF_DOCUMENT, pages int, err error) {
	errDamaged := errors.New("it is damaged or cut short; export it again")
	opened, err := engine.OpenDocument(&requests.OpenDocument{File: &pdf})
	if errors.Is(err, failures.ErrPassword) || errors.Is(err, failures.ErrSecurity) {
		return "", 0, errors.New("it has a password; save a copy without one")
	} else if err != nil {
		return "", 0, errDamaged
	}
	counted, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil || counted.PageCount < 1 {
		return "", 0, errDamaged
	} else if counted.PageCount > asset.MaxPages {
		return "", 0, fmt.Errorf("it has %d pages, and the limit is %d; split it", counted.PageCount, asset.MaxPages)
	}
	return opened.Document, counted.PageCount, nil
}

// onPaper puts white behind a page that uses transparency, which comes with nothing behind it and is not premultiplied.
func onPaper(page *image.RGBA) *image.RGBA {
	for p := page.Pix; len(p) >= 4; p = p[4:] {
		if alpha := uint(p[3]); alpha < 255 {
			for i, level := range p[:3] {
				p[i] = uint8(255 - (uint(255-level)*alpha+127)/255)
			}
			p[3] = 255
		}
	}
	return page
}
