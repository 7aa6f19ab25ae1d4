package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// leastCharge is what a smaller file counts as, in bytes, so that a quota bounds the number of files too.
	leastCharge = 32 << 10
	// maxUploads bounds one sender's unfinished files, and maxAhead the pieces of one that wait behind a gap.
	maxUploads, maxAhead = 64, 256
	// abandonedAfter is how long an unfinished file keeps its share of the quota with nothing coming.
	abandonedAfter = 2 * time.Minute
	// storeWithin is how long the last piece waits for its file to be stored. After that its sender asks again.
	storeWithin = 10 * time.Second
)

var (
	tooManyUploads = wire.Refuse(wire.Busy, "Too many of your files are unfinished.")
	wrongDigest    = wire.Refuse(wire.Malformed, "The file's bytes are not those of its digest.")
)

// Each sender has an upload of their own, so that nobody can spoil another's.
type uploadKey struct {
	sender string
	digest view.Digest
}

type upload struct {
	path string
	size int64
	// writing is held during each write, so that none can follow the check of the digest.
	writing sync.Mutex

	// These are guarded by the keeper's mu. All before have has come, and ahead has where each later piece ends.
	have   int64
	ahead  map[int64]int64
	usedAt time.Time
	// stored is set once all has come. It is closed when the file is stored, or err says why not.
	stored chan struct{}
	err    error
}

// Offer returns those of a sender's files that the room lacks. It refuses them all if they would not fit, and otherwise begins their grace afresh.
func (r *Room) Offer(ctx context.Context, sender string, offered []wire.File) (lacking []wire.File, err error) {
	digests, seen := make([]view.Digest, len(offered)), map[view.Digest]bool{}
	for i, file := range offered {
		if digests[i], err = checkFile(file); err != nil {
			return nil, err
		}
	}
	if err := r.reprieve(ctx, digests); err != nil {
		return nil, err
	}
	if _, err := r.refresh(ctx); err != nil {
		return nil, err
	}
	r.keeper.mu.Lock()
	defer r.keeper.mu.Unlock()
	var more int64
	for i, file := range offered {
		if seen[digests[i]] || r.has(digests[i]) {
			continue
		}
		if u := r.uploads[uploadKey{sender, digests[i]}]; u != nil {
			file.From, u.usedAt = u.have, time.Now()
		} else {
			file.From, more = 0, more+max(file.Size, leastCharge)
		}
		seen[digests[i]], lacking = true, append(lacking, file)
	}
	return lacking, r.fit(more, r.keeper.RoomQuota)
}

func checkFile(file wire.File) (view.Digest, error) {
	switch digest, named := view.ParseDigest(file.Digest); {
	case !named || file.Size < 0:
		return digest, wire.Refuse(wire.Malformed, "A file has its SHA-256, in hex, and its size.")
	case file.Size > wire.MaxFile:
		return digest, wire.Refuse(wire.Oversized, fmt.Sprintf("A stored file is at most %s, and this one has %s.", inWords(wire.MaxFile), inWords(file.Size)))
	default:
		return digest, nil
	}
}

// has needs the keeper's mu.
func (r *Room) has(digest view.Digest) bool {
	size, listed := r.sizes[digest]
	return listed && size >= 0
}

// used needs the keeper's mu.
func (r *Room) used() (total int64) {
	r.dropUploads(func(u *upload) bool { return time.Since(u.usedAt) > abandonedAfter })
	for _, size := range r.sizes {
		total += max(size, leastCharge)
	}
	for _, u := range r.uploads {
		total += max(u.size, leastCharge)
	}
	return total
}

// dropUploads needs the keeper's mu. One that is being stored ends by itself.
func (r *Room) dropUploads(which func(*upload) bool) {
	for key, u := range r.uploads {
		if u.stored == nil && which(u) {
			delete(r.uploads, key)
			_ = os.Remove(u.path)
		}
	}
}

// fit refuses so many more bytes if they are beyond a quota. It needs the keeper's mu.
func (r *Room) fit(more, quota int64) error {
	if more == 0 {
		return nil
	}
	if used := r.used(); used+more > quota {
		return wire.Refuse(wire.Full, fmt.Sprintf("This needs %s, and the room has %s left of its %s for files. What is deleted frees its space after %.0f minutes.",
			inWords(more), inWords(max(0, quota-used)), inWords(quota), Grace.Minutes()))
	}
	for _, room := range r.keeper.rooms {
		more += room.used()
	}
	if more > r.keeper.Quota {
		return wire.Refuse(wire.Full, "This relay has no space left for files. Its operator can allow more, with --relay-quota.")
	}
	return nil
}

func inWords(size int64) string {
	if size >= 1<<30 {
		return fmt.Sprintf("%.1f GB", float64(size)/(1<<30))
	}
	return fmt.Sprintf("%.1f MB", float64(size)/(1<<20))
}

