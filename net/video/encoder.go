package video

import (
	"cmp"
	"errors"
	"image"
	"maps"
)

const (
	// A screen's photographs are first sent at roughQuality, since they may be moving.
	roughQuality, fineQuality, cameraQuality, lastQuality = 45, 85, 60, 20
	// settleAfter is how many frames a patch may stay rough, or partly covered. What it hides would otherwise reach newcomers.
	settleAfter = 20
)

// Encoder turns one feed's frames into pictures. Set its Kind before the first.
type Encoder struct {
	Kind Kind
	// JPEG, unless nil, replaces image/jpeg, as with a browser's own. Quality is from 1 to 100.
	JPEG func(img *image.RGBA, quality int) ([]byte, error)

	picture    *Picture
	grid, last grid
	patches    map[patchID]*madePatch
	made       patchID
	png        pngWriter
}

// madePatch is what an encoder knows of one of its patches.
type madePatch struct {
	*Patch
	// left is its place in the picture, since patches move only up and down.
	left  int
	rough bool
	// shown counts its pixels that are in the picture, and unsettled the frames in which it has been rough or partly covered.
	shown, unsettled int
}

// Encode returns a frame as a picture: the same pointer as before if nothing has changed. It ignores alpha, and keeps no reference to
// the frame, whose size must be one that [Kind.Fit] allows. Go on calling it while a screen is still, which sharpens its photographs.
func (e *Encoder) Encode(frame *image.RGBA) (*Picture, error) {
	size := frame.Rect.Size()
	if w, h := e.Kind.Fit(size.X, size.Y); image.Pt(w, h) != size {
		return newPicture(e.Kind, size, nil)
	}
	frame = &image.RGBA{Pix: frame.Pix, Stride: frame.Stride, Rect: image.Rectangle{Max: size}}
	e.grid, e.last = e.last, e.grid
	e.grid.read(frame)
	changed := e.picture == nil || e.last.size != size || e.grid.reuse(&e.last)
	var err error
	switch {
	case e.Kind == Screen:
		e.picture, err = e.encodeScreen(frame, changed)
	case changed:
		e.picture, err = e.encodeWhole(frame, cameraQuality)
	}
	return e.picture, err
}

func (e *Encoder) encodeScreen(frame *image.RGBA, changed bool) (*Picture, error) {
	picture, err := e.mend(frame, changed)
	if err != nil {
		// Scraps of old patches have filled the picture, so it starts afresh.
		e.grid.assign(frame.Rect, 0)
		picture, err = e.mend(frame, true)
	}
	if err != nil {
		return e.encodeWhole(frame, lastQuality)
	}
	return picture, nil
}

// encodeWhole makes one JPEG, of which a camera's every pixel is new anyway.
func (e *Encoder) encodeWhole(frame *image.RGBA, quality int) (*Picture, error) {
	clear(e.patches)
	if err := e.addPatch(frame, frame.Rect, quality); err != nil {
		return nil, err
	}
	e.patches[e.made].rough = false
	return e.assemble(e.grid.blocks())
}

// mend makes patches for the cells that have none, and replaces some that are unsettled.
func (e *Encoder) mend(frame *image.RGBA, changed bool) (_ *Picture, err error) {
	if changed {
		for _, r := range e.grid.regions(frame) {
			err = cmp.Or(err, e.addPatch(frame, r.Rectangle, qualityIf(r.photo, roughQuality)))
		}
	}
	if err != nil {
		return nil, err
	}
	blocks, budget := e.grid.blocks(), maxRegion
	wasteful := e.survey(blocks) > area(e.grid.size)*3/2
	for _, b := range blocks {
		// Exactly the block is replaced, so that no other patch comes to be covered.
		if p := e.patches[b.from]; p.unsettled > settleAfter && budget > 0 || wasteful && 3*p.shown < area(p.Size) {
			changed, budget = true, budget-area(b.Size())
			err = cmp.Or(err, e.addPatch(frame, b.Rectangle, qualityIf(p.IsJPEG(), fineQuality)))
		}
	}
	if err != nil || !changed {
		return e.picture, err
	}
	return e.assemble(e.grid.blocks())
}

// qualityIf returns 0, which stands for PNG, for text.
func qualityIf(photo bool, quality int) int {
	if photo {
		return quality
	}
	return 0
}

// survey forgets the patches that are no longer shown, ages the rest, and returns how many pixels those have.
func (e *Encoder) survey(blocks []block) (pixels int) {
	for _, p := range e.patches {
		p.shown = 0
	}
	for _, b := range blocks {
		e.patches[b.from].shown += area(b.Size())
	}
	maps.DeleteFunc(e.patches, func(_ patchID, p *madePatch) bool { return p.shown == 0 })
	for _, p := range e.patches {
		if pixels += area(p.Size); p.rough || p.shown < area(p.Size) {
			p.unsettled++
		}
	}
	return pixels
}

func (e *Encoder) addPatch(frame *image.RGBA, r image.Rectangle, quality int) (err error) {
	var data []byte
	switch part := frame.SubImage(r).(*image.RGBA); {
	case quality == 0:
		data = e.png.write(part)
	case e.JPEG != nil:
		data, err = e.JPEG(part, quality)
	default:
		data, err = writeJPEG(part, quality)
	}
	patch, unreadable := readPatch(data)
	if err = cmp.Or(err, unreadable); err != nil {
		return err
	} else if patch.Size != r.Size() {
		return errors.New("the JPEG compressor changed an image's size")
	}
	if e.made++; e.patches == nil {
		e.patches = map[patchID]*madePatch{}
	}
	e.patches[e.made] = &madePatch{Patch: patch, left: r.Min.X, rough: quality == roughQuality}
	e.grid.assign(r, e.made)
	return nil
}

func (e *Encoder) assemble(blocks []block) (*Picture, error) {
	places := make([]Place, len(blocks))
	for i, b := range blocks {
		p := e.patches[b.from]
		places[i] = Place{b.Rectangle, p.Patch, b.Min.Sub(image.Pt(p.left, int(b.top)))}
	}
	return newPicture(e.Kind, e.grid.size, places)
}
