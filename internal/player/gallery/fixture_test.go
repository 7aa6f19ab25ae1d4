package gallery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

var red, blue, green = palette.RGB(0xFF0000), palette.RGB(0x0000FF), palette.RGB(0x00A000)

// store is a room's files. A fetch of one that is held waits, halfway.
type store struct {
	mu    sync.Mutex
	blobs map[view.Digest][]byte
	held  map[view.Digest]chan struct{}
	asked []view.Digest
}

func (s *store) put(data []byte) view.Digest {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blobs[view.DigestOf(data)] = data
	return view.DigestOf(data)
}

func (s *store) hold(digest view.Digest) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gate := make(chan struct{})
	s.held[digest] = gate
	return func() { close(gate) }
}

func (s *store) lose(digest view.Digest) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.blobs, digest)
	return s.blobs[digest]
}

func (s *store) fetches() []view.Digest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

func (s *store) Fetch(ctx context.Context, digest view.Digest, progress func(int64)) ([]byte, error) {
	s.mu.Lock()
	data, gate := s.blobs[digest], s.held[digest]
	s.asked = append(s.asked, digest)
	s.mu.Unlock()
	if gate != nil {
		if progress != nil {
			progress(int64(len(data) / 2))
		}
		select {
		case <-gate:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if data == nil {
		return nil, errors.New("the room has no such file")
	}
	return data, nil
}

// room is a view as the rules would make it, and a gallery that shows it to an eye at the origin.
type room struct {
	*Gallery
	*store
	t           testing.TB
	view, shown view.View
	lastStroke  uint32
}

func newRoom(t testing.TB) *room {
	r := &room{t: t, store: &store{blobs: map[view.Digest][]byte{}, held: map[view.Digest]chan struct{}{}}}
	r.Gallery = New(r.store)
	t.Cleanup(r.Close)
	return r
}

// inRoom runs a test on virtual time.
func inRoom(t *testing.T, test func(*testing.T, *room)) {
	synctest.Test(t, func(t *testing.T) { test(t, newRoom(t)) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// place stands an item some metres ahead, facing the eye.
func (r *room) place(item view.Item, ahead float32) *view.Item {
	item.ID = view.ThingID(100 + len(r.view.Items))
	r.view.Items = append(slices.Grow(r.view.Items, 64), item)
	r.view.Instances = append(r.view.Instances, view.Instance{
		ID: uint32(item.ID) * view.InstanceIDs, Pose: view.Pose{Position: item.Centre.Mul(item.Size).Sub(mgl32.Vec3{0, 0, ahead}), Rotation: mgl32.QuatIdent()},
		Scale: item.Half.Mul(item.Size), Colour: palette.Muted, Mesh: view.MeshBox,
	})
	return r.view.Item(item.ID)
}

func (r *room) board() *view.Item {
	return r.place(view.Item{Kind: view.BoardItem, Title: "Whiteboard", Half: mgl32.Vec3{0.5, 0.25, 0.001}, Size: 3}, 3)
}

func vector(p *pb.Point) mgl32.Vec3 {
	return mgl32.Vec3{float32(p.GetX()), float32(p.GetY()), float32(p.GetZ())}.Mul(1e-5)
}

// add converts a file, with the others that it names or with its pages, and places it.
func (r *room) add(name string, data []byte, ahead float32, others map[string]string, pages ...[]byte) (*view.Item, *pb.File) {
	a := must(asset.Convert(context.Background(), asset.Input{
		Name: name, Data: data, Pages: func(context.Context, []byte, func(int, int)) ([][]byte, []string, error) { return pages, nil, nil },
		Open: func(name string) ([]byte, error) {
			if other, found := others[name]; found {
				return []byte(other), nil
			}
			return nil, fs.ErrNotExist
		},
	}))
	for _, blob := range a.Blobs {
		r.put(blob)
	}
	item := view.Item{Kind: view.ItemKind(a.Add.Kind), Title: a.Add.Title, File: view.AsDigest(a.Add.File), Half: vector(a.Add.Half), Size: 2, Pages: len(pages)}
	return r.place(item, ahead), a.File
}

func (r *room) slides(count int) (*view.Item, *pb.File) {
	var pages [][]byte
	for i := range count {
		pages = append(pages, plain(32, 18, color.NRGBA{200, 200, uint8(i), 255}))
	}
	return r.add("slides.pdf", []byte("%PDF-1.7"), 3, nil, pages...)
}

func plain(width, height int, colour color.NRGBA) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, blank(width, height, colour))
	return file.Bytes()
}

func digestOf(sheet *pb.Sheet) view.Digest { return view.AsDigest(sheet.GetBlob().GetDigest()) }

// balls is an OBJ of two balls of radius 1, at x = -2 and 2, with 8 times the square of rows triangles in all.
func balls(rows int) (obj []byte) {
	for ball, name := range []string{"left", "right"} {
		obj = fmt.Appendf(obj, "o %s\n", name)
		for row := range rows + 1 {
			for column := range 2 * rows {
				up, round := math.Pi*float64(row)/float64(rows), math.Pi*float64(column)/float64(rows)
				obj = fmt.Appendf(obj, "v %.6f %.6f %.6f\n", float64(4*ball-2)+math.Sin(up)*math.Cos(round), math.Cos(up), math.Sin(up)*math.Sin(round))
			}
		}
		for i := range rows * 2 * rows {
			first := 1 + ball*(rows+1)*2*rows
			a, b := first+i, first+i/(2*rows)*2*rows+(i+1)%(2*rows)
			obj = fmt.Appendf(obj, "f %d %d %d %d\n", a, b, b+2*rows, a+2*rows)
		}
	}
	return obj
}

// draw adds a live stroke through some x and y, in hundred-thousandths. It also returns that as it is stored.
func (r *room) draw(on view.ThingID, page int, colour color.NRGBA, xy ...int32) *pb.Stroke {
	r.lastStroke++
	d := &pb.Draw{On: uint32(on), Page: uint32(page), Colour: uint32(colour.R)<<16 | uint32(colour.G)<<8 | uint32(colour.B), Width: 250}
	for x, y := int32(0), int32(0); len(xy) > 0; x, y, xy = xy[0], xy[1], xy[2:] {
		d.Points = append(d.Points, xy[0]-x, xy[1]-y, 0)
	}
	stored := &pb.Stroke{Id: r.lastStroke, Draw: d}
	strokes, _, err := wire.DecodeArchive(must(proto.Marshal(&pb.Archive{Strokes: []*pb.Stroke{stored}})))
	r.view.Strokes = append(r.view.Strokes, must(strokes, err)...)
	return stored
}

// archive moves the oldest live strokes into a stored file.
func (r *room) archive(strokes ...*pb.Stroke) view.Digest {
	digest := r.put(must(proto.Marshal(&pb.Archive{Strokes: strokes})))
	r.view.Archives = append(slices.Clip(r.view.Archives), view.Archive{File: digest, Strokes: view.Span{First: strokes[0].Id, Last: strokes[len(strokes)-1].Id}})
	r.view.Strokes = r.view.Strokes[len(strokes):]
	return digest
}

// scribble archives strokes like handwriting, of 30 points each.
func (r *room) scribble(on view.ThingID, count int) {
	random := rand.New(rand.NewPCG(1, 2))
	var batch []*pb.Stroke
	for i := range count {
		x, y, heading := random.Float64()*96e3-48e3, random.Float64()*46e3-23e3, random.Float64()*7
		var xy []int32
		for range 30 {
			heading += random.Float64() - 0.4
			x, y = x+200*math.Cos(heading), y+200*math.Sin(heading)
			xy = append(xy, int32(x), int32(y))
		}
		if batch = append(batch, r.draw(on, 0, []color.NRGBA{red, blue, green}[i%3], xy...)); len(batch) == 100 || i == count-1 {
			r.archive(batch...)
			batch = nil
		}
	}
}

func (r *room) frame() {
	r.shown.Set(&r.view)
	r.Show(&r.shown, mgl32.Vec3{})
}

// play shows a frame each 50 ms, and calls check, unless that is nil, after each.
func (r *room) play(d time.Duration, check func()) {
	for ; d > 0; d -= 50 * time.Millisecond {
		if r.frame(); check != nil {
			check()
		}
		synctest.Wait()
		time.Sleep(50 * time.Millisecond)
		r.view.Tick += 5
	}
}

func (r *room) settle() { r.play(400*time.Millisecond, nil) }

// meshes calls visit with the finest of all that is shown.
func (r *room) meshes(visit func(*view.Instance, *view.Mesh)) {
	var descend func(*view.Instance, *view.Model)
	descend = func(in *view.Instance, m *view.Model) {
		for _, finer := range m.Finer {
			descend(in, finer)
		}
		for i := 0; len(m.Finer) == 0 && i < len(m.Meshes); i++ {
			visit(in, m.Meshes[i])
		}
	}
	for i := range r.shown.Instances {
		if in := &r.shown.Instances[i]; in.Model != nil {
			descend(in, in.Model)
		}
	}
}

// pictures are those that a renderer is given.
func (r *room) pictures() (all []*view.Picture) {
	r.meshes(func(_ *view.Instance, m *view.Mesh) {
		if m.Material != nil && m.Material.Picture != nil {
			all = append(all, m.Material.Picture)
		}
	})
	return all
}

// seen is the colour of the foremost front face of a model at a point of the world's x and y, or zero.
func (r *room) seen(x, y float32) (colour color.NRGBA) {
	front := float32(-math.MaxFloat32)
	r.meshes(func(in *view.Instance, m *view.Mesh) {
		p := mgl32.Vec2{(x - in.Position[0]) / in.Scale[0], (y - in.Position[1]) / in.Scale[1]}
		for c := m.Indices; len(c) > 0; c = c[3:] {
			var weights [3]float32
			for i := range 3 {
				a, b := m.Vertices[c[(i+1)%3]].Position.Vec2().Sub(p), m.Vertices[c[(i+2)%3]].Position.Vec2().Sub(p)
				weights[i] = a[0]*b[1] - a[1]*b[0]
			}
			area, z := weights[0]+weights[1]+weights[2], in.Position[2]+m.Vertices[c[0]].Position[2]*in.Scale[2]
			if slices.Min(weights[:]) < 0 || area <= 0 || z < front {
				continue
			}
			found := opaque(m.Vertices[c[0]].Colour)
			if m.UVs != nil {
				uv, picture := m.UVs[c[0]].Mul(weights[0]).Add(m.UVs[c[1]].Mul(weights[1])).Add(m.UVs[c[2]].Mul(weights[2])).Mul(1/area), m.Material.Picture
				var pixels image.Image = picture.Pixels
				if picture.File != nil {
					pixels = must(png.Decode(bytes.NewReader(picture.File)))
				}
				found = color.NRGBAModel.Convert(pixels.At(int(uv[0]*float32(picture.Width)), int(uv[1]*float32(picture.Height)))).(color.NRGBA)
			}
			if found.A > 0 {
				colour, front = found, z
			}
		}
	})
	return colour
}

func (r *room) wantSeen(what string, x, y float32, want color.NRGBA) {
	r.t.Helper()
	if got := r.seen(x, y); got != want {
		r.t.Fatalf("%s: at tick %d the colour at %v, %v is %v, want %v", what, r.view.Tick, x, y, got, want)
	}
}

// cards are the titles and problems of those that are shown.
func (r *room) cards() (all []string) {
	pictures := r.pictures()
	r.lock()
	defer r.unlock()
	for k, t := range r.cache.tasks {
		if card, _ := t.value.(*face); k.kind == cardKind && card != nil && slices.Contains(pictures, card.picture) {
			all = append(all, k.text+"|"+k.detail)
		}
	}
	return all
}
