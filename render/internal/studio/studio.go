// Package studio lets tests and the preview program draw from ordinary code.
package studio

import (
	"image"

	"github.com/hajimehoshi/ebiten/v2"
)

// Studio is a hidden window that draws one job a frame.
type Studio struct {
	jobs chan func()
}

// Run calls work on another goroutine, and returns when it has. It can be
// called once, from the main goroutine.
func Run(work func(*Studio)) error {
	s := &Studio{make(chan func())}
	go func() {
		defer close(s.jobs)
		work(s)
	}()
	ebiten.SetWindowSize(64, 64)
	ebiten.SetWindowVisible(false)
	ebiten.SetVsyncEnabled(false)
	ebiten.SetTPS(ebiten.SyncWithFPS)
	return ebiten.RunGame(game{s})
}

// Frame calls draw in a frame of its own, and waits for it.
func (s *Studio) Frame(draw func()) {
	done := make(chan struct{})
	s.jobs <- func() {
		defer close(done)
		draw()
	}
	<-done
}

// Shoot returns what draw puts on an image of a size.
func (s *Studio) Shoot(size image.Point, draw func(*ebiten.Image)) *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: size})
	s.Frame(func() {
		dst := ebiten.NewImageWithOptions(picture.Rect, &ebiten.NewImageOptions{Unmanaged: true})
		defer dst.Deallocate()
		draw(dst)
		dst.ReadPixels(picture.Pix)
	})
	return picture
}

type game struct{ *Studio }

func (g game) Update() error {
	job, more := <-g.jobs
	if !more {
		return ebiten.Termination
	}
	job()
	return nil
}

func (game) Draw(*ebiten.Image) {}

func (game) Layout(width, height int) (int, int) { return width, height }
