package overlay

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/store"
)

const (
	bucket       = "tandem"
	valueStream  = "KV_" + bucket
	objectStream = "OBJ_" + bucket

	requestWithin = 2 * time.Second
	// The store is checked every checkEvery, or every retryEvery while something is wrong.
	checkEvery = 2 * time.Second
	retryEvery = 250 * time.Millisecond
	// gatherFor is how long a new cluster waits for all its relays, before a majority goes ahead.
	gatherFor = 3 * time.Second
)

var errNotOpen = errors.New("the store is not open yet")

// Standing is what the store needs to know of its relay and cluster.
type Standing struct {
	*mesh.Map
	// Busy means that this relay is sealing frames.
	Busy bool
}

func (s Standing) complete() bool { return s.Alive() == s.Size }

// JetStream is a store.Backend in a key-value bucket and an object store.
type JetStream struct {
	overlay *Overlay
	js      jetstream.JetStream
	buckets atomic.Pointer[buckets]
	// parts are those of files that may be on their way.
	parts *semaphore.Weighted
}

type buckets struct {
	values  jetstream.KeyValue
	objects jetstream.ObjectStore
	// stream is that of the objects.
	stream jetstream.Stream
}

// JetStream returns the store at once. It fails until the cluster has elected its leaders.
func (o *Overlay) JetStream(standing func() Standing) (*JetStream, error) {
	js, err := jetstream.New(o.conn)
	if err != nil {
		return nil, err
	}
	j := &JetStream{overlay: o, js: js, parts: semaphore.NewWeighted(partsAtOnce)}
	o.unfit.Store(&errNotOpen)
	o.running.Go(func() { j.watch(o.ctx, standing) })
	return j, nil
}

// replicas returns how many copies of the store a cluster keeps: enough to
// outlive as many relays as a majority does, up to two.
func replicas(relays int) int {
	if relays == 4 {
		return 3
	}
	return min(relays, 5)
}

// watch opens the store, and then keeps checking and repairing it.
func (j *JetStream) watch(ctx context.Context, standing func() Standing) {
	o := j.overlay
	upkeep := upkeep{embedded: o.embedded, js: j.js}
	majoritySince := time.Now()
	for wait := retryEvery; clock.Sleep(ctx, wait); {
		s := standing()
		if s.Alive() < s.Majority() {
			majoritySince = time.Now()
		}
		gathered := s.complete() || time.Since(majoritySince) > gatherFor
		streams, err := j.inspect(ctx, s, gathered)
		if o.embedded != nil && ctx.Err() == nil {
			err = cmp.Or(upkeep.repair(ctx, s, gathered, streams), err, o.embedded.checkCopy(s, streams))
		}
		if wait = checkEvery; err == nil {
			o.unfit.Store(nil)
		} else {
			wait = retryEvery
			o.unfit.Store(&err)
		}
	}
}

// inspect opens the store if need be, and returns what the leaders of its two streams say of them.
func (j *JetStream) inspect(ctx context.Context, s Standing, gathered bool) (streams []*jetstream.StreamInfo, err error) {
	if j.buckets.Load() == nil {
		switch {
		case j.overlay.embedded == nil:
			if err = j.open(ctx, 3); isAPIError(err, server.JSStreamReplicasNotSupportedErr, server.JSClusterNoPeersErrF) {
				err = j.open(ctx, 1)
			}
		case gathered:
			err = j.open(ctx, replicas(s.Alive()))
		default:
			return nil, errNotOpen
		}
		if err != nil {
			return nil, fmt.Errorf("cannot open the store, which needs JetStream on a majority of its servers: %w", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, requestWithin)
	defer cancel()
	for _, name := range []string{valueStream, objectStream} {
		stream, err := j.js.Stream(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("the store does not answer: %w", err)
		}
		info := stream.CachedInfo()
		if info.Cluster != nil && info.Cluster.Leader == "" {
			return nil, errors.New("the store is electing a leader")
		}
		streams = append(streams, info)
	}
	return streams, nil
}

// open finds the buckets, or makes them with so many copies.
func (j *JetStream) open(ctx context.Context, copies int) error {
	ctx, cancel := context.WithTimeout(ctx, requestWithin)
	defer cancel()
	storage := jetstream.FileStorage
	if j.overlay.embedded != nil && j.overlay.config.Data == "" {
		storage = jetstream.MemoryStorage
	}
	values, err := j.js.KeyValue(ctx, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		values, err = j.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucket, Replicas: copies, Storage: storage})
	}
	if err != nil {
		return err
	}
	stream, err := j.js.Stream(ctx, objectStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if _, err = j.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: bucket, Replicas: copies, Storage: storage}); err == nil {
			stream, err = j.js.Stream(ctx, objectStream)
		}
	}
	if err != nil {
		return err
	}
	// Objects are read from the leader alone. A replica that is behind could say that a room
	// was never saved, and the room would start afresh. Values are safe by their revisions.
	if config := stream.CachedInfo().Config; config.AllowDirect {
		config.AllowDirect = false
		if stream, err = j.js.UpdateStream(ctx, config); err != nil {
			return err
		}
	}
	objects, err := j.js.ObjectStore(ctx, bucket)
	if err == nil {
		j.buckets.Store(&buckets{values, objects, stream})
	}
	return err
}

