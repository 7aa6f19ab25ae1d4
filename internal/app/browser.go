package app

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/asset"
)

const (
	maxPath = 1024
	// Of a folder's first maxRead entries, the first maxListed that matter are shown.
	maxRead, maxListed = 20_000, 500
)

// browser finds a file of some kinds.
type browser struct {
	title, words string
	extensions   []string
	// open takes the file, or says why not. openFolder, unless nil, does that for a whole folder.
	open, openFolder func(path string) error

	path    ui.Editor
	folder  string
	entries []entry
	problem string
}

type entry struct {
	name   string
	folder bool
}

// start shows a folder, or the working one if that cannot be read.
func (b *browser) start(folder string) {
	b.path.Limit = maxPath
	for _, folder := range []string{folder, "."} {
		if folder, err := filepath.Abs(folder); err == nil && b.folder == "" {
			b.list(folder)
		}
	}
}

func (l *lobby) browse(folder string, b browser) {
	l.browser = b
	l.browser.start(folder)
	l.openDialogue(b.title, 680, 520, "path", func(in ui.Rect) bool { return l.browser.draw(l.ui, in) })
}

// list goes into a folder.
func (b *browser) list(folder string) {
	if b.read(folder); b.folder == folder {
		b.path.SetText(strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator))
	}
}

// read shows a folder's own folders, and its files of the kind.
func (b *browser) read(folder string) {
	f, err := os.Open(folder)
	if err != nil {
		b.problem = panel.Sentence(fmt.Errorf("cannot %w", err))
		return
	}
	defer f.Close()
	// A folder that can be read only in part is listed in part.
	found, _ := f.ReadDir(maxRead)
	b.folder, b.entries, b.problem = folder, nil, ""
	for _, e := range found {
		if !strings.HasPrefix(e.Name(), ".") && (e.IsDir() || slices.Contains(b.extensions, strings.ToLower(filepath.Ext(e.Name())))) {
			b.entries = append(b.entries, entry{e.Name(), e.IsDir()})
		}
	}
	slices.SortFunc(b.entries, func(x, y entry) int {
		switch {
		case x.folder == y.folder:
			return cmp.Compare(strings.ToLower(x.name), strings.ToLower(y.name))
		case x.folder:
			return 1
		}
		return -1
	})
	b.entries = b.entries[:min(len(b.entries), maxListed)]
	if filepath.Dir(folder) != folder {
		b.entries = slices.Insert(b.entries, 0, entry{"..", true})
	}
}

// draw reports that a file was opened.
func (b *browser) draw(c *ui.Context, in ui.Rect) (opened bool) {
	c.Paragraph(&in, b.words, ui.Small.Sized(13))
	in.CutTop(10)
	row := in.Row(40, 10)
	button := row.CutRight(96)
	row.CutRight(8)
	before := b.path.Text()
	entered := c.Field("path", row, &b.path, "The file's path")
	if typed := expand(b.path.Text()); b.path.Text() != before && filepath.IsAbs(typed) && isFolder(typed) {
		// The list follows the typing, which it must leave as it is.
		b.read(filepath.Clean(typed))
	}
	if c.Button(button, "Open", ui.Primary) || entered {
		opened = b.choose(b.path.Text())
	}
	if b.openFolder != nil {
		foot := in.CutBottom(36)
		in.CutBottom(10)
		if c.Button(foot.CutRight(190), "Add this whole folder", ui.Plain) {
			opened = b.report(b.openFolder(b.folder))
		}
	}
	callout(c, &in, b.problem, palette.Bad)
	c.Scroll("files"+b.folder, in, func(in *ui.Rect) {
		folder := b.folder
		for _, e := range b.entries {
			row := in.CutTop(30)
			touch, ink := c.Key("file/"+e.name, row, ui.Quiet)
			row.CutLeft(6)
			label := e.name
			if mark := row.CutLeft(28).Centre(); e.name == ".." {
				c.Icon(ui.IconLeft, mark, 10, ink)
				label = "Up one folder"
			} else if e.folder {
				c.Icon(ui.IconRight, mark, 10, ink)
			} else {
				c.Border(ui.Around(mark, 11, 14), 2, 1.5, palette.Accent)
				ink = palette.Ink
			}
			if c.Text(row, label, ui.Body.In(ink)); touch.Clicked {
				opened = b.choose(filepath.Join(folder, e.name))
			}
		}
	})
	return opened
}

// choose goes into a folder, or opens a file.
func (b *browser) choose(typed string) (opened bool) {
	path := expand(typed)
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.folder, path)
	}
	path = filepath.Clean(path)
	if isFolder(path) {
		b.list(path)
		return false
	}
	b.path.SetText(path)
	if kind := strings.ToLower(filepath.Ext(path)); slices.Contains(asset.Extensions, kind) && !slices.Contains(b.extensions, kind) {
		return b.report(belongsInARoom(path))
	}
	return b.report(b.open(path))
}

// belongsInARoom refuses a model, a picture or a document anywhere else.
func belongsInARoom(path string) error {
	return fmt.Errorf("%s is added from inside a room. Host or join one, then press Add or drop the file on the window", filepath.Base(path))
}

// report shows an error, and says whether there was none.
func (b *browser) report(err error) bool {
	if err != nil {
		b.problem = panel.Sentence(err)
	}
	return err == nil
}

// expand reads a path as it is typed or pasted: in quotes, or from ~.
func expand(typed string) string {
	path := strings.Trim(typed, ` "'`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~") {
		return home + path[1:]
	}
	return path
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
