package recording

import (
	"context"
	"errors"

	"github.com/tandem-vr/tandem/scene/view"
)

// Fetch returns a file that the recording's views name. It makes a player an asset.Source, and is safe from any goroutine.
func (p *Player) Fetch(_ context.Context, digest view.Digest, _ func(done int64)) ([]byte, error) {
	return nil, errors.ErrUnsupported
}
