package worker

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/cli/browser/picture"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// Compute does work that takes a phone seconds, and that nothing can interrupt in WebAssembly. On the player's own
// thread it would make them late, and a room raises its delay for those who are. So [Browser.Compute] runs it on another.
//
// A job is a world's bytes, whose stage is wanted, or is empty for the two textures.
func Compute(job []byte) ([]byte, error) {
	if len(job) == 0 {
		return slices.Concat(drawlist.Noise().Pix, drawlist.Grain().Pix), nil
	}
	world, err := scene.DecodeWorld(job)
	if err != nil {
		return nil, err
	}
	// The ground's map goes as it is, since to unpack it would take the player's thread a tenth of a second.
	stage := *world.Stage()
	ground := stage.Ground.Map
	stage.Ground.Map = nil
	encoded := wire.EncodeStage(&stage)
	if ground != nil {
		encoded.Ground.Map = &pb.Image{Width: uint32(ground.Rect.Dx()), Height: uint32(ground.Rect.Dy()), Pixels: ground.Pix}
	}
	return proto.Marshal(encoded)
}

func decodeStage(result []byte) (*view.Stage, error) {
	encoded := new(pb.Stage)
	if err := proto.Unmarshal(result, encoded); err != nil {
		return nil, err
	}
	ground := encoded.GetGround().GetMap()
	if ground != nil {
		encoded.Ground.Map = nil
	}
	stage, err := wire.DecodeStage(encoded)
	if err == nil && ground != nil {
		stage.Ground.Map = &image.NRGBA{Pix: ground.Pixels, Stride: 4 * int(ground.Width), Rect: image.Rect(0, 0, int(ground.Width), int(ground.Height))}
	}
	return stage, err
}

// sendTextures takes its time, on a goroutine of its own.
func (c *core) sendTextures() {
	pixels, err := c.Compute(c.ctx, nil)
	if err != nil {
		c.Post(Fields{"picture": Fields{"problem": panel.Sentence(err)}})
		return
	}
	c.Post(Fields{"textures": picture.Textures(pixels[:len(pixels)/2], pixels[len(pixels)/2:])})
}

// stages keeps the last stage that was built, so that one can be begun while the guest is still at the door.
type stages struct {
	mu    sync.Mutex
	world []byte
	stage func() (*view.Stage, error)
}

// stageOf waits for a world's stage.
func (g *guest) stageOf(world *scene.World) (*view.Stage, error) {
	s, data := &g.stages, world.Bytes()
	s.mu.Lock()
	if !bytes.Equal(data, s.world) {
		s.world, s.stage = data, sync.OnceValues(func() (*view.Stage, error) {
			result, err := g.Compute(g.ctx, data)
			if err != nil {
				return nil, fmt.Errorf("the world could not be built, so reload the page: %w", err)
			}
			return decodeStage(result)
		})
	}
	stage := s.stage
	s.mu.Unlock()
	return stage()
}

// seat is a client whose stage was built on another thread.
type seat struct {
	*client.Client
	stage *view.Stage
}

func (s seat) Stage() *view.Stage { return s.stage }

func (g *guest) takeSeat(ctx context.Context, invite string, options client.Options) (s seat, err error) {
	if s.Client, err = client.Join(ctx, invite, options); err != nil {
		return s, err
	}
	if world := s.World(); world == nil {
		// This version cannot read the world, so the relay has sent its stage.
		s.stage = s.Client.Stage()
	} else if s.stage, err = g.stageOf(world); err != nil {
		_ = s.Close()
	}
	return s, err
}
