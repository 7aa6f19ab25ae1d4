package asset

import (
	"errors"
	"fmt"
	"math"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/sheet"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// ReadSheet checks a texture, a picture or a page against its description. It decodes no pixels.
func ReadSheet(described *pb.Sheet, data []byte) (*view.Picture, error) {
	s, err := checked(data)
	if err != nil {
		return nil, fmt.Errorf("a stored picture cannot be shown: %w", err)
	} else if uint32(s.Width) != described.GetWidth() || uint32(s.Height) != described.GetHeight() {
		return nil, fmt.Errorf("a stored picture is %d by %d pixels, which is not as described", s.Width, s.Height)
	}
	return &view.Picture{Width: s.Width, Height: s.Height, File: s.Data}, nil
}

func checked(data []byte) (sheet.Sheet, error) {
	s, err := sheet.Bare(data)
	if err == nil && max(s.Width, s.Height) > view.MaxPictureSide {
		err = fmt.Errorf("it is more than %d pixels a side", view.MaxPictureSide)
	}
	return s, err
}

func (c *converter) storeSheet(s sheet.Sheet) *pb.Sheet {
	return &pb.Sheet{Blob: c.store(s.Data), Width: uint32(s.Width), Height: uint32(s.Height)}
}

func (c *converter) picture() error {
	s, err := sheet.Fit(c.Data, view.MaxPictureSide, false)
	if err != nil {
		return err
	} else if s.Animated {
		c.warn("Animation was left out.")
	}
	c.flat(pb.ItemKind_ITEM_KIND_PICTURE, c.storeSheet(s))
	return nil
}

func (c *converter) document() error {
	if c.Pages == nil {
		return errors.New("a PDF cannot be added from here; export its pages as PNG")
	}
	files, warnings, err := c.Pages(c.ctx, c.Data, func(done, total int) {
		_ = c.report(readShare + (1-readShare)*float32(done)/float32(max(total, done, 1))) // The renderer has the context too.
	})
	if err != nil {
		return err
	} else if len(files) == 0 || len(files) > MaxPages {
		return fmt.Errorf("it has %d pages, and may have from 1 to %d", len(files), MaxPages)
	}
	for _, warning := range warnings {
		c.warn("%s", warning)
	}
	pages := make([]*pb.Sheet, len(files))
	for i, file := range files {
		s, err := checked(file)
		if err != nil {
			return fmt.Errorf("page %d: %w", i+1, err)
		}
		pages[i] = c.storeSheet(s)
	}
	c.flat(pb.ItemKind_ITEM_KIND_DOCUMENT, pages...)
	return nil
}

// flat gives an item the shape that most of its pages have.
func (c *converter) flat(kind pb.ItemKind, pages ...*pb.Sheet) {
	var usual vec.Vec
	counts := map[vec.Vec]int{}
	for _, page := range pages {
		size := vec.New(float64(page.GetWidth()), float64(page.GetHeight()), 0)
		if counts[size]++; counts[size] > counts[usual] {
			usual = size
		}
	}
	c.File.Pages, c.Add.Kind, c.Add.Pages = pages, kind, uint32(len(pages))
	c.Add.Half = point(usual.Scale(0.5 / max(usual.X, usual.Y)))
	c.Add.Half.X, c.Add.Half.Y = max(c.Add.Half.X, 1), max(c.Add.Half.Y, 1)
}

// point is from a frame's unit.
func point(v vec.Vec) *pb.Point {
	const steps = 100_000
	return &pb.Point{X: int32(math.Round(v.X * steps)), Y: int32(math.Round(v.Y * steps)), Z: int32(math.Round(v.Z * steps))}
}
