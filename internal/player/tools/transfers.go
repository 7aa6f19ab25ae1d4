package tools

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
)

// maxTransfers wait, run or have something yet to be read.
const maxTransfers = 32

// MaxDropped is how many files are looked through for those that can be added.
const MaxDropped = 2000

// ErrTooMany refuses more than MaxDropped.
var ErrTooMany = errors.New("that is more than 2,000 files. Add a smaller folder, or only the files that you want")

// SavedName is that of the folder or zip in which a room is saved now.
func SavedName(now time.Time) string { return now.Format("Tandem 2006-01-02 15.04.05") }

// Store is the part of a client that takes files.
type Store interface {
	Add(ctx context.Context, a *asset.Asset, looking mgl32.Quat, progress func(done, total int64)) error
}

// Converter converts one of the files that were dropped. It must keep slow work off the threads of the frame and the session.
type Converter func(ctx context.Context, name string, progress func(share float32)) (*asset.Asset, error)

// Transfers are files on their way into a room or out of it, and what the player has yet to read about them.
// They go one at a time, so that only one is in memory. Its methods may be called from any goroutine.
type Transfers struct {
	ctx  context.Context
	stop context.CancelFunc

	mu    sync.Mutex
	list  []*transfer
	count int
	// idle is closed when the newest has ended.
	idle chan struct{}
}

type transfer struct {
	id          int
	name, doing string
	share       float32
	cancel      func()
	// said is what it ended with. One that had nothing to say is no longer listed.
	said []panel.Line
}

// progress says what a transfer is doing, and how much of that is done.
type progress func(doing string, share float32)

// NewTransfers returns an empty list.
func NewTransfers() *Transfers {
	t := &Transfers{idle: make(chan struct{})}
	close(t.idle)
	t.ctx, t.stop = context.WithCancel(context.Background())
	return t
}

// Close gives up on all of them.
func (t *Transfers) Close() { t.stop() }

// Add converts the things among files that were dropped together, and adds each where the player is looking by then. looking is called on another goroutine.
func (t *Transfers) Add(store Store, dropped []string, convert Converter, looking func() mgl32.Quat) {
	files, unused := asset.Roots(dropped), asset.Pictures(dropped)
	if len(files) == 0 {
		t.Refuse(errors.New("there is nothing there that can be added. Tandem takes GLB, glTF, OBJ and STL, also zipped, and PNG, JPEG and PDF"))
	}
	for i, file := range files {
		started := t.start(path.Base(file), func(ctx context.Context, report progress) (said []panel.Line, err error) {
			report("Converting", 0)
			converted, err := convert(ctx, file, func(share float32) { report("Converting", share) })
			if err != nil {
				return nil, err
			}
			report("Sending", 0)
			if err := store.Add(ctx, converted, looking(), func(done, total int64) { report("Sending", float32(done)/float32(max(total, 1))) }); err != nil {
				return nil, err
			}
			// A new model's card opens with its warnings, and stays open unless another file follows.
			if i < len(files)-1 || converted.Add.GetKind() != pb.ItemKind_ITEM_KIND_MODEL {
				for _, warning := range converted.File.GetWarnings() {
					said = append(said, panel.Line{Text: warning, Colour: palette.Warn})
				}
			}
			if unused = converted.Unused(file, unused); i == len(files)-1 && len(unused) > 0 {
				sentence := fmt.Sprintf("No model shows %s that came with it, such as %s. To have one in the room, add it by itself.", panel.Count(len(unused), "picture"), path.Base(unused[0]))
				said = append(said, panel.Line{Text: sentence, Colour: palette.Warn})
			}
			return said, nil
		})
		if !started {
			t.Refuse(fmt.Errorf("%s left out, since only %d can wait at once", panel.Count(len(files)-i, "file"), maxTransfers))
			return
		}
	}
}

// Save runs work that saves the room's files, and that returns a sentence to say where.
func (t *Transfers) Save(work func(context.Context) (string, error)) {
	if !t.start("Everything in this room", func(ctx context.Context, report progress) ([]panel.Line, error) {
		report("Saving", 0)
		where, err := work(ctx)
		return []panel.Line{{Text: where, Colour: palette.Accent}}, err
	}) {
		t.Refuse(errors.New("too many files are waiting, so save again when they have gone"))
	}
}

// Refuse shows why something did not start, in place of any such reason before.
func (t *Transfers) Refuse(why error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.list = slices.DeleteFunc(t.list, func(old *transfer) bool { return old.id == 0 })
	t.list = append(t.list, &transfer{name: "Not done", said: []panel.Line{{Text: panel.Sentence(why), Colour: palette.Bad}}})
}

func (t *Transfers) start(name string, work func(context.Context, progress) ([]panel.Line, error)) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.list) >= maxTransfers {
		return false
	}
	ctx, cancel := context.WithCancel(t.ctx)
	t.count++
	// An earlier refusal is no longer news.
	t.list = slices.DeleteFunc(t.list, func(old *transfer) bool { return old.id == 0 })
	one, before, done := &transfer{id: t.count, name: name, cancel: cancel}, t.idle, make(chan struct{})
	t.list, t.idle = append(t.list, one), done
	go func() {
		defer close(done)
		defer cancel()
		if <-before; ctx.Err() != nil {
			return
		}
		said, err := work(ctx, func(doing string, share float32) {
			t.mu.Lock()
			defer t.mu.Unlock()
			one.doing, one.share = doing, share
		})
		if err != nil {
			said = []panel.Line{{Text: panel.Sentence(err), Colour: palette.Bad}}
		}
		if len(said) == 0 {
			t.remove(one)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		one.said = said
	}()
	return true
}

// remove takes a transfer off the list, and stops it if it has not ended.
func (t *Transfers) remove(one *transfer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.list = slices.DeleteFunc(t.list, func(other *transfer) bool { return other == one }); one.cancel != nil {
		one.cancel()
	}
}

// Rows show the one that is under way, how many wait, and what each has said until it is dismissed.
func (t *Transfers) Rows() (rows []panel.Row) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var waiting []*transfer
	for _, one := range t.list {
		dismiss := panel.Button{ID: fmt.Sprint("transfer/", one.id), Label: "OK", Press: func() { t.remove(one) }}
		if one.doing == "" && one.said == nil {
			waiting = append(waiting, one)
			continue
		}
		if one.said == nil {
			dismiss.Label = "Cancel"
			rows = append(rows, panel.Heading{Title: one.name, Words: one.doing + "…"}, panel.Meter{Level: one.share, Colour: palette.Accent})
		} else {
			rows = append(rows, panel.Heading{Title: one.name})
		}
		for _, line := range one.said {
			rows = append(rows, line)
		}
		rows = append(rows, panel.Buttons{List: []panel.Button{dismiss}})
	}
	if waiting != nil {
		rows = append(rows, panel.Buttons{List: []panel.Button{{ID: "transfer/waiting", Label: fmt.Sprint("Cancel ", len(waiting), " waiting"), Press: func() {
			for _, one := range waiting {
				t.remove(one)
			}
		}}}})
	}
	return rows
}
