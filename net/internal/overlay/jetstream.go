package overlay

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tandem-vr/tandem/net/internal/store"
)

const (
	bucket       = "tandem"
	valueStream  = "KV_" + bucket
	objectStream = "OBJ_" + bucket

	openWithin = 2 * time.Second
	openEvery  = 200 * time.Millisecond
	// gatherFor is how long a new cluster waits for all its relays, before a majority makes the store.
	gatherFor = 2 * time.Second
	tendEvery = time.Second
	// stepDownEvery keeps a leader from going round and round when every relay is busy.
	stepDownEvery = 15 * time.Second
)

var errNotOpen = errors.New("the store is not open yet")

// Standing is what the store needs to know of its relay and cluster.
type Standing struct {
	// Size and Alive count relays.
	Size, Alive int
	// Busy means that this relay is sealing frames.
	Busy bool
}

// JetStream is a store.Backend in a key-value bucket and an object store.
type JetStream struct {
	overlay *Overlay
	js      jetstream.JetStream
	buckets atomic.Pointer[buckets]
}

type buckets struct {
	values  jetstream.KeyValue
	objects jetstream.ObjectStore
}

// JetStream returns the store at once. It fails until the cluster has elected its leaders.
func (o *Overlay) JetStream(standing func() Standing) (*JetStream, error) {
	js, err := jetstream.New(o.conn)
	if err != nil {
		return nil, err
	}
	j := &JetStream{overlay: o, js: js}
	o.running.Go(func() {
		j.open(o.ctx, standing)
		if o.server != nil {
			j.tend(o.ctx, standing)
		}
	})
	return j, nil
}

// replicas is enough to outlive as many relays as a majority does, up to two.
func replicas(relays int) int {
	if relays == 4 {
		return 3
	}
	return min(relays, 5)
}

func (j *JetStream) open(ctx context.Context, standing func() Standing) {
	began, warned := time.Now(), false
	for pause(ctx, openEvery) {
		s := standing()
		copies := replicas(s.Size)
		switch {
		case j.overlay.server == nil:
			copies = 3
		case s.Alive <= s.Size/2:
			began = time.Now()
			continue
		case time.Since(began) > gatherFor:
			copies = replicas(s.Alive)
		}
		err := j.tryOpen(ctx, copies)
		if err != nil && j.overlay.server == nil && isAPIError(err, server.JSStreamReplicasNotSupportedErr, server.JSClusterNoPeersErrF) {
			err = j.tryOpen(ctx, 1)
		}
		if err == nil {
			return
		}
		if time.Since(began) > 15*time.Second && !warned && ctx.Err() == nil {
			warned = true
			j.overlay.config.Logger.Warn("cannot open the store yet; JetStream must be on, with a majority of its servers", "error", err)
		}
	}
}

func (j *JetStream) tryOpen(ctx context.Context, copies int) error {
	ctx, cancel := context.WithTimeout(ctx, openWithin)
	defer cancel()
	storage := jetstream.FileStorage
	if j.overlay.temporary != "" {
		storage = jetstream.MemoryStorage
	}
	values, err := j.js.KeyValue(ctx, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		values, err = j.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucket, Replicas: copies, Storage: storage})
	}
	if err != nil {
		return err
	}
	objects, err := j.js.ObjectStore(ctx, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		objects, err = j.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: bucket, Replicas: copies, Storage: storage})
	}
	if err == nil {
		j.buckets.Store(&buckets{values, objects})
	}
	return err
}

// tend does a leader's chores. It adds replicas as relays arrive, and keeps the
// bucket's leader off a busy arbiter, so that one crash does not take both.
func (j *JetStream) tend(ctx context.Context, standing func() Standing) {
	var steppedDown time.Time
	copies := map[string]int{}
	for nats := j.overlay.server; pause(ctx, tendEvery); {
		s := standing()
		for _, stream := range []string{valueStream, objectStream} {
			if copies[stream] < replicas(s.Size) && s.Alive >= replicas(s.Size) && nats.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream) {
				copies[stream] = j.replicate(ctx, stream, replicas(s.Size))
			}
		}
		if s.Busy && s.Alive >= 3 && time.Since(steppedDown) > stepDownEvery && j.overlay.LeadsStore() {
			steppedDown = time.Now()
			_ = nats.JetStreamStepdownStream(server.DEFAULT_GLOBAL_ACCOUNT, valueStream)
		}
	}
}

// LeadsStore says whether the embedded server leads the key-value bucket.
func (o *Overlay) LeadsStore() bool {
	return o.server != nil && o.server.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, valueStream)
}

// replicate returns how many replicas the stream now has, or 0 after an error.
func (j *JetStream) replicate(ctx context.Context, name string, copies int) int {
	ctx, cancel := context.WithTimeout(ctx, openWithin)
	defer cancel()
	stream, err := j.js.Stream(ctx, name)
	if err != nil {
		return 0
	}
	config := stream.CachedInfo().Config
	if config.Replicas < copies {
		config.Replicas = copies
		if _, err := j.js.UpdateStream(ctx, config); err != nil {
			return 0
		}
	}
	return config.Replicas
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func isAPIError(err error, codes ...server.ErrorIdentifier) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	for _, code := range codes {
		if ok && api.ErrorCode == jetstream.ErrorCode(code) {
			return true
		}
	}
	return false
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
		pause(ctx, 10*time.Millisecond)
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

// List implements store.Backend. It asks the stream's leader, since the object store's
// own List reads from any replica, and one that lags would make a room seem new.
func (j *JetStream) List(ctx context.Context, prefix string) (names []string, err error) {
	const subjects = "$O." + bucket + ".M."
	stream, err := j.js.Stream(ctx, objectStream)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(subjects+">"))
	if err != nil {
		return nil, err
	}
	if info.Cluster != nil && info.Cluster.Leader == "" {
		return nil, errNotOpen
	}
	for subject := range info.State.Subjects {
		if name, _ := base64.URLEncoding.DecodeString(strings.TrimPrefix(subject, subjects)); strings.HasPrefix(string(name), prefix) {
			names = append(names, string(name))
		}
	}
	return names, nil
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
