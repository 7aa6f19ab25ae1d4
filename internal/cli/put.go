package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/asset/pdf"
	"github.com/tandem-vr/tandem/scene/view"
)

// answerWithin bounds the wait for a room to take an item, and to save it. It covers a failover, and a restart of every relay.
const answerWithin = 90 * time.Second

func newPutCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "put INVITE FILE...",
		Short: "Add models, pictures and PDFs to a room",
		Long: `Adds files to a room, and exits 0 once they would survive a crash of its relays.
It takes GLB, glTF, OBJ and STL, also zipped; PNG and JPEG; and PDF. A model's own materials and
textures are found beside it. If any file cannot be read, none is added.`,
		Example: `  tandem put "$INVITE" engine.glb agenda.pdf`,
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return unfinished(cmd.Context(), put(cmd.Context(), args[0], name, args[1:], cmd.OutOrStdout(), cmd.ErrOrStderr()))
		},
	}
	cmd.Flags().StringVar(&name, "name", "tandem put", "the `name` of who adds them")
	return cmd
}

// unfinished makes a failure of an interrupt, which ends other commands well.
func unfinished(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("it was interrupted before it had finished")
	}
	return blameInvite(err)
}

// visit joins a room for one command, as this installation, so that what the host has allowed it holds.
func visit(ctx context.Context, invite string, o client.Options, log io.Writer) (*client.Client, error) {
	o.Installation, _ = settings.Key(settings.Dir()) // Without a key it is a newcomer.
	o.Waiting = sync.OnceFunc(func() { fmt.Fprintln(log, "Waiting for the host to let you in.") })
	c, err := client.Join(ctx, invite, o)
	if err == nil && c.Status().MovedTo != "" {
		defer c.Close()
		return client.Join(ctx, c.Status().MovedTo, o)
	}
	return c, err
}

func put(ctx context.Context, invite, name string, paths []string, out, log io.Writer) error {
	if _, err := client.Link(invite); err != nil {
		return err
	}
	assets, err := convertAll(ctx, paths, log)
	if err != nil {
		return usageError{err}
	}
	c, err := visit(ctx, invite, client.Options{Name: name}, log)
	if err != nil {
		return err
	}
	defer c.Close()
	var added []string
	for _, a := range assets {
		if err = add(ctx, c, a, log); err != nil {
			err = fmt.Errorf("%s was not added: %w", a.Add.GetTitle(), err)
			break
		}
		added = append(added, a.Add.GetTitle())
	}
	saving, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	if unsaved := c.Saved(saving); errors.Is(unsaved, context.DeadlineExceeded) {
		return errors.Join(err, errors.New("the room could not be saved, so a crash may lose what was added; tell its relay's operator"))
	} else if unsaved != nil {
		return cmp.Or(err, unsaved)
	}
	for _, title := range added {
		fmt.Fprintf(out, "Added %s.\n", title)
	}
	return err
}

// convertAll leaves out the files that belong to a model among them, so that a shell's * adds what one would expect.
func convertAll(ctx context.Context, paths []string, log io.Writer) (assets []*asset.Asset, err error) {
	names := make([]string, len(paths))
	for i, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		// Whole paths tell which pictures a model uses, however each was typed.
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		names[i] = filepath.ToSlash(path)
	}
	convert := func(name string) (*asset.Asset, error) {
		base := filepath.Base(name)
		a, err := asset.ConvertFile(ctx, filepath.Dir(name), asset.Input{Name: base, Pages: pdf.Render, Progress: progress(log, "Reading "+base)})
		if err == nil {
			for _, warning := range a.File.GetWarnings() {
				fmt.Fprintf(log, "%s: %s\n", base, warning)
			}
			assets = append(assets, a)
		}
		return a, err
	}
	unused := asset.Pictures(names)
	for _, name := range asset.Roots(names) {
		a, err := convert(name)
		if err != nil {
			return nil, err
		}
		unused = a.Unused(name, unused)
	}
	for _, name := range unused {
		if _, err := convert(name); err != nil {
			fmt.Fprintf(log, "%s is left out, since no model here uses it: %v.\n", filepath.Base(name), err)
		}
	}
	return assets, nil
}

// progress says how far something has got each second, so quick work says nothing.
func progress(log io.Writer, what string) func(share float32) {
	said := time.Now()
	return func(share float32) {
		if time.Since(said) >= time.Second {
			said = time.Now()
			fmt.Fprintf(log, "%s: %.0f%%\n", what, 100*share)
		}
	}
}

// add waits for the item to be seen, and not for its event, which a reconnection can lose.
func add(ctx context.Context, c *client.Client, a *asset.Asset, log io.Writer) error {
	var v view.View
	copies := func() (count int) {
		c.View(&v)
		for _, item := range v.Items {
			if item.File == view.AsDigest(a.Add.GetFile()) {
				count++
			}
		}
		return count
	}
	before, looking, sending := copies(), mgl32.QuatIdent(), progress(log, "Sending "+a.Add.GetTitle())
	if me := v.Player(c.Me()); me != nil {
		looking = mgl32.QuatRotate(me.Heading, mgl32.Vec3{0, 1, 0})
	}
	told, me := make(chan string, 1), c.Me()
	defer c.Listen(client.Listener{Event: func(e view.Event) {
		// Only what an input caused has a stamp.
		if e.Kind == view.Told && e.Player == me && e.Stamp != 0 {
			select {
			case told <- e.Text:
			default:
			}
		}
	}})()
	if err := c.Add(ctx, a, looking, func(done, total int64) { sending(float32(done) / float32(max(total, 1))) }); err != nil {
		return err
	}
	for patience := time.After(answerWithin); copies() <= before; {
		select {
		case <-time.After(20 * time.Millisecond):
			if status := c.Status(); !status.MayAdd {
				return errors.New(status.CannotAdd)
			}
		case sentence := <-told:
			return errors.New(sentence)
		case <-patience:
			return errors.New(cmp.Or(c.Status().Problem, "the room did not answer"))
		case <-c.Done():
			return c.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
