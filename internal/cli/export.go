package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

func newExportCommand() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use:   "export INVITE --out DIR",
		Short: "Save a room's files, whiteboards, notes and chat in a folder",
		Long: `Saves all that people added to a room as ordinary files, and prints the path of each.
A file that is there already is never changed. If one differs, the rest are saved and the command fails.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return unfinished(cmd.Context(), export(cmd.Context(), args[0], folder, cmd.OutOrStdout(), cmd.ErrOrStderr()))
		},
	}
	cmd.Flags().StringVar(&folder, "out", "", "the `folder` to save in, which is made if need be")
	_ = cmd.MarkFlagRequired("out")
	_ = cmd.MarkFlagDirname("out")
	return cmd
}

func export(ctx context.Context, invite, folder string, out, log io.Writer) error {
	if info, err := os.Stat(folder); folder == "" || err == nil && !info.IsDir() {
		return usageError{fmt.Errorf("--out is %q, which is not a folder", folder)}
	}
	c, err := visit(ctx, invite, client.Options{Name: "tandem export", Observer: true}, log)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	var v view.View
	var problems []error
	c.View(&v)
	saved := 0
	err = gallery.Export(ctx, c, &v, func(name string, data []byte) error {
		path, err := filepath.Join(folder, name), saveNew(root, filepath.FromSlash(name), data)
		if errors.Is(err, fs.ErrExist) {
			problems = append(problems, fmt.Errorf("%s is there already and differs, so it was left as it is; export to a new folder", path))
			return nil
		} else if saved++; err == nil {
			fmt.Fprintln(out, path)
		}
		return err
	})
	if err = errors.Join(append(problems, err)...); err == nil && saved == 0 {
		fmt.Fprintln(log, "Nothing has been added to this room, written or said.")
	}
	return err
}

// saveNew fails with fs.ErrExist if something else has the name. The root keeps a link from leading out of the folder.
func saveNew(root *os.Root, name string, data []byte) error {
	if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(data)) {
		if there, err := root.ReadFile(name); err != nil || bytes.Equal(there, data) {
			return err
		}
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		// Half a file would be taken for one that differs.
		_ = root.Remove(name)
	}
	return err
}
