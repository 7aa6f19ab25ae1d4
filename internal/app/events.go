package app

import (
	"fmt"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxEvents wait for a frame. A hidden window loses the oldest.
	maxEvents = 256
	// staleEvent is the age beyond which an event's flash is no longer worth showing.
	staleEvent = 2 * time.Second
)

type timedEvent struct {
	view.Event
	at time.Time
}

// events carries what happens from the client's goroutine to the window's.
type events struct {
	queue chan timedEvent
	stop  func()
}

// listen does at the due instant whatever must not wait for a frame.
func listen(c feed) *events {
	e := &events{queue: make(chan timedEvent, maxEvents)}
	e.stop = c.Listen(client.Listener{Event: func(event view.Event) {
		if event.Kind == view.Rumbled || event.Kind == view.Felt && concerns(event, c.Me()) {
			desk.Vibrate(event.Amplitude, event.Duration)
		}
		if event.Kind != view.Sounded {
			e.push(timedEvent{event, time.Now()})
		}
	}})
	return e
}

func concerns(event view.Event, me view.PlayerID) bool {
	return event.Player == 0 || event.Player == me
}

func (e *events) push(event timedEvent) {
	for {
		select {
		case e.queue <- event:
			return
		default:
		}
		select {
		case <-e.queue:
		default:
		}
	}
}

func (e *events) drain(hear func(timedEvent)) {
	for range len(e.queue) {
		select {
		case event := <-e.queue:
			hear(event)
		default:
		}
	}
}

// hear shows an event.
func (r *room) hear(e timedEvent) {
	player, mine := r.who(e.Player), e.Player == r.me.ID
	r.tour.hear(e, r.me.ID)
	switch e.Kind {
	case view.Joined:
		if !mine {
			r.chat.add(e.at, "", e.Text+" joined", ui.Muted)
		}
	case view.Departed:
		r.chat.add(e.at, "", e.Text+" left", ui.Muted)
	case view.Said:
		r.chat.add(e.at, player.Name, e.Text, player.Colour)
	case view.Told:
		if concerns(e.Event, r.me.ID) {
			r.notices.add(e.at, e.Text, ui.Blue)
		}
	case view.Completed:
		r.notices.add(e.at, "Done: "+e.Text, ui.Accent)
	case view.Tagged:
		if mine {
			r.chat.add(e.at, "", "You tagged "+r.who(e.Other).Name, ui.Muted)
		} else if e.Other == r.me.ID {
			r.chat.add(e.at, "", player.Name+" tagged you", ui.Muted)
		}
	case view.Lost:
		if verdict := r.verdict(e.Event); verdict != "" {
			r.notices.add(e.at, verdict, r.who(e.Other).Colour)
		}
	}
	if r.now.Sub(e.at) > staleEvent {
		return
	}
	switch {
	case e.Kind == view.Rumbled:
		r.effects.add(effect{kind: beacon, began: r.now, player: e.Player, at: player.Position, colour: player.Colour})
		r.effects.light(flash{r.now, player.Colour, 1})
	case e.Kind == view.Felt && concerns(e.Event, r.me.ID):
		r.effects.feel(r.now, e.Event)
	}
}

// verdict tells the two players in a race who won it.
func (r *room) verdict(lost view.Event) string {
	switch r.me.ID {
	case lost.Player:
		winner := r.who(lost.Other)
		return fmt.Sprintf("%s in %s got there first, by %s.", winner.Name, city(winner.Site), ms(lost.Duration))
	case lost.Other:
		loser := r.who(lost.Player)
		return fmt.Sprintf("You beat %s in %s to it, by %s.", loser.Name, city(loser.Site), ms(lost.Duration))
	}
	return ""
}
