// Package pdf turns the pages of a PDF into pictures.
package pdf

import (
	"context"
	"errors"
)

// Render is an asset.PageRenderer.
func Render(ctx context.Context, pdf []byte, progress func(done, total int)) (pages [][]byte, err error) {
	return nil, errors.ErrUnsupported
}
