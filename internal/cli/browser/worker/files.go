package worker

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/tools"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// zipPart is how many bytes of a zip are summed and posted between pauses.
const zipPart = 256 << 10

// A page sees only the files that it is given.
const missingAdvice = "To bring the files that a model names, drop them together with it, or drop their folder or a zip"

// Dropped is files that were dropped or picked together. worker.js keeps them under the batch's number.
type Dropped struct {
	Batch int
	Names []string
}

// The first part of a result of Convert says what the rest is.
const (
	// The Add, and then the blobs. With incomplete, a file that it names was not there.
	converted, incomplete = "converted", "incomplete"
	// A PDF, whose pages must come with the job when it is run again.
	needsPages = "pages"
)

// Convert converts a dropped file. Like [Compute] it runs on another thread, where it has no client.
// A job is the file's name, and then, if the relay has rendered its PDF, the lines of its warnings and the pages.
func Convert(job []byte, open modelfile.Open, progress func(share float32)) ([]byte, error) {
	parts, outcome := unpack(job), converted
	name, pages := string(parts[0]), parts[1:]
	data, err := open(name)
	if err != nil {
		return nil, err
	}
	var pdf []byte
	a, err := asset.Convert(context.Background(), asset.Input{
		Name: name, Data: data, Progress: progress,
		Open: func(name string) ([]byte, error) {
			data, err := open(name)
			if errors.Is(err, fs.ErrNotExist) {
				outcome = incomplete
			}
			return data, err
		},
		Pages: func(_ context.Context, file []byte, _ func(int, int)) ([][]byte, []string, error) {
			if len(pages) == 0 {
				pdf = file
				return nil, nil, errors.ErrUnsupported
			}
			return pages[1:], strings.FieldsFunc(string(pages[0]), func(r rune) bool { return r == '\n' }), nil
		},
	})
	switch {
	case pdf != nil:
		return pack([]byte(needsPages), pdf), nil
	case err != nil && outcome == incomplete:
		return nil, fmt.Errorf("%w. %s", err, missingAdvice)
	case err != nil:
		return nil, err
	}
	add, err := proto.Marshal(a.Add)
	return pack(append([][]byte{[]byte(outcome), add}, a.Blobs...)...), err
}

func pack(parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += protowire.SizeBytes(len(part))
	}
	packed := make([]byte, 0, size)
	for _, part := range parts {
		packed = protowire.AppendBytes(packed, part)
	}
	return packed
}

func unpack(packed []byte) (parts [][]byte) {
	for {
		part, n := protowire.ConsumeBytes(packed)
		if n < 0 {
			return parts
		}
		parts, packed = append(parts, part), packed[n:]
	}
}

// allowed says whether this player may add files now, and tells them if not.
func (v *visit) allowed() bool {
	if !v.status.MayAdd {
		v.transfers.Refuse(errors.New(v.status.CannotAdd))
	}
	return v.status.MayAdd
}

func (v *visit) pick() {
	if v.allowed() {
		v.Post(Fields{"focus": "pick"})
	}
}

func (v *visit) add(d *Dropped) {
	if !v.allowed() {
		return
	}
	if len(d.Names) > tools.MaxDropped {
		v.transfers.Refuse(tools.ErrTooMany)
		return
	}
	v.tab = ""
	v.transfers.Add(v.client, d.Names, func(ctx context.Context, name string, progress func(float32)) (*asset.Asset, error) {
		return v.convert(ctx, d.Batch, [][]byte{[]byte(name)}, progress)
	}, func() mgl32.Quat { return v.player.Pilot.Rig().Head.Rotation })
}

// convert runs on a goroutine of the transfers.
func (v *visit) convert(ctx context.Context, batch int, job [][]byte, progress func(float32)) (*asset.Asset, error) {
	result, err := v.Convert(ctx, batch, pack(job...), progress)
	if err != nil {
		return nil, err
	}
	parts := unpack(result)
	if string(parts[0]) == needsPages {
		pages, warnings, err := v.client.RenderPages(ctx, parts[1], func(done, total int) { progress(float32(done) / float32(max(total, 1))) })
		if err != nil {
			return nil, err
		} else if len(pages) == 0 {
			return nil, errors.New("that PDF has no pages")
		}
		return v.convert(ctx, batch, slices.Concat(job, [][]byte{[]byte(strings.Join(warnings, "\n"))}, pages), progress)
	}
	a := &asset.Asset{Add: new(pb.Add), Blobs: parts[2:]}
	if a.File, err = asset.ReadFile(parts[len(parts)-1]); err != nil {
		return nil, err
	}
	if string(parts[0]) == incomplete && len(a.File.Warnings) > 0 {
		a.File.Warnings = append(a.File.Warnings, missingAdvice+".")
	}
	return a, proto.Unmarshal(parts[1], a.Add)
}

// save gives the page a zip, part by part, to offer as a download. Most of it is compressed already, so it is only stored.
func (v *visit) save() {
	now, room := time.Now(), new(view.View)
	name := tools.SavedName(now) + ".zip"
	v.client.View(room)
	v.transfers.Save(func(ctx context.Context) (string, error) {
		parts := bufio.NewWriterSize(download(v.Post), zipPart)
		archive := zip.NewWriter(parts)
		err := gallery.Export(ctx, v.client, room, func(name string, data []byte) error {
			file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Modified: now})
			for part := range slices.Chunk(data, zipPart) {
				if v.Pause(); err == nil {
					_, err = file.Write(part)
				}
			}
			return err
		})
		if err = errors.Join(err, archive.Close(), parts.Flush()); err != nil {
			v.Post(Fields{"download": Fields{}})
			return "", err
		}
		v.Post(Fields{"download": Fields{"name": name}})
		return "Saved among your downloads, as " + name, nil
	})
}

// download posts what is written to it.
type download func(Fields)

func (post download) Write(part []byte) (int, error) {
	post(Fields{"download": Fields{"part": part}})
	return len(part), nil
}
