package node

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/scene"
	scenewire "github.com/tandem-vr/tandem/scene/wire"
)

// stageBytes bounds the encoded stages that are kept or being sent, but for the last that was built.
// A built-in world's has about 1 MB.
const stageBytes = 32 << 20

var stagesBusy = wire.Refuse(wire.Busy, "This relay is sending other rooms' stages. Try again in a few seconds.")

// stages are the few that were last asked for.
type stages struct {
	mu sync.Mutex
	// kept has the longest unused first.
	kept []*stage
}

type stage struct {
	digest  string
	encoded []byte
	readers int
}

// SendStage calls send with a room's encoded stage, for a client that cannot build one from the world.
func (n *Node) SendStage(ctx context.Context, name string, send func([]byte)) *wire.Refusal {
	r := n.rooms.Load().named(name)
	if r == nil {
		return noRoom
	}
	ctx, cancel := context.WithTimeout(ctx, loadWithin)
	defer cancel()
	spec := r.summary().Spec
	digest := string(spec.GetWorldDigest())
	s := n.stages.borrow(digest)
	for s == nil {
		var err error
		if refusal := n.Unpack(ctx, func() {
			if s = n.stages.borrow(digest); s == nil && n.stages.makeRoom() {
				var world *scene.World
				// A World caches its stage, so the room's own would keep this one in memory. Decode another.
				if world, err = r.loadWorld(ctx, spec, scene.DecodeWorld); err == nil {
					s = n.stages.add(digest, wire.Encode(scenewire.EncodeStage(scene.WithoutAvatars(world.Stage()))))
				}
			}
		}); refusal != nil {
			return stagesBusy
		} else if err != nil {
			return n.storeRefusal(err)
		}
		if s == nil {
			time.Sleep(loadWithin / 100)
		}
	}
	defer n.stages.giveBack(s)
	send(s.encoded)
	return nil
}

// Unpack runs the reading of a world for a request. That can take seconds and 100 MB, so one runs at a time.
func (n *Node) Unpack(ctx context.Context, read func()) *wire.Refusal {
	if n.unpacking.Acquire(ctx, 1) != nil {
		return wire.Refuse(wire.Busy, "This relay is reading other worlds. Try again in a few seconds.")
	}
	defer n.unpacking.Release(1)
	read()
	return nil
}

// borrow returns nil if the stage is not kept.
func (c *stages) borrow(digest string) *stage {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := slices.IndexFunc(c.kept, func(s *stage) bool { return s.digest == digest })
	if at < 0 {
		return nil
	}
	s := c.kept[at]
	s.readers++
	c.kept = append(slices.Delete(c.kept, at, at+1), s)
	return s
}

// add keeps a stage, and lends it.
func (c *stages) add(digest string, encoded []byte) *stage {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &stage{digest: digest, encoded: encoded, readers: 1}
	c.kept = append(c.kept, s)
	return s
}

func (c *stages) giveBack(s *stage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.readers--
}

// makeRoom drops stages that nobody is reading, and says whether another may be built.
func (c *stages) makeRoom() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	size := 0
	for _, s := range c.kept {
		size += len(s.encoded)
	}
	c.kept = slices.DeleteFunc(c.kept, func(s *stage) bool {
		drop := size > stageBytes && s.readers == 0
		if drop {
			size -= len(s.encoded)
		}
		return drop
	})
	return size <= stageBytes
}
