package drawlist

import (
	"cmp"
	"image"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// These times are in frames. A resource is in use for inUse after it was drawn, and is freed once nothing has had it for longUnused.
const inUse, sweepPeriod, longUnused = 4, 64, 600

const (
	// A frame uploads textures until it has sent this many bytes, which is a few tiles of ink or one page.
	uploadBytes = 6 << 20
	// Pictures are not begun while so many bytes are being decoded or wait for their upload, and only so many are decoded at once.
	decodingBytes, decoders = 48 << 20, 2
	// A picture of no more pixels than this, and with no file to decode, is uploaded by the frame that first has it, if that has bytes to spare.
	quickPixels = 640 * 640
	// samePlace is in metres.
	samePlace = 0.02
)

// Resource is a mesh or a texture in a renderer's own form.
type Resource interface{ Free() }

// Surface is the texture of a picture that moves.
type Surface interface {
	Resource
	// Patch replaces a part of one level.
	Patch(level int, part *image.RGBA)
}

// Device is the part of a renderer that makes resources.
type Device interface {
	// Cost is what a mesh takes from a budget and from a store's limits, in triangles.
	Cost(*view.Mesh) int
	// Load is given only meshes that have triangles, and whose indices and UVs fit their vertices.
	Load(*view.Mesh) Resource
	// TextureBytes includes the reductions.
	TextureBytes(size image.Point) int
	// Decode is called on another goroutine, unless the source has few pixels and no file. What it returns is called by the one that draws, at most once.
	Decode(from Source, size image.Point) (upload func() Resource, err error)
	// Surface makes one, of the picture's own size and with all its [Levels].
	Surface(*view.Picture) Surface
}

// Limits bound a store.
type Limits struct {
	// Triangles is the cost of the meshes that it keeps. It should be over twice the budget, since the coarser levels are kept too.
	// A frame loads finer levels until it has spent FrameTriangles.
	Triangles, FrameTriangles int
	// TextureBytes is all of its textures. As those in sight come near it, further pictures get smaller textures.
	TextureBytes int
}

// Store has the resources of models and pictures, by their addresses. It makes them a few at a time, and frees them when they are long unused.
type Store struct {
	device   Device
	meshes   cache[*view.Mesh]
	textures cache[Source]
	// slots are this frame's, and lastSlots the last one's.
	slots, lastSlots []slot

	frameTriangles, frame int
	// These count triangles, bytes and what is lacking, for this frame.
	loaded, sent, waiting int
	decoding              []decoding
	turns                 chan struct{}
}

type decoding struct {
	*entry
	// done gives nil if the picture is damaged.
	done chan func() Resource
}

// NewStore makes an empty store.
func NewStore(device Device, limits Limits) *Store {
	return &Store{
		device: device, frameTriangles: limits.FrameTriangles, turns: make(chan struct{}, decoders),
		meshes:   cache[*view.Mesh]{entries: map[*view.Mesh]*entry{}, limit: limits.Triangles},
		textures: cache[Source]{entries: map[Source]*entry{}, limit: limits.TextureBytes},
	}
}

// Next begins a frame, and uploads some of the pictures that have been decoded.
func (s *Store) Next() {
	s.frame, s.loaded, s.sent, s.waiting = s.frame+1, 0, 0, 0
	s.slots, s.lastSlots = s.lastSlots[:0], s.slots
	s.decoding = slices.DeleteFunc(s.decoding, func(d decoding) bool {
		if s.sent < uploadBytes && len(d.done) > 0 {
			s.upload(d.entry, <-d.done)
		}
		return !d.busy
	})
	if s.frame%sweepPeriod == 0 {
		s.meshes.sweep(s.frame - longUnused)
		s.textures.sweep(s.frame - longUnused)
	}
}

func (s *Store) upload(e *entry, upload func() Resource) {
	if e.busy = false; upload != nil {
		e.Resource, s.sent = upload(), s.sent+e.size
	}
}

// Waiting says whether this frame lacked a mesh or a texture that a later one will have.
func (s *Store) Waiting() bool { return s.waiting > 0 }

// Close frees all.
func (s *Store) Close() {
	for _, d := range s.decoding {
		d.busy = false
	}
	s.decoding = nil
	s.meshes.sweep(s.frame + 1)
	s.textures.sweep(s.frame + 1)
}

// load makes sure of some meshes, unless the frame has spent an allowance or the store is full.
func (s *Store) load(meshes []*view.Mesh, allowance int) bool {
	for _, m := range meshes {
		if s.meshes.use(m, s.frame) != nil || len(m.Indices) < 3 {
			continue
		}
		if s.loaded >= allowance {
			s.waiting++
			return false
		}
		cost := s.device.Cost(m)
		e := s.meshes.add(m, cost, s.frame)
		if e == nil {
			return false
		}
		if s.loaded += cost; check(m) == nil {
			e.Resource = s.device.Load(m)
		}
	}
	return true
}

// texture asks for a material's picture. One that is damaged, or that there is no room for, is settled with no resource.
func (s *Store) texture(m *view.Material) (e *entry, settled bool) {
	from := sourceOf(m)
	if from.Moving != nil {
		return s.surface(from), true
	}
	if e = s.textures.use(from, s.frame); e == nil {
		busy := 0
		for _, d := range s.decoding {
			busy += d.size
		}
		if quick := from.Pixels != nil && from.Width*from.Height <= quickPixels && s.sent < uploadBytes; quick || busy < decodingBytes {
			size, fits := s.sizeFor(from, m.Finish == view.Glowing)
			if !fits {
				return nil, true
			}
			e = s.decode(from, size, quick)
		}
	}
	if settled = e != nil && !e.busy; !settled {
		s.waiting++
	}
	return e, settled
}

// surface brings a moving picture's texture up to date. It is nil if there is no room for one.
func (s *Store) surface(from Source) *entry {
	e := s.textures.use(from, s.frame)
	if e == nil {
		if e = s.textures.add(from, s.device.TextureBytes(image.Pt(from.Width, from.Height)), s.frame); e == nil {
			return nil
		}
		e.Resource = s.device.Surface(from.Picture)
	}
	e.version = from.Moving.Changes(e.version, e.Resource.(Surface).Patch)
	return e
}

// sizeFor halves a picture until it fits. No picture takes all that is left, and a quarter is kept for unlit ones, since those are read.
func (s *Store) sizeFor(from Source, unlit bool) (size image.Point, fits bool) {
	share := s.textures.spare(s.frame) / 2
	if !unlit {
		share = (2*share - s.textures.limit/4) / 4
	}
	if size = image.Pt(from.Width, from.Height); min(size.X, size.Y) < 1 || max(size.X, size.Y) > view.MaxPictureSide {
		return size, false
	}
	for s.device.TextureBytes(size) > share && size != Halved(size) {
		size = Halved(size)
	}
	return size, s.device.TextureBytes(size) <= share
}

// decode makes a texture at once, or begins to. A damaged picture leaves its mesh plain.
func (s *Store) decode(from Source, size image.Point, atOnce bool) *entry {
	e := s.textures.add(from, s.device.TextureBytes(size), s.frame)
	if atOnce {
		upload, _ := s.device.Decode(from, size)
		s.upload(e, upload)
		return e
	}
	d := decoding{e, make(chan func() Resource, 1)}
	e.busy, s.decoding = true, append(s.decoding, d)
	go func() {
		s.turns <- struct{}{}
		defer func() { <-s.turns }()
		upload, _ := s.device.Decode(from, size)
		d.done <- upload
	}()
	return e
}

// slot is where a mesh was drawn with a texture.
type slot struct {
	position, scale, corner mgl32.Vec3
	Source
}

// textureOn returns a mesh's texture or, while that is not ready, the one that the last frame drew in the same place.
// So a new page or a new tile of ink never flickers. It is nil if there is neither.
func (s *Store) textureOn(in *view.Instance, m *view.Mesh) *entry {
	here := slot{in.Position, in.Scale, m.Vertices[0].Position, sourceOf(m.Material)}
	e, settled := s.texture(m.Material)
	for i := 0; !settled && i < len(s.lastSlots); i++ {
		if last := &s.lastSlots[i]; last.corner == here.corner && last.scale == here.scale && last.Clear == here.Clear && last.position.Sub(here.position).Len() < samePlace {
			here.Source = last.Source
			e, settled = s.textures.use(last.Source, s.frame), true
		}
	}
	if e == nil || e.Resource == nil {
		return nil
	}
	s.slots = append(s.slots, here)
	return e
}

// keep saves the textures of a model's coarsest level from the sweep, so that they are there when the player looks back.
func (s *Store) keep(model *view.Model) {
	if s.frame%sweepPeriod != 0 {
		return
	}
	for _, m := range model.Meshes {
		if pictured(m) {
			if e := s.textures.entries[sourceOf(m.Material)]; e != nil {
				e.kept = s.frame
			}
		}
	}
	for i := 0; len(model.Meshes) == 0 && i < len(model.Finer); i++ {
		s.keep(model.Finer[i])
	}
}

// cache holds resources whose sizes never add up to more than its limit.
type cache[K comparable] struct {
	entries           map[K]*entry
	size, limit, made int
}

type entry struct {
	Resource
	// number is its place in the order of their making.
	number, size int
	// used is the last frame that drew it, and kept the last that had it at all.
	used, kept int
	busy       bool
	// version is what a surface has of its picture.
	version uint64
}

func (e *entry) idle(frame int) bool { return !e.busy && e.used < frame-inUse }

func (c *cache[K]) use(key K, frame int) *entry {
	e := c.entries[key]
	if e != nil {
		e.used, e.kept = frame, frame
	}
	return e
}

// spare is the room that is free or could be made so.
func (c *cache[K]) spare(frame int) int {
	spare := c.limit
	for _, e := range c.entries {
		if !e.idle(frame) {
			spare -= e.size
		}
	}
	return spare
}

// add returns nil if there is no room even without all that is idle.
func (c *cache[K]) add(key K, size, frame int) *entry {
	if c.size+size > c.limit {
		var idle []K
		for key, e := range c.entries {
			if e.idle(frame) {
				idle = append(idle, key)
			}
		}
		slices.SortFunc(idle, func(a, b K) int { return cmp.Compare(c.entries[a].used, c.entries[b].used) })
		// Freeing an eighth more spares the next few this search.
		for ; len(idle) > 0 && c.size+size > c.limit-c.limit/8; idle = idle[1:] {
			c.free(idle[0])
		}
	}
	if c.size+size > c.limit {
		return nil
	}
	c.size, c.made = c.size+size, c.made+1
	c.entries[key] = &entry{number: c.made, size: size, used: frame, kept: frame}
	return c.entries[key]
}

func (c *cache[K]) sweep(before int) {
	for key, e := range c.entries {
		if !e.busy && e.kept < before {
			c.free(key)
		}
	}
}

func (c *cache[K]) free(key K) {
	e := c.entries[key]
	if c.size -= e.size; e.Resource != nil {
		e.Free()
	}
	delete(c.entries, key)
}
