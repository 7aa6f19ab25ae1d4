package app

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

type step uint8

const (
	noStep step = iota
	pickUp
	throw
	lineUp
	countDown
	rumble
	finished
)

const (
	// The bot has countTime to get to the ball, and grabs botReaction after the word to go.
	countTime, botReaction = 4 * time.Second, 350 * time.Millisecond
	// raceTime after the word to go, a race that had no loser is over.
	raceTime = 2 * time.Second
	// A ball is raced for only if it is slower than this, in metres a second.
	resting = 0.4
	// readTime lets a prompt be read before it can be answered by accident.
	readTime   = 1500 * time.Millisecond
	resultTime = 20 * time.Second
)

// tour leads a new player of Try it through a throw, a race and the rumble.
type tour struct {
	*visit
	play *play

	step  step
	since time.Time
	// ball is the one to go for.
	ball  view.ThingID
	rival bots.Bot
	// winner is the first to hold the ball, at wonAt; lost is the race's verdict, if both grabbed.
	winner view.PlayerID
	wonAt  time.Time
	lost   *view.Event
	result string
	// rumbledAt is when the player last felt their own rumble.
	rumbledAt time.Time
}

func (t *tour) offered() bool {
	return t.kind == tried && t.can.act && t.client.World().Name() == "park"
}

func (t *tour) begin(now time.Time) {
	*t = tour{visit: t.visit, play: t.play, step: pickUp, since: now}
}

func (t *tour) hear(e timedEvent, me view.PlayerID) {
	switch {
	case e.Kind == view.Rumbled && e.Player == me:
		t.rumbledAt = e.at
	case t.step != countDown || e.Thing != t.ball:
	case e.Kind == view.Possession && len(e.Holders) > 0 && t.winner == 0:
		t.winner, t.wonAt = e.Holders[0], e.at
	case e.Kind == view.Lost && (e.Player == me || e.Other == me):
		t.lost = &e.Event
	}
}

func (t *tour) advance(in *desk.Intent) {
	next, hand := t.step, t.play.State.Hands[view.Right]
	switch t.step {
	case pickUp:
		t.ball = t.nearestBall()
		if t.me.Holds != [2]view.ThingID{} {
			next, t.ball = throw, 0
		}
	case throw:
		if !t.play.Holding() {
			next = lineUp
		}
	case lineUp:
		t.ball, t.rival = t.nearestBall(), t.farthestBot()
		if isBall(t.view.Thing(hand.Target)) && !t.play.Holding() && t.now.Sub(t.since) > readTime {
			next, t.ball, t.winner, t.lost, t.result = countDown, hand.Target, 0, nil, ""
			t.crowd.Race(t.rival.Name, t.ball, t.now.Add(countTime+botReaction))
		}
	case countDown:
		if next = t.judgeRace(); next != countDown {
			t.ball = 0
		}
	case rumble:
		if t.rumbledAt.After(t.since) {
			next, t.app.settings.Toured = finished, true
		}
	case finished:
		if t.now.Sub(t.rumbledAt) > resultTime {
			next = noStep
		}
	}
	if next != t.step {
		t.step, t.since = next, t.now
	}
	if in.Pressed(desk.Skip) {
		t.end()
	}
}

func (t *tour) end() {
	if t.step != noStep {
		t.app.settings.Toured = true
	}
	*t = tour{visit: t.visit, play: t.play}
}

// judgeRace returns the step that follows from how the race stands.
func (t *tour) judgeRace() step {
	start := t.since.Add(countTime)
	switch {
	case t.lost != nil:
		t.result = t.pages.Verdict(*t.lost) + " The earlier grab wins, however far away it was made."
	case t.winner != 0 && t.wonAt.Before(start):
		t.result = "That was before the word to go. Let go of the ball and try again."
		return lineUp
	case t.now.Sub(start) < raceTime:
		return countDown
	case t.winner == 0:
		t.result = "Nobody got to it. Try again."
		return lineUp
	case t.winner == t.me.ID:
		t.result = fmt.Sprintf("You beat %s in %s to it.", t.rival.Name, city(t.rival.Site))
	default:
		winner := t.pages.Player(t.winner)
		t.result = fmt.Sprintf("%s in %s got there first.", winner.Name, city(winner.Site))
	}
	return rumble
}

