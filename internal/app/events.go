package app

import (
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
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
		if panel.Feels(c.Me(), event) {
			vibrate(event.Amplitude, event.Duration)
		}
		if event.Kind != view.Sounded {
			e.push(timedEvent{event, time.Now()})
		}
	}})
	return e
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
	r.tour.hear(e, r.me.ID)
	if r.can.act {
		r.play.Tools.Hear(r.me.ID, e.Event)
	}
	if line, urgent := r.pages.Describe(e.Event); urgent {
		r.notices.Add(e.at, line.Text, line.Colour)
	} else if line.Text != "" {
		r.play.chat.log.Add(e.at, line)
	}
	if age := r.now.Sub(e.at); age <= staleEvent || e.Kind == view.Spotlit && age < panel.InvitationTime {
		r.play.Feel(e.Event)
	}
}
