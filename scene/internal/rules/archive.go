package rules

import (
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

const (
	// Ink is archived once archiveStrokes or archivePoints are finished, which is about 30 KB.
	archiveStrokes, archivePoints = 200, 8000
	// A quarter of that is enough once nobody has drawn for idleInkTicks.
	idleInkTicks = 30 * TicksPerSecond
	// Chat is archived recentLines at a time, and as many stay. While nothing can be archived, the oldest beyond maxLines are lost.
	recentLines, maxLines = 100, 2000
	// maxArchives is for ink, and again for chat, whose oldest then goes.
	maxArchives = 1000
)

// chat is the lines that are not yet archived.
type chat struct {
	*room
	lines  []view.Line
	lastID uint32
}

func (c *chat) say(p *player, said *pb.Chat) {
	c.emit(view.Event{Kind: view.Said, Player: p.id, Text: said.GetText()})
	if c.lastID < math.MaxInt32 {
		c.lastID++
		c.lines = append(c.lines[max(len(c.lines)+1-maxLines, 0):], view.Line{ID: c.lastID, Name: p.name, Colour: p.tint(), Text: said.GetText(), UnixSeconds: said.GetUnixSeconds()})
	}
}

// archives moves finished ink and old chat out of the state, which is hashed and saved every few seconds, into stored files.
type archives struct {
	ink     *ink
	chat    *chat
	journal *journal
	// Views share all, so it is replaced and never edited.
	all []view.Archive
}

// Archive returns a file for the room to store, and the input to order once it has, or nil if none is due.
func Archive(g *Game) ([]byte, *pb.Input) {
	file, stored, points := new(pb.Archive), new(pb.Archived), 0
	for i := range g.ink.strokes {
		s := &g.ink.strokes[i]
		if !g.ink.finished(s) {
			break
		}
		file.Strokes, points = append(file.Strokes, s.kept), points+len(s.shown.Points)
	}
	n, share := len(file.Strokes), 1
	if n > 0 && n == len(g.ink.strokes) && g.tick >= g.ink.strokes[n-1].tick+idleInkTicks {
		share = 4
	}
	switch {
	case !g.ink.full && (n*share >= archiveStrokes || points*share >= archivePoints):
		stored.Strokes = &pb.Span{First: file.Strokes[0].GetId(), Last: file.Strokes[n-1].GetId()}
	case len(g.chat.lines) >= 2*recentLines:
		old := g.chat.lines[:len(g.chat.lines)-recentLines]
		file, stored.Lines = &pb.Archive{Lines: encodeLines(old)}, &pb.Span{First: old[0].ID, Last: old[len(old)-1].ID}
	default:
		return nil, nil
	}
	data, _ := proto.Marshal(file) // Its text has been checked.
	digest := view.DigestOf(data)
	stored.File = digest[:]
	return data, &pb.Input{Action: &pb.Input_Archived{Archived: stored}}
}

func encodeLines(lines []view.Line) (out []*pb.Line) {
	for i := range lines {
		out = append(out, wire.EncodeLine(&lines[i]))
	}
	return out
}

// stored ignores an archive that does not begin where the state does, as when two arbiters each made one.
func (as *archives) stored(archived *pb.Archived) {
	a, k, c := wire.DecodeArchived(archived), as.ink, as.chat
	lastStroke := slices.IndexFunc(k.strokes, func(s stroke) bool { return s.shown.ID == a.Strokes.Last })
	lastLine := slices.IndexFunc(c.lines, func(l view.Line) bool { return l.ID == a.Lines.Last })
	switch {
	case lastStroke >= 0 && k.strokes[0].shown.ID == a.Strokes.First && !k.full:
		for _, s := range k.strokes[:lastStroke+1] {
			k.points -= len(s.shown.Points)
		}
		k.strokes = slices.Delete(k.strokes, 0, lastStroke+1)
	case lastLine >= 0 && c.lines[0].ID == a.Lines.First:
		c.lines = slices.Delete(c.lines, 0, lastLine+1)
	default:
		return
	}
	as.all = append(slices.Clip(as.all), a)
	as.prune()
}

// prune drops the archives whose strokes are all erased for good, and the oldest chat beyond the limit.
func (as *archives) prune() {
	gone := without(as.ink.erased, as.journal.revivable())
	var kept []view.Archive
	inks, chats := 0, 0
	for _, a := range slices.Backward(as.all) {
		if a.Strokes.First == 0 && chats < maxArchives {
			chats, kept = chats+1, append(kept, a)
		} else if a.Strokes.First != 0 && inks < maxArchives && len(without([]view.Span{a.Strokes}, gone)) > 0 {
			inks, kept = inks+1, append(kept, a)
		}
	}
	slices.Reverse(kept)
	as.all, as.ink.full = kept, inks == maxArchives
}
