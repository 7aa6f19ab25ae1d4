package node

import (
	"context"
	"sync"

	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/scene"
	scenewire "github.com/tandem-vr/tandem/scene/wire"
)

// stageCache holds the last stage that was asked for. Its lock lets only one be built at a time.
type stageCache struct {
	mu      sync.Mutex
	world   *scene.World
	encoded []byte
}

// Stage returns a room's encoded stage, for a client that cannot build one from the world.
func (n *Node) Stage(ctx context.Context, name string) ([]byte, *wire.Refusal) {
	r := n.rooms.Load().named(name)
	if r == nil {
		return nil, noRoom
	}
	ctx, cancel := context.WithTimeout(ctx, loadWithin)
	defer cancel()
	world, err := r.loadWorld(ctx, r.summary().Spec)
	if err != nil {
		return nil, n.storeRefusal(err)
	}
	cache := &n.stage
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.world != world {
		cache.world, cache.encoded = world, wire.Encode(scenewire.EncodeStage(world.Stage()))
	}
	return cache.encoded, nil
}
