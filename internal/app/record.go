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

// ownRecording is this player's own recording of the room.
type ownRecording struct {
	*visit
	recorder *recording.Recorder
	began    time.Time
	// saved is the file of the last one, and problem is why it ended or never began.
	saved, problem string
}

func (a *app) recordings() string { return filepath.Join(a.dir, "recordings") }

func (o *ownRecording) record(path string) (err error) {
	o.began, o.saved, o.problem = o.now, "", ""
	o.recorder, err = recording.Start(o.client, path)
	return err
}

func (o *ownRecording) startRecording() {
	dir := o.app.recordings()
	name := "room"
	if world := o.client.World(); world != nil {
		name = world.Name()
	}
	name = fmt.Sprintf("%s %s%s", name, time.Now().Format("2006-01-02 15.04.05"), recording.Extension)
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		// The world's name comes from its host.
		err = o.record(filepath.Join(dir, filepath.Base(name)))
	}
	if err != nil {
		o.problem = panel.Sentence(err)
	}
}

func (o *ownRecording) stopRecording() {
	if o.recorder == nil {
		return
	}
	if err := o.recorder.Stop(); err != nil {
		o.problem = panel.Sentence(err)
		o.notices.Add(o.now, o.problem, palette.Bad)
	}
	o.recorder, o.saved = nil, o.recorder.Path()
}

// watchRecording notices a recording that ended by itself, as on a full disk.
func (o *ownRecording) watchRecording() {
	if recorder := o.recorder; recorder != nil && closed(recorder.Done()) {
		o.stopRecording()
	}
}

func (o *ownRecording) drawRecorders(area *ui.Rect) {
	words := o.pages.Recorders()
	if words == "" {
		return
	}
	c, pill := o.ui, area.Row(28, 8)
	c.Box(pill, 14, palette.Alert)
	c.Disc(pill.CutLeft(28).Centre().Add(ui.Pt(3, 0)), 4.5, palette.White)
	pill.CutRight(14)
	if o.recorder != nil {
		pill.CutRight(c.Text(pill, panel.Clock(o.now.Sub(o.began)), ui.Small.In(palette.White).Righted()) + 6)
	}
	c.Text(pill, words, ui.Strong.Sized(12.5).In(palette.White))
}

func (o *ownRecording) drawRecord(in *ui.Rect) {
	c := o.ui
	section(c, in, "Record the room", "A recording holds all that happens, to watch again from any side. Everyone sees that it is running, and it has the voices, screens and cameras only of those who agree.")
	if !o.can.act {
		callout(c, in, "Only a player can record, since everyone must see who does.", palette.Blue)
		return
	}
	row := in.Row(40, 14)
	if o.recorder == nil {
		if c.NamedButton("record", row.CutLeft(170), "Start recording", ui.Primary) {
			o.startRecording()
		}
	} else {
		if c.NamedButton("record", row.CutLeft(170), "Stop recording", ui.Danger) {
			o.stopRecording()
		}
		c.Text(row.Inset(14, 0), panel.Clock(o.now.Sub(o.began)), ui.Heading)
	}
	callout(c, in, o.problem, palette.Bad)
	if o.saved != "" {
		c.Paragraph(in, "It is saved here. To see it, choose “Watch a recording” in the lobby.", ui.Body)
		in.CutTop(6)
		o.drawCopyable(in, o.saved, "Copy the path", ui.Plain)
	}
	o.drawRows(in, o.pages.Consent())
}
