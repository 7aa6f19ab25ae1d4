package gallery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// exportAttempts are made at each stored file.
const exportAttempts = 3

// Export gives write all that people added, as ordinary files. Names are relative paths with slashes, which any disk
// can keep apart. What cannot be fetched or read is named in the error, once all else has been written.
func Export(ctx context.Context, source asset.Source, v *view.View, write func(name string, data []byte) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	x := &exporter{ctx: ctx, stop: stop, source: source, view: v, write: write, files: map[view.Digest]*pb.File{}}
	// The originals come first, so that they keep their names.
	for i := range v.Items {
		x.originals(&v.Items[i])
	}
	x.readArchives()
	for i := range v.Items {
		switch item := &v.Items[i]; item.Kind {
		case view.BoardItem:
			x.board(item)
		case view.PictureItem, view.DocumentItem:
			x.pages(item)
		}
	}
	x.airInk()
	x.text("notes.txt", x.notes())
	x.text("measurements.txt", x.measurements())
	x.text("chat.txt", x.chat())
	return cmp.Or(context.Cause(ctx), errors.Join(x.missing...))
}

// exporter is one export. A failure to write ends its context.
type exporter struct {
	ctx    context.Context
	stop   context.CancelCauseFunc
	source asset.Source
	view   *view.View
	write  func(name string, data []byte) error

	root    folder
	missing []error
	// files has nil for one that could not be had.
	files   map[view.Digest]*pb.File
	shelves []shelf
	lines   []view.Line
}

func (x *exporter) fetch(digest view.Digest) (data []byte, err error) {
	if x.source == nil {
		return nil, errNoSource
	}
	for attempt := 1; x.ctx.Err() == nil; attempt++ {
		if data, err = x.source.Fetch(x.ctx, digest, nil); err == nil || attempt == exportAttempts {
			return data, err
		}
		select {
		case <-time.After(firstRetry * time.Duration(attempt)):
		case <-x.ctx.Done():
		}
	}
	return nil, x.ctx.Err()
}

// lacks notes that something is left out, if there is an error.
func (x *exporter) lacks(what string, err error) bool {
	if err != nil {
		x.missing = append(x.missing, fmt.Errorf("%s could not be saved: %w", what, err))
	}
	return err != nil
}

func (x *exporter) save(name string, data []byte) {
	if x.ctx.Err() == nil {
		if err := x.write(name, data); err != nil {
			x.stop(err)
		}
	}
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func (x *exporter) originals(item *view.Item) {
	if _, seen := x.files[item.File]; seen || item.File == (view.Digest{}) {
		return
	}
	data, err := x.fetch(item.File)
	if x.files[item.File] = nil; err == nil {
		x.files[item.File], err = asset.ReadFile(data)
	}
	if x.lacks(fmt.Sprintf("%q", item.Title), err) {
		return
	}
	originals := x.files[item.File].GetOriginals()
	name := func(original string) string { return x.root.file(path.Base(original)) }
	if len(originals) > 1 {
		name = (&folder{path: name(stem(originals[0].GetName()))}).nested
	}
	for _, original := range originals {
		if data, err := x.fetch(view.AsDigest(original.GetBlob().GetDigest())); !x.lacks(fmt.Sprintf("%q", original.GetName()), err) {
			x.save(name(original.GetName()), data)
		}
	}
}

func (x *exporter) readArchives() {
	archives := x.view.Archives
	x.shelves = make([]shelf, len(archives))
	lines, problems := make([][]view.Line, len(archives)), make([]error, len(archives))
	var readers sync.WaitGroup
	for first := range slots[smallFetches] {
		readers.Go(func() {
			for i := first; i < len(archives); i += slots[smallFetches] {
				var strokes []view.Stroke
				data, err := x.fetch(archives[i].File)
				if err == nil {
					inSlices(func() {
						pause(x.ctx)
						strokes, lines[i], err = wire.DecodeArchive(data)
					})
				}
				x.shelves[i], problems[i] = shelf{archives[i].Strokes, sortOut(strokes)}, err
			}
		})
	}
	readers.Wait()
	x.lacks("some of the older ink or chat", cmp.Or(problems...))
	x.lines = slices.Concat(append(lines, x.view.Chat)...)
	slices.SortStableFunc(x.lines, func(a, b view.Line) int { return cmp.Compare(a.ID, b.ID) })
	x.lines = slices.CompactFunc(x.lines, func(a, b view.Line) bool { return a.ID == b.ID })
}

func (x *exporter) strokes(on surface) []view.Stroke {
	return gather(on, x.shelves, nil, x.view.Strokes, x.view.Erased)
}

func (x *exporter) text(name string, text []byte) {
	if len(text) > 0 {
		x.save(x.root.file(name), text)
	}
}

// indented keeps a user's line breaks from looking like new entries.
func indented(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ") }

// credit says who added an item, and what it is on.
func (x *exporter) credit(item *view.Item) string {
	credit := cmp.Or(item.By, "Somebody")
	if on := x.view.Item(item.On); on != nil {
		return credit + ", on " + on.Title
	} else if on := x.view.Thing(item.On); on != nil {
		return credit + ", on " + on.Title
	}
	return credit
}

func (x *exporter) notes() (text []byte) {
	for i, item := range x.view.Items {
		if item.Kind == view.NoteItem {
			text = fmt.Appendf(text, "%s:\n    %s\n\n", x.credit(&x.view.Items[i]), indented(item.Text))
		}
	}
	return text
}

func (x *exporter) measurements() (text []byte) {
	for i, item := range x.view.Items {
		if item.Kind == view.RulerItem {
			text = fmt.Appendf(text, "%s: %s\n", x.credit(&x.view.Items[i]), item.Text)
		}
	}
	return text
}

func (x *exporter) chat() (text []byte) {
	for _, line := range x.lines {
		if line.UnixSeconds != 0 {
			text = time.Unix(line.UnixSeconds, 0).AppendFormat(text, "2006-01-02 15:04 MST  ")
		}
		text = fmt.Appendf(text, "%s: %s\n", line.Name, indented(line.Text))
	}
	return text
}
