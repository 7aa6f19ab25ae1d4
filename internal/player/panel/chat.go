package panel

import (
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/player/typeface"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxChat lines can be looked back through.
	maxChat = 100
	// Unless one is being typed, only the last freshLines show, each for chatTime.
	freshLines, chatTime = 4, 12 * time.Second
	// A line that was typed longer ago than datedAfter says when.
	datedAfter = time.Hour
)

// Chat is the log of what the room has kept, and of what has been said and done since. The zero value is ready.
type Chat struct {
	Lines []ChatLine
	// last is the ID of the newest line that a view has had.
	last uint32
}

// ChatLine has a Number that no other in its log has.
type ChatLine struct {
	Line
	Number int
	at     time.Time
	// A spoken line comes twice, as an event and in the view, in either order. Where a room keeps no chat, only the event comes.
	heard, kept bool
}

// Say is the input for a line that was typed now.
func Say(now time.Time, text string) *pb.Input {
	return &pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: text, UnixSeconds: now.Unix()}}}
}

// Add logs an event's line.
func (c *Chat) Add(at time.Time, line Line) { c.add(ChatLine{Line: line, at: at, heard: true}) }

// Follow logs the lines of a view that are new to this player.
func (c *Chat) Follow(now time.Time, v *view.View) {
	for _, line := range v.Chat {
		if line.ID <= c.last {
			continue
		}
		next := ChatLine{Line: Line{typeface.Isolate(line.Name), typeface.Isolate(line.Text), line.Colour}, at: now, kept: true}
		if typed := time.Unix(line.UnixSeconds, 0); c.last == 0 && line.UnixSeconds > 0 && now.Sub(typed) > datedAfter {
			next.Name += typed.Format(" · 2 Jan 15:04")
		}
		c.add(next)
	}
	if n := len(v.Chat); n > 0 {
		c.last = max(c.last, v.Chat[n-1].ID)
	}
}

func (c *Chat) add(next ChatLine) {
	for i, line := range c.Lines {
		if line.Name == next.Name && line.Text == next.Text && line.heard == next.kept && line.kept == next.heard && next.at.Sub(line.at) < chatTime {
			c.Lines[i].heard, c.Lines[i].kept = true, true
			return
		}
	}
	if n := len(c.Lines); n > 0 {
		next.Number = c.Lines[n-1].Number + 1
	}
	c.Lines = append(slices.Delete(c.Lines, 0, max(0, len(c.Lines)+1-maxChat)), next)
}

// Fresh says whether a line shows while nothing is being typed.
func (c *Chat) Fresh(now time.Time, i int) bool {
	return now.Sub(c.Lines[i].at) <= chatTime && i >= len(c.Lines)-freshLines
}
