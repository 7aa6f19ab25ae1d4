package recording

import (
	"sort"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// lookAhead is how far ahead chunks are read, in µs, so that each view and pose can be blended towards the next.
const lookAhead = 300_000

// cursor is a moment of a file. Moving it on is cheap; moving it back starts from a key.
type cursor struct {
	file *File
	at   int64
	// next is the first chunk that has not been read.
	next   int
	reader *wire.Reader
	// broken is set from damage until the next whole view.
	broken bool
	// These hold what has been read and is not yet due.
	views, happenings []*pb.RecordingEntry
	poses             map[view.PlayerID][]*pb.RecordingEntry
	damage            error
}

// seek goes to a time, and passes over all that happens on the way.
func (c *cursor) seek(at int64) {
	chunks := c.file.chunks
	key := max(sort.Search(len(chunks), func(i int) bool { return chunks[i].from > at })-1, 0)
	for key > 0 && !chunks[key].key {
		key--
	}
	*c = cursor{file: c.file, next: key, reader: wire.NewReader(c.file.stage), broken: true, poses: map[view.PlayerID][]*pb.RecordingEntry{}, damage: c.damage}
	if key < len(chunks) {
		c.at = min(chunks[key].from, at)
	}
	c.advance(at, nil)
}

// advance moves on to a time, and calls happened, unless nil, with each event and voice packet on the way.
func (c *cursor) advance(to int64, happened func(*pb.RecordingEntry)) {
	for chunks := c.file.chunks; c.next < len(chunks) && chunks[c.next].from <= to+lookAhead; c.next++ {
		c.readChunk()
		// Settling after each chunk keeps only a few in memory.
		c.settle(min(to, max(c.at, chunks[c.next].from-lookAhead)), happened)
	}
	c.settle(to, happened)
}

func (c *cursor) readChunk() {
	entries, follows, err := c.file.load(c.next)
	if err != nil {
		c.damage = err
	}
	c.broken = c.broken || !follows
	for _, entry := range entries {
		switch body := entry.GetBody().(type) {
		case *pb.RecordingEntry_View:
			if c.broken = c.broken && !body.View.GetWhole(); !c.broken {
				c.views = append(c.views, entry)
			}
		case *pb.RecordingEntry_Pose:
			player := view.PlayerID(uint16(body.Pose.GetPlayer()))
			c.poses[player] = append(c.poses[player], entry)
		case *pb.RecordingEntry_Event, *pb.RecordingEntry_Voice:
			c.happenings = append(c.happenings, entry)
		}
	}
}

func (c *cursor) settle(at int64, happened func(*pb.RecordingEntry)) {
	// A view is read one span ahead, and has glided into place at its own time.
	for ; len(c.views) > 0; c.views = c.views[1:] {
		change := c.views[0].GetView()
		from := c.views[0].GetAtUs() - int64(change.GetSpanUs())
		if first := c.views[0].GetAtUs() < lookAhead && change.GetWhole(); from > at && !first {
			break
		}
		if err := c.reader.Read(change, micros(from)); err != nil {
			c.damage = err
		}
	}
	for ; len(c.happenings) > 0 && c.happenings[0].GetAtUs() <= at; c.happenings = c.happenings[1:] {
		if happened != nil {
			happened(c.happenings[0])
		}
	}
	for player, poses := range c.poses {
		for len(poses) > 1 && poses[1].GetAtUs() <= at {
			poses = poses[1:]
		}
		c.poses[player] = poses
	}
	c.at = at
}

// view fills v with the cursor's moment.
func (c *cursor) view(v *view.View) {
	c.reader.View(v, time.Duration(c.at)*time.Microsecond)
	for i := range v.Players {
		p := &v.Players[i]
		poses := c.poses[p.ID]
		if p.Posed = len(poses) > 0; !p.Posed {
			continue
		}
		p.Rig = decodePose(poses[0].GetPose())
		if from := poses[0].GetAtUs(); len(poses) > 1 && from < c.at && poses[1].GetAtUs()-from < lookAhead {
			p.Rig = p.Rig.Blend(decodePose(poses[1].GetPose()), float32(c.at-from)/float32(poses[1].GetAtUs()-from))
		}
	}
}
