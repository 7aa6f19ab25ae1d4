package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// Extension ends the name of a recording.
const Extension = ".tandem"

const (
	// maxQueued is several seconds of a room of 256.
	maxQueued = 1 << 16
	// announceEvery is how often the room is told again, if it does not show the recording.
	announceEvery = time.Second
)

// Room is the part of a client that a recorder needs.
type Room interface {
	asset.Source
	video.Source
	Me() view.PlayerID
	World() *scene.World
	Stage() *view.Stage
	View(*view.View)
	Send(*pb.Input) error
	Listen(client.Listener) (stop func())
}

// Recorder writes a room to a file on a goroutine of its own, so that a slow disk delays nobody.
type Recorder struct {
	room     Room
	path     string
	start    time.Time
	queue    chan *pb.RecordingEntry
	overflow atomic.Bool
	stop     func()
	done     chan struct{}
	err      error
}

// Start records a room into a new file, and tells everyone in the room so.
func Start(room Room, path string) (*Recorder, error) {
	if room.Me() == 0 {
		return nil, errors.New("an observer cannot record, since the players would not see who does; join as a player")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s is there already, and a recording never replaces a file; choose another name", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot start the recording: %w", err)
	}
	return start(room, path, file, func() error { return errors.Join(file.Sync(), file.Close()) }), nil
}

func start(room Room, path string, out io.Writer, closeOut func() error) *Recorder {
	stopping := make(chan struct{})
	r := &Recorder{
		room: room, path: path, queue: make(chan *pb.RecordingEntry, maxQueued),
		stop: sync.OnceFunc(func() { close(stopping) }), done: make(chan struct{}),
	}
	go func() {
		defer close(r.done)
		err := r.run(out, stopping)
		if err = cmp.Or(err, closeOut()); err != nil {
			r.err = fmt.Errorf("the recording stopped: %w. What %s holds so far can be played", err, path)
		}
	}()
	return r
}

// Path is the file's.
func (r *Recorder) Path() string { return r.path }

// Done is closed when the recording has ended, by Stop or because it could not go on.
func (r *Recorder) Done() <-chan struct{} { return r.done }

// Stop ends the recording, and says why if it had ended already or its last part could not be written.
func (r *Recorder) Stop() error {
	r.stop()
	<-r.done
	return r.err
}

func (r *Recorder) run(out io.Writer, stopping <-chan struct{}) error {
	// A follower may have no world. Its recording has no frames to verify either.
	var world []byte
	if known := r.room.World(); known != nil {
		world = known.Bytes()
	}
	r.start = time.Now()
	w, err := newWriter(out, &pb.RecordingHeader{
		RulesVersion: scene.RulesVersion, World: world, Stage: wire.EncodeStage(scene.WithoutAvatars(r.room.Stage())),
		Player: uint32(r.room.Me()), UnixSeconds: r.start.Unix(), UnixUs: r.start.UnixMicro(),
	})
	if err != nil {
		return err
	}
	fetching, cancel := context.WithCancel(context.Background())
	defer cancel()
	files := newCollector(r.room)
	err = r.record(fetching, w, files, stopping)
	if r.announce(false); err != nil {
		cancel()
	}
	defer time.AfterFunc(finishWithin, cancel).Stop()
	return cmp.Or(err, files.finish(fetching, w.piece))
}

func (r *Recorder) record(fetching context.Context, w *writer, files *collector, stopping <-chan struct{}) error {
	defer r.room.Listen(r.listener())()
	ticker := time.NewTicker(viewEvery)
	defer ticker.Stop()
	pictures := &pictureWriter{source: r.room, viewer: r.path, feeds: map[video.Feed]*recordedFeed{}}
	defer r.room.Watch(r.path, nil)
	var seen view.View
	var announced time.Time
	for last := false; ; {
		// A disk that has fallen behind leaves a hole, and nothing after one could be verified.
		if r.overflow.Load() {
			return errors.Join(errors.New("the disk could not keep up"), w.flush())
		}
		for range len(r.queue) {
			w.add(<-r.queue)
		}
		r.room.View(&seen)
		if me := seen.Player(r.room.Me()); (me == nil || !me.Recording) && !last && time.Since(announced) > announceEvery {
			r.announce(true)
			announced = time.Now()
		}
		at := time.Since(r.start)
		if at >= longest {
			return errors.Join(fmt.Errorf("it reached the limit of %.0f hours", longest.Hours()), w.flush())
		}
		pictures.look(&seen, at, w.add)
		if err := w.view(&seen, at); err != nil {
			return err
		}
		if files.look(fetching, &seen); last {
			return w.flush()
		}
		for due := false; !due && !last; {
			select {
			case <-ticker.C:
				due = true
			case <-stopping:
				last = true
			case f := <-files.done:
				files.took(fetching, f)
			case chunk := <-files.chunks:
				if err := w.piece(chunk); err != nil {
					return err
				}
			}
		}
	}
}

// announce fails only for a player who has left, or whose room takes no input; run tries again.
func (r *Recorder) announce(on bool) {
	_ = r.room.Send(&pb.Input{Action: &pb.Input_Recording{Recording: &pb.Recording{On: on}}})
}

func (r *Recorder) listener() client.Listener {
	return client.Listener{
		Pose: func(player view.PlayerID, rig view.Rig) {
			r.add(&pb.RecordingEntry{Body: &pb.RecordingEntry_Pose{Pose: encodePose(player, rig)}})
		},
		Event: func(e view.Event) {
			r.add(&pb.RecordingEntry{Body: &pb.RecordingEntry_Event{Event: wire.EncodeEvent(e)}})
		},
		Act: func(a client.Act) {
			act := &pb.RecordedAct{Player: uint32(a.Player), Sequence: a.Sequence, Kind: a.Kind, MadeAgoUs: a.Made.Microseconds(), ReceivedAgoUs: a.Received.Microseconds(), Late: a.Late}
			r.add(&pb.RecordingEntry{Body: &pb.RecordingEntry_Act{Act: act}})
		},
		Voice: func(p client.VoicePacket) {
			voice := &pb.Voice{Player: uint32(p.Player), Sequence: p.Sequence, StampUs: p.Due.Sub(r.start).Microseconds(), Opus: p.Opus}
			r.add(&pb.RecordingEntry{Body: &pb.RecordingEntry_Voice{Voice: voice}})
		},
		Frame: func(frame *pb.Frame, snapshot []byte) {
			if snapshot != nil {
				r.add(&pb.RecordingEntry{Body: &pb.RecordingEntry_Snapshot{Snapshot: snapshot}})
			}
			r.add(&pb.RecordingEntry{Body: &pb.RecordingEntry_Frame{Frame: frame}})
		},
		Hash: func(tick, hash uint64) {
			r.add(&pb.RecordingEntry{Body: &pb.RecordingEntry_Check{Check: &pb.Check{Tick: tick, Hash: hash}}})
		},
	}
}

func (r *Recorder) add(entry *pb.RecordingEntry) {
	if r.overflow.Load() {
		return
	}
	entry.AtUs = time.Since(r.start).Microseconds()
	select {
	case r.queue <- entry:
	default:
		r.overflow.Store(true)
	}
}
