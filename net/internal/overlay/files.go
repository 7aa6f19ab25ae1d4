package overlay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/files"
	"github.com/tandem-vr/tandem/scene/view"
)

// A room's files are in the object store's stream, so that they have its copies, permissions and backups. They are not
// its objects, because one of those is sent all at once, which would hold up bids and checkpoints on the same routes.
// A file is the messages fileSubjects+"ROOM.DIGEST." followed by "size.-1", then "part.N" for each part, and last "size.BYTES".
const (
	fileSubjects = "$O." + bucket + ".C.file."
	partBytes    = 128 << 10
	// partsAtOnce bounds what all of a relay's files have on the routes.
	partsAtOnce = 4
	// Each step is tried again for retryFor, which outlasts an election.
	stepWithin, retryFor = 5 * time.Second, 20 * time.Second
)

func fileSubject(room string, digest view.Digest, tail string) string {
	return fmt.Sprintf("%s%s.%s.%s", fileSubjects, room, digest, tail)
}

// step does one small thing with the stream, until that works.
func (j *JetStream) step(ctx context.Context, do func(context.Context, jetstream.Stream) error) (err error) {
	for began := time.Now(); ; {
		once, cancel := context.WithTimeout(ctx, stepWithin)
		if b := j.buckets.Load(); b != nil {
			err = do(once, b.stream)
		} else {
			err = errNotOpen
		}
		if cancel(); err == nil || errors.Is(err, files.ErrMissing) || time.Since(began) > retryFor || !clock.Sleep(ctx, retryEvery) {
			return err
		}
	}
}

// eachPart takes a step for each part of a file, in turn with other files.
func (j *JetStream) eachPart(ctx context.Context, size int64, do func(ctx context.Context, stream jetstream.Stream, tail string, at int64) error) error {
	parts, lasting := errgroup.WithContext(ctx)
	for at := int64(0); at < size && j.parts.Acquire(lasting, 1) == nil; at += partBytes {
		parts.Go(func() error {
			defer j.parts.Release(1)
			return j.step(lasting, func(ctx context.Context, stream jetstream.Stream) error {
				return do(ctx, stream, fmt.Sprint("part.", at/partBytes), at)
			})
		})
	}
	return errors.Join(parts.Wait(), ctx.Err())
}

// PutFile implements files.Cluster.
func (j *JetStream) PutFile(ctx context.Context, room string, digest view.Digest, from io.ReaderAt, size int64) error {
	publish := func(ctx context.Context, tail string, data []byte) error {
		// A message that is sent twice replaces the first.
		_, err := j.js.PublishMsg(ctx, &nats.Msg{Subject: fileSubject(room, digest, tail), Data: data, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}})
		return err
	}
	mark := func(size int64) error {
		return j.step(ctx, func(ctx context.Context, _ jetstream.Stream) error {
			return publish(ctx, fmt.Sprint("size.", size), nil)
		})
	}
	if err := mark(-1); err != nil {
		return err
	}
	if err := j.eachPart(ctx, size, func(ctx context.Context, _ jetstream.Stream, tail string, at int64) error {
		part := make([]byte, min(partBytes, size-at))
		if _, err := from.ReadAt(part, at); err != nil {
			return err
		}
		return publish(ctx, tail, part)
	}); err != nil {
		return err
	}
	return mark(size)
}

// GetFile implements files.Cluster.
func (j *JetStream) GetFile(ctx context.Context, room string, digest view.Digest, to io.WriterAt) error {
	sizes, err := j.sizes(ctx, room, digest.String())
	if size, listed := sizes[digest]; err != nil {
		return err
	} else if !listed || size < 0 {
		return files.ErrMissing
	}
	return j.eachPart(ctx, sizes[digest], func(ctx context.Context, stream jetstream.Stream, tail string, at int64) error {
		part, err := stream.GetLastMsgForSubject(ctx, fileSubject(room, digest, tail))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			// The check of the digest then finds the file damaged.
			return nil
		} else if err == nil {
			_, err = to.WriteAt(part.Data, at)
		}
		return err
	})
}

// ListFiles implements files.Cluster.
func (j *JetStream) ListFiles(ctx context.Context, room string) (map[view.Digest]int64, error) {
	return j.sizes(ctx, room, "*")
}

func (j *JetStream) sizes(ctx context.Context, room, digests string) (map[view.Digest]int64, error) {
	sizes, prefix := map[view.Digest]int64{}, fileSubjects+room+"."
	return sizes, j.step(ctx, func(ctx context.Context, _ jetstream.Stream) error {
		subjects, err := j.subjects(ctx, prefix+digests+".size.*")
		for subject := range subjects {
			name, number, _ := strings.Cut(strings.TrimPrefix(subject, prefix), ".size.")
			digest, _ := view.ParseDigest(name)
			size, _ := strconv.ParseInt(number, 10, 64)
			if other, listed := sizes[digest]; !listed || size > other {
				sizes[digest] = size
			}
		}
		return err
	})
}

// RemoveFile implements files.Cluster.
func (j *JetStream) RemoveFile(ctx context.Context, room string, digest view.Digest) error {
	return j.purge(ctx, fileSubject(room, digest, ">"))
}

// RemoveFiles implements files.Cluster.
func (j *JetStream) RemoveFiles(ctx context.Context, room string) error {
	return j.purge(ctx, fileSubjects+room+".>")
}

func (j *JetStream) purge(ctx context.Context, subjects string) error {
	return j.step(ctx, func(ctx context.Context, stream jetstream.Stream) error {
		return stream.Purge(ctx, jetstream.WithPurgeSubject(subjects))
	})
}
