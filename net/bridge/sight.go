package bridge

import (
	"image"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// SheetSize is the width and height, in pixels, of the texture from which quads are cut.
const SheetSize = 2048

const (
	// viewBudget is in bytes: at 60 views a second, 8 Mbit/s at the very most.
	viewBudget = 16 << 10
	// mostUnseen is how many sights a bridge may be behind.
	mostUnseen = 12
)

// Sight is one moment for bridges to draw.
type Sight struct {
	Stage *view.Stage
	// View has avatars among its instances.
	View *view.View
	// Eye is where in the world the player's head is. What is near it is sent first.
	Eye mgl32.Vec3
	// Overlay must not be changed afterwards.
	Overlay *pb.Overlay
	// Files, unless nil, has the files that the view names, for bridges to fetch.
	Files asset.Source
	// Video, unless nil, has its shared screens and cameras, for bridges to watch.
	Video video.Source
}

// sheet is the texture, the encoded stage and the room's files and video, which are the same for every bridge.
type sheet struct {
	sync.Mutex
	// patches are in the order painted. The last has the number painted.
	patches []patch
	painted uint64
	stage   *view.Stage
	encoded *pb.Stage
	files   asset.Source
	video   video.Source
}

type patch struct {
	number uint64
	bounds image.Rectangle
	*pb.Patch
}

// feed records what one bridge has been sent, so that it is sent only what has changed.
type feed struct {
	stage   *view.Stage
	writer  wire.Writer
	painted uint64
	// cut is true if a sight that this bridge skipped had a cut, which the next must then carry.
	cut bool
}

// Paint replaces the part of the sheet that is within an image's bounds. Bridges
// get it with their next sight. Paint the same few rectangles again and again:
// a patch is kept, for bridges yet to come, until one covers it.
func (s *Server) Paint(picture *image.RGBA) {
	bounds := picture.Rect.Intersect(image.Rect(0, 0, SheetSize, SheetSize))
	if bounds.Empty() {
		return
	}
	pixels := wire.EncodeImage(picture.Pix[picture.PixOffset(bounds.Min.X, bounds.Min.Y):], picture.Stride, bounds.Dx(), bounds.Dy())
	s.sheet.Lock()
	defer s.sheet.Unlock()
	s.sheet.patches = slices.DeleteFunc(s.sheet.patches, func(old patch) bool { return old.bounds.In(bounds) })
	s.sheet.painted++
	s.sheet.patches = append(s.sheet.patches, patch{s.sheet.painted, bounds, &pb.Patch{Left: uint32(bounds.Min.X), Top: uint32(bounds.Min.Y), Image: pixels}})
}

// Show sends a sight to the bridges that want views. It never waits: a bridge
// that is behind skips it, and later gets all that has changed.
func (s *Server) Show(sight Sight) {
	s.sheet.Lock()
	defer s.sheet.Unlock()
	s.sheet.files, s.sheet.video = sight.Files, sight.Video
	for _, c := range s.connected() {
		wants, f := c.wants.Load(), &c.feed
		f.cut = f.cut || sight.Overlay.GetCut()
		if !wants.GetViews() || len(c.sights) > 0 || c.behind() {
			continue
		}
		var messages []*pb.ToBridge
		if f.stage != sight.Stage {
			if s.sheet.stage != sight.Stage {
				s.sheet.stage, s.sheet.encoded = sight.Stage, wire.EncodeStage(sight.Stage)
			}
			f.stage, f.writer, f.cut = sight.Stage, wire.Writer{}, true
			messages = append(messages, &pb.ToBridge{Stage: s.sheet.encoded})
		}
		next := s.next(f, sight, wants.GetDetails())
		next.Number = c.shown.Add(1)
		c.sights <- append(messages, &pb.ToBridge{Sight: next})
	}
}

// behind says that a bridge has not read what it was sent. A browser would queue more without limit.
func (c *conn) behind() bool {
	seen := c.seen.Load()
	return seen != 0 && c.shown.Load()-seen >= mostUnseen
}

func (s *Server) next(f *feed, sight Sight, details bool) *pb.Sight {
	v := sight.View
	if !details {
		v = &view.View{Tick: v.Tick, Paused: v.Paused, Instances: v.Instances, Items: v.Items, Strokes: v.Strokes, Archives: v.Archives, Erased: v.Erased}
		for _, p := range sight.View.Players {
			if p.Shares != 0 || p.Camera != view.CameraOff {
				v.Players = append(v.Players, p)
			}
		}
	}
	out := &pb.Sight{Overlay: sight.Overlay, View: f.writer.Write(v, sight.Eye, clock.Duration(s.clock.Now()), viewBudget)}
	if f.cut && out.Overlay != nil {
		out.Overlay = proto.CloneOf(out.Overlay)
		out.Overlay.Cut = true
	}
	for _, p := range s.sheet.patches {
		if p.number > f.painted {
			out.Patches = append(out.Patches, p.Patch)
		}
	}
	f.painted, f.cut = s.sheet.painted, false
	return out
}