// isBall says whether a thing is a ball that lies free.
func isBall(t *view.Thing) bool {
	return t != nil && len(t.Holders) == 0 && t.Velocity.Len() < resting && strings.HasPrefix(t.Name, "ball")
}

// nearestBall favours those in front.
func (t *tour) nearestBall() (nearest view.ThingID) {
	least, ahead := float32(math.MaxFloat32), t.play.Camera.Rotation.Rotate(forward)
	for i := range t.view.Things {
		thing := &t.view.Things[i]
		to := thing.Position.Sub(t.play.Camera.Position)
		if cost := to.Len() - 0.6*to.Dot(ahead); isBall(thing) && cost < least {
			nearest, least = thing.ID, cost
		}
	}
	return nearest
}

func (t *tour) farthestBot() bots.Bot {
	site, all := continent.Farthest(t.status.Site), t.crowd.Bots()
	return all[max(0, slices.IndexFunc(all, func(b bots.Bot) bool { return b.Site == site }))]
}

// prompt is what the tour says now: which of its three parts, a title, some words and what to press.
func (t *tour) prompt() (part int, title, words string, press desk.Hint) {
	switch t.step {
	case pickUp:
		return 1, "Pick up a ball", t.play.Either("Move the mouse", "Move the right stick") + " to put the dot in the middle on a ball.", t.play.Hint(desk.RightHand, "Pick it up")
	case throw:
		return 1, "Now throw it", "Look up a little. The longer you hold the button, the harder you throw.", t.play.Hint(desk.RightHand, "Throw")
	case lineUp:
		away := continent.OneWay(t.status.Site, t.rival.Site)
		return 2, "Race " + t.rival.Name, fmt.Sprintf("%s is in %s, %s away. Aim at a ball that lies still, but do not grab it yet.", t.rival.Name, city(t.rival.Site), panel.Ms(away)),
			desk.Hint{Key: t.play.Either("Mouse", "Right stick"), Does: "Aim at it"}
	case countDown:
		return 2, "Race " + t.rival.Name, "Keep aiming at the ball, and grab it on “Go”.", t.play.Hint(desk.RightHand, "Grab")
	}
	return 3, "Rumble everyone", "Send a rumble to every player at all eight sites.", t.play.Hint(desk.Rumble, "Rumble")
}

func (t *tour) draw(area *ui.Rect) {
	c := t.ui
	if t.kind == tried && !t.rumbledAt.IsZero() && t.now.Sub(t.rumbledAt) <= resultTime {
		defer c.Card(area, palette.Glass, t.drawArrivals)
	}
	if t.step == noStep || t.step == finished {
		return
	}
	part, title, words, press := t.prompt()
	c.Card(area, palette.Glass, func(in *ui.Rect) {
		head := in.Row(18, 4)
		for i := range 3 {
			colour := palette.Fade(palette.White, 0.18)
			if i < part {
				colour = palette.Accent
			}
			c.Box(head.CutLeft(28).Inset(0, 7), 2, colour)
			head.CutLeft(4)
		}
		if c.Button(head.CutRight(84).Inset(0, -3), t.play.Either(desk.Skip.Name(false)+" to skip", "Skip"), ui.Quiet) {
			t.end()
		}
		if t.result != "" {
			c.Paragraph(in, t.result, ui.Strong.Sized(13).In(palette.Warn))
			in.CutTop(8)
		}
		c.Text(in.Row(26, 2), title, ui.Title.Sized(19))
		c.Paragraph(in, words, ui.Body.Sized(13.5).In(palette.Mix(palette.Muted, palette.Ink, 0.5)))
		in.CutTop(8)
		row := in.CutTop(22)
		c.Keycap(&row, press.Key)
		row.CutLeft(8)
		c.Text(row, press.Does, ui.Strong.In(palette.Accent))
	})
}

func (t *tour) drawCountdown() {
	if t.step != countDown {
		return
	}
	c, word, fill, ink := t.ui, "Go", palette.Accent, palette.Backdrop
	if left := countTime - t.now.Sub(t.since); left > 0 {
		word, fill, ink = fmt.Sprint(math.Ceil(left.Seconds())), palette.Glass, palette.Ink
	}
	centre := c.Bounds.Centre().Sub(ui.Pt(0, 130))
	c.Disc(centre, 42, fill)
	c.Text(ui.Around(centre, 84, 84), word, ui.Title.Sized(38).In(ink).Centred())
}
