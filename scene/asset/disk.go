package asset

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tandem-vr/tandem/scene/modelfile"
)

// ConvertFile is [Convert] for a file in a folder or below it. It fills in the input's Data and Open from its Name.
// That file is its user's choice, so it may be a link to anywhere. The files that it names may not leave the folder.
func ConvertFile(ctx context.Context, folder string, in Input) (*Asset, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot %w", err)
	}
	defer root.Close()
	if in.Data, err = modelfile.Folder(os.DirFS(folder), MaxBytes)(in.Name); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", filepath.Join(folder, in.Name), err)
	}
	in.Open = modelfile.Folder(root.FS(), MaxBytes)
	return Convert(ctx, in)
}
