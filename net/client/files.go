package client

import (
	"context"
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

// Fetch returns one of the room's stored files. It makes a client an [asset.Source].
func (c *Client) Fetch(ctx context.Context, digest view.Digest, progress func(done int64)) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

// Add stores a converted file in the room, and then adds it where the player is looking. progress may be nil.
func (c *Client) Add(ctx context.Context, a *asset.Asset, looking mgl32.Quat, progress func(done, total int64)) error {
	return errors.ErrUnsupported
}

// RenderPages has the relay render a PDF. It is an asset.PageRenderer.
func (c *Client) RenderPages(ctx context.Context, pdf []byte, progress func(done, total int)) ([][]byte, error) {
	return nil, errors.ErrUnsupported
}

// Saved waits until all that this player has sent would survive a crash of every relay.
func (c *Client) Saved(ctx context.Context) error { return errors.ErrUnsupported }
