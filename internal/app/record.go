package app

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/recording"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// taping is this player's own recording of the room.
type taping struct {
	*visit
	recorder *recording.Recorder
	began    time.Time
	// saved is the file of the last one, and problem is why it ended or never began.
	saved, problem string
}

func (a *app) recordings() string { return filepath.Join(a.dir, "recordings") }

func (t *taping) record(path string) (err error) {
	t.began, t.saved, t.problem = t.now, "", ""
	t.recorder, err = recording.Start(t.client, path)
	return err
}

func (t *taping) startRecording() {
	dir := t.app.recordings()
	name := "room"
	if world := t.client.World(); world != nil {
		name = world.Name()
	}
	name = fmt.Sprintf("%s %s%s", name, time.Now().Format("2006-01-02 15.04.05"), recording.Extension)
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		// The world's name comes from its host.
		err = t.record(filepath.Join(dir, filepath.Base(name)))
	}
	if err != nil {
		t.problem = panel.Sentence(err)
	}
}

func (t *taping) stopRecording() {
	if t.recorder == nil {
		return
	}
	if err := t.recorder.Stop(); err != nil {
		t.problem = panel.Sentence(err)
		t.notices.Add(t.now, t.problem, palette.Bad)
	}
	t.recorder, t.saved = nil, t.recorder.Path()
}

// watchRecording notices a recording that ended by itself, as on a full disk.
func (t *taping) watchRecording() {
	if recorder := t.recorder; recorder != nil && closed(recorder.Done()) {
		t.stopRecording()
	}
}

func (t *taping) drawRecorders(area *ui.Rect) {
	words := t.panel().Recorders()
	if words == "" {
		return
	}
	c, pill := t.ui, area.Row(28, 8)
	c.Box(pill, 14, palette.Fade(palette.RGB(0xB3262E), 0.92))
	c.Disc(pill.CutLeft(28).Centre().Add(ui.Pt(3, 0)), 4.5, palette.White)
	pill.CutRight(14)
	if t.recorder != nil {
		pill.CutRight(c.Text(pill, panel.Clock(t.now.Sub(t.began)), ui.Small.In(palette.White).Righted()) + 6)
	}
	c.Text(pill, words, ui.Strong.Sized(12.5).In(palette.White))
}

func (t *taping) drawRecord(in *ui.Rect) {
	c := t.ui
	section(c, in, "Record the room", "A recording holds all that happens, to watch again from any side. Everyone sees that it is running, and it has the voices only of those who agree.")
	if !t.can.act {
		callout(c, in, "Only a player can record, since everyone must see who does.", palette.Blue)
		return
	}
	row := in.Row(40, 14)
	if t.recorder == nil {
		if c.NamedButton("record", row.CutLeft(170), "Start recording", ui.Primary) {
			t.startRecording()
		}
	} else {
		if c.NamedButton("record", row.CutLeft(170), "Stop recording", ui.Danger) {
			t.stopRecording()
		}
		c.Text(row.Inset(14, 0), panel.Clock(t.now.Sub(t.began)), ui.Heading)
	}
	callout(c, in, t.problem, palette.Bad)
	if t.saved != "" {
		c.Paragraph(in, "It is saved here. To see it, choose “Watch a recording” in the lobby.", ui.Body)
		in.CutTop(6)
		t.drawCopyable(in, t.saved, "Copy the path", ui.Plain)
	}
	t.drawRows(in, t.pages.Consent())
}