// Write takes the piece of a sender's file that begins at file.From, and says whether the file is now stored.
func (r *Room) Write(ctx context.Context, sender string, file wire.File, piece io.Reader) (stored bool, err error) {
	return r.write(ctx, sender, file, piece, r.keeper.RoomQuota)
}

// Put stores a file that the relay made. An essential one may go beyond the room's quota.
func (r *Room) Put(ctx context.Context, data []byte, essential bool) (wire.File, error) {
	digest, quota := view.DigestOf(data), r.keeper.RoomQuota
	if essential {
		quota = r.keeper.Quota
	}
	file := wire.File{Digest: digest.String(), Size: int64(len(data))}
	err := r.reprieve(ctx, []view.Digest{digest})
	for stored := false; !stored && err == nil; {
		stored, err = r.write(ctx, "", file, bytes.NewReader(data), quota)
	}
	return file, err
}

func (r *Room) write(ctx context.Context, sender string, file wire.File, piece io.Reader, quota int64) (stored bool, err error) {
	k, key := r.keeper, uploadKey{sender: sender}
	if key.digest, err = checkFile(file); err != nil {
		return false, err
	}
	u, err := r.begin(key, file.Size, quota)
	if u == nil {
		return err == nil, err
	}
	end, err := u.receive(k, file.From, piece)
	if err != nil {
		return false, err
	}
	u.writing.Lock()
	k.mu.Lock()
	if u.note(file.From, end) && r.ctx.Err() == nil {
		u.stored = make(chan struct{})
		k.running.Go(func() { r.finish(key, u) })
	}
	done := u.stored
	k.mu.Unlock()
	u.writing.Unlock()
	if done == nil {
		return false, r.ctx.Err()
	}
	select {
	case <-done:
		return u.err == nil, u.err
	case <-time.After(storeWithin):
		return false, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// begin finds or starts an upload. It returns nil if the room has the file.
func (r *Room) begin(key uploadKey, size, quota int64) (*upload, error) {
	r.keeper.mu.Lock()
	defer r.keeper.mu.Unlock()
	switch u := r.uploads[key]; {
	case r.has(key.digest):
		return nil, nil
	case u != nil && u.size != size:
		return nil, wrongDigest
	case u != nil:
		u.usedAt = time.Now()
		return u, nil
	}
	if err := r.fit(max(size, leastCharge), quota); err != nil {
		return nil, err
	}
	own := 0
	for other := range r.uploads {
		if other.sender == key.sender {
			own++
		}
	}
	if own >= maxUploads {
		return nil, tooManyUploads
	}
	file, err := r.create()
	if err != nil {
		return nil, err
	}
	r.uploads[key] = &upload{path: file.Name(), size: size, ahead: map[int64]int64{}, usedAt: time.Now()}
	return r.uploads[key], file.Close()
}

// receive writes a piece as it comes, and returns where it ends.
func (u *upload) receive(k *Keeper, at int64, piece io.Reader) (end int64, err error) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := io.ReadFull(piece, buffer)
		if at < 0 || at > u.size-int64(n) {
			return 0, wire.Refuse(wire.OutOfRange, "The piece reaches beyond its file.")
		}
		if err := u.writeAt(k, buffer[:n], at); err != nil {
			return 0, err
		}
		// A piece that was cut short is good as far as it goes.
		if at += int64(n); err != nil {
			return at, nil
		}
	}
}

// writeAt keeps the file open no longer than it must, since Windows cannot move one that is.
func (u *upload) writeAt(k *Keeper, data []byte, at int64) error {
	u.writing.Lock()
	defer u.writing.Unlock()
	k.mu.Lock()
	whole := u.stored != nil
	k.mu.Unlock()
	if whole || len(data) == 0 {
		return nil
	}
	file, err := os.OpenFile(u.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, at)
	return errors.Join(err, file.Close())
}

// note counts a piece, and returns true if it is the one that completes the file. It needs the keeper's mu.
func (u *upload) note(from, end int64) bool {
	if from <= u.have || len(u.ahead) < maxAhead {
		u.ahead[from] = max(u.ahead[from], end)
	}
	for joined := true; joined; {
		joined = false
		for from, end := range u.ahead {
			if from <= u.have {
				delete(u.ahead, from)
				u.have, joined = max(u.have, end), true
			}
		}
	}
	return u.have == u.size && u.stored == nil
}

// finish checks a file that has all come, and stores it.
func (r *Room) finish(key uploadKey, u *upload) {
	k := r.keeper
	err := check(u.path, key.digest)
	if errors.Is(err, errDamaged) {
		err = wrongDigest
	}
	if err == nil && k.Cluster != nil {
		err = k.push(r.ctx, u.path, r.id, key.digest, u.size)
	}
	if err == nil {
		err = r.place(u.path, key.digest)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if delete(r.uploads, key); err == nil {
		r.sizes[key.digest] = u.size
	} else {
		_ = os.Remove(u.path)
	}
	u.err = err
	close(u.stored)
}
