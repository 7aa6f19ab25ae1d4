package app

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/ui"
	"github.com/tandem-vr/tandem/scene"
)

const (
	maxPath = 1024
	// Of a folder's first maxRead entries, the first maxListed that matter are shown.
	maxRead, maxListed = 20_000, 500
)

// browser finds the user's own world file.
type browser struct {
	path    ui.Editor
	folder  string
	entries []entry
	problem string
}

type entry struct {
	name   string
	folder bool
}

func (l *lobby) openBrowser() {
	b, file := &l.browser, l.app.settings.WorldFile
	*b = browser{path: ui.Editor{Limit: maxPath}}
	folder, _ := filepath.Abs(filepath.Dir(file))
	if b.list(folder); file != "" {
		b.path.Reset(file)
	}
	l.dialogue = l.drawBrowser
	l.ui.Focus("path")
}

// list shows a folder's own folders and TOML files.
func (b *browser) list(folder string) {
	f, err := os.Open(folder)
	if err != nil {
		b.problem = sentence(fmt.Errorf("cannot %w", err))
		return
	}
	defer f.Close()
	// A folder that can be read only in part is listed in part.
	found, _ := f.ReadDir(maxRead)
	b.folder, b.entries, b.problem = folder, nil, ""
	b.path.SetText(strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator))
	for _, e := range found {
		if !strings.HasPrefix(e.Name(), ".") && (e.IsDir() || strings.EqualFold(filepath.Ext(e.Name()), ".toml")) {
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

func (l *lobby) drawBrowser() {
	c, b := l.ui, &l.browser
	in, closed := c.Dialogue("Your own world", 680, 520)
	c.Paragraph(&in, "Choose a world's TOML file. Whoever joins gets it, and its meshes, from the relay.", ui.Small.Sized(13))
	in.CutTop(10)
	row := in.Row(40, 10)
	button := row.CutRight(96)
	row.CutRight(8)
	if entered := c.Field("path", row, &b.path, "The file's path"); c.Button(button, "Open", ui.Primary) || entered {
		l.choose(b.path.Text())
	}
	if b.problem != "" {
		callout(c, &in, b.problem, ui.Bad)
	}
	c.Scroll("files"+b.folder, in, func(in *ui.Rect) {
		folder := b.folder
		for _, e := range b.entries {
			row := in.CutTop(30)
			touch, ink := c.Key("file/"+e.name, row, ui.Quiet)
			row.CutLeft(6)
			if mark := row.CutLeft(28).Centre(); e.folder {
				c.Icon(ui.IconRight, mark, 10, ink)
			} else {
				c.Border(ui.Around(mark, 11, 14), 2, 1.5, ui.Accent)
				ink = ui.Ink
			}
			if c.Text(row, e.name, ui.Body.In(ink)); touch.Clicked {
				l.choose(filepath.Join(folder, e.name))
			}
		}
	})
	if closed {
		l.dialogue = nil
	}
}

// choose goes into a folder, or checks a world file and makes it the chosen world.
func (l *lobby) choose(typed string) {
	b, path := &l.browser, strings.Trim(typed, ` "'`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~") {
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.folder, path)
	}
	path = filepath.Clean(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		b.list(path)
		return
	}
	b.path.SetText(path)
	if _, err := scene.Load(path); err != nil {
		b.problem = sentence(err)
		return
	}
	s := &l.app.settings
	s.World, s.WorldFile, l.dialogue = ownWorld, path, nil
	l.worlds.load(path)
}
