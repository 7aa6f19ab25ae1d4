package app

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/render"
)

// window joins the app to Ebitengine. Nothing else in this package needs a display.
type window struct {
	app   *app
	pacer *render.Pacer

	widgets ui.Devices
	devices devices
	size    image.Point
	density float32
	title   string

	opened, fullscreen bool
	// drawn is the size of the last frame that was drawn.
	drawn image.Point
	// end is what Update returns once a screenshot has been tried.
	end error
}

func (w *window) configure() {
	s := &w.app.settings
	ebiten.SetWindowTitle("Tandem")
	ebiten.SetWindowIcon(icons())
	size := image.Pt(s.Width, s.Height)
	if monitor := ebiten.Monitor(); monitor != nil {
		size = fit(size, image.Pt(monitor.Size()))
	}
	ebiten.SetWindowSize(size.X, size.Y)
	ebiten.SetWindowClosingHandled(true)
	ebiten.SetWindowSizeLimits(ui.MinWidth*2/3, ui.MinHeight*2/3, -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetScreenClearedEveryFrame(false)
	ebiten.SetTPS(ebiten.SyncWithFPS)
}

// fit shrinks a window that is larger than the screen, and then leaves room for a title bar and a task bar.
func fit(window, screen image.Point) image.Point {
	if screen.X <= 0 || screen.Y <= 0 || window.X <= screen.X && window.Y <= screen.Y {
		return window
	}
	return image.Pt(min(window.X, screen.X*9/10), min(window.Y, screen.Y*85/100))
}

// Layout asks for one pixel for each of the display's, so that text is sharp.
func (w *window) Layout(width, height int) (int, int) {
	x, y := w.LayoutF(float64(width), float64(height))
	return int(x), int(y)
}

func (w *window) LayoutF(width, height float64) (float64, float64) {
	density := ebiten.Monitor().DeviceScaleFactor()
	w.density = float32(density)
	w.size = image.Pt(max(1, int(math.Round(width*density))), max(1, int(math.Round(height*density))))
	return float64(w.size.X), float64(w.size.Y)
}

func (w *window) Update() error {
	a := w.app
	w.opened = true
	switch {
	case w.end != nil:
		return w.end
	case a.quit || a.ctx.Err() != nil:
		return ebiten.Termination
	case a.fatal != nil:
		return a.fatal
	}
	// Pace may sleep, so it comes before the input is read and adds nothing to the input's lag.
	if a.room != nil {
		a.room.pace(w.pacer.Pace(w.size.Y))
	}
	in := w.widgets.Read(w.size, w.density)
	if in.Take(ebiten.KeyF11) {
		a.settings.Fullscreen = !a.settings.Fullscreen
	}
	used := w.devices.read(w.density, !a.ui.Covered() && !a.ui.OnWidget(in.Pointer))
	a.gamepad, a.focused = used.Gamepad(a.gamepad), ebiten.IsFocused()
	if ebiten.IsWindowBeingClosed() {
		if a.exit(toDesktop); a.asking != noExit && ebiten.IsWindowMinimized() {
			ebiten.RestoreWindow()
		}
	}
	a.frame(in, new(used.Intent()))
	w.widgets.Follow(&a.ui)
	w.follow()
	return nil
}

// follow makes the real window what the app wants it to be.
func (w *window) follow() {
	a := w.app
	mode, title := ebiten.CursorModeVisible, "Tandem"
	if a.room != nil {
		title = a.room.stage.Title + " · Tandem"
		if a.room.play.captures() {
			mode = ebiten.CursorModeCaptured
		}
	}
	if mode != ebiten.CursorMode() {
		ebiten.SetCursorMode(mode)
	}
	if title != w.title {
		w.title = title
		ebiten.SetWindowTitle(title)
	}
	ebiten.SetCursorShape(a.ui.Cursor)
	if a.settings.Fullscreen != w.fullscreen {
		w.fullscreen = a.settings.Fullscreen
		ebiten.SetFullscreen(w.fullscreen)
	} else if w.size != w.drawn && !ebiten.IsFullscreen() && !ebiten.IsWindowMaximized() {
		a.settings.Width, a.settings.Height = ebiten.WindowSize()
	}
}

func (w *window) Draw(screen *ebiten.Image) {
	a, r := w.app, w.app.room
	if r == nil {
		a.drawWarmUp()
		if w.drawn != w.size || a.ui.Changed() {
			screen.Fill(palette.Backdrop)
			a.ui.Draw(screen)
		}
		w.drawn = w.size
		return
	}
	w.drawn = w.size
	shoot := a.options.Screenshot != "" && w.end == nil && time.Since(r.entered) >= a.options.After
	if shoot {
		r.renderer.Scale = 0
	}
	r.drawWorld(screen)
	a.ui.Draw(screen)
	if shoot {
		if w.end = save(screen, a.options.Screenshot); w.end == nil {
			w.end = ebiten.Termination
		}
	}
}

// DrawFinalScreen copies with no blending, which software OpenGL does much faster.
func (*window) DrawFinalScreen(screen ebiten.FinalScreen, frame *ebiten.Image, place ebiten.GeoM) {
	screen.DrawImage(frame, &ebiten.DrawImageOptions{GeoM: place, Blend: ebiten.BlendCopy})
}

func save(screen *ebiten.Image, path string) error {
	picture := image.NewRGBA(screen.Bounds())
	screen.ReadPixels(picture.Pix)
	var file bytes.Buffer
	err := png.Encode(&file, picture)
	if err == nil {
		err = os.WriteFile(path, file.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("the screenshot could not be saved: %w", err)
	}
	return nil
}