func isAPIError(err error, codes ...server.ErrorIdentifier) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, server.ErrorIdentifier(api.ErrorCode))
}

// Get implements store.Backend.
func (j *JetStream) Get(ctx context.Context, key string) ([]byte, uint64, error) {
	b := j.buckets.Load()
	if b == nil {
		return nil, 0, errNotOpen
	}
	entry, err := b.values.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	return entry.Value(), entry.Revision(), nil
}

// Swap implements store.Backend.
func (j *JetStream) Swap(ctx context.Context, key string, value []byte, revision uint64) (err error) {
	b := j.buckets.Load()
	switch {
	case b == nil:
		return errNotOpen
	case revision == 0:
		_, err = b.values.Create(ctx, key, value)
	default:
		_, err = b.values.Update(ctx, key, value, revision)
	}
	if errors.Is(err, jetstream.ErrKeyExists) || isAPIError(err, server.JSStreamWrongLastSequenceErrF, server.JSStreamWrongLastSequenceConstantErr) {
		// The value may have been read from a replica that is behind.
		clock.Sleep(ctx, 10*time.Millisecond)
		return store.ErrConflict
	}
	return err
}

// Read implements store.Backend.
func (j *JetStream) Read(ctx context.Context, name string) ([]byte, error) {
	b := j.buckets.Load()
	if b == nil {
		return nil, errNotOpen
	}
	data, err := b.objects.GetBytes(ctx, name)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil, nil
	}
	return data, err
}

// Write implements store.Backend.
func (j *JetStream) Write(ctx context.Context, name string, data []byte) error {
	b := j.buckets.Load()
	if b == nil {
		return errNotOpen
	}
	_, err := b.objects.PutBytes(ctx, name, data)
	return err
}

// List implements store.Backend.
func (j *JetStream) List(ctx context.Context, prefix string) (names []string, err error) {
	const objects = "$O." + bucket + ".M."
	subjects, err := j.subjects(ctx, objects+">")
	for subject := range subjects {
		if name, _ := base64.URLEncoding.DecodeString(strings.TrimPrefix(subject, objects)); strings.HasPrefix(string(name), prefix) {
			names = append(names, string(name))
		}
	}
	return names, err
}

// subjects asks the stream's leader, since the object store's own List reads from any replica, and one that lags would make a room seem new.
func (j *JetStream) subjects(ctx context.Context, filter string) (map[string]uint64, error) {
	stream, err := j.js.Stream(ctx, objectStream)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
	if err != nil {
		return nil, err
	}
	if info.Cluster != nil && info.Cluster.Leader == "" {
		return nil, errNotOpen
	}
	return info.State.Subjects, nil
}

// Remove implements store.Backend.
func (j *JetStream) Remove(ctx context.Context, name string) error {
	b := j.buckets.Load()
	if b == nil {
		return errNotOpen
	}
	if err := b.objects.Delete(ctx, name); !errors.Is(err, jetstream.ErrObjectNotFound) {
		return err
	}
	return b.values.Purge(ctx, name)
}
