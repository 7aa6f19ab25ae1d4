package feeds

import (
	"errors"
	"maps"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/video"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A relay repeats its wants every askEvery, and is forgotten after forgetAfter without them.
	askEvery, forgetAfter = 500_000, 3_000_000
	// Between two relays go at most trunkPiece bytes every trunkEvery, which is 33 Mbit/s, so that no burst holds up a frame.
	trunkPiece, trunkEvery = 8 << 10, 2_000
	trunkWindow            = 256 << 10
)

var errNotOn = errors.New("that feed is not on, or is another player's")

// On has the feeds that a room's order has turned on, each with the site of its player.
type On map[video.Feed]string

// Exchange is one relay's part in one room's video. It is not safe for concurrent use.
type Exchange struct {
	// Wake is raised when Advance may have something to do.
	Wake clock.Signal

	site string
	send func(to string, message *rpb.Video)
	on   On
	// sharers are those clients who have a seat.
	clients map[*End]client
	sharers map[view.PlayerID]*End
	// This relay takes feeds from origins, and sends its own players' to watchers. rewant means that its clients' wants have changed.
	origins  map[string]*origin
	watchers map[string]*watcher
	rewant   bool
}

type client struct {
	name   string
	player view.PlayerID
}

// origin is a relay whose players' feeds are wanted here.
type origin struct {
	Receiver
	run, sequence   uint64
	askAt, wantedAt int64
}

// watcher is a relay that wants feeds of players here.
type watcher struct {
	Sender
	run, sequence           uint64
	heardAt, sentAt, sendAt int64
}

// NewExchange takes the way to other relays, which must not block. It may lose messages, but seldom reorder them.
func NewExchange(site string, send func(to string, message *rpb.Video)) *Exchange {
	return &Exchange{
		Wake: make(clock.Signal, 1), site: site, send: send, clients: map[*End]client{}, sharers: map[view.PlayerID]*End{},
		origins: map[string]*origin{}, watchers: map[string]*watcher{},
	}
}

// SetOn replaces the feeds that are forwarded. Nothing more is sent of any other.
func (x *Exchange) SetOn(on On) {
	if maps.Equal(on, x.on) {
		return
	}
	for feed := range x.on {
		if sharer := x.sharers[feed.Player]; sharer != nil && on[feed] != x.site {
			delete(sharer.Receiver.feeds, feed)
		}
	}
	x.on, x.rewant = on, true
	for end := range x.clients {
		end.Wake.Raise()
	}
	x.Wake.Raise()
}

// Add returns the end of a client's new connection, and removes any that it had. An observer's player is 0.
func (x *Exchange) Add(name string, player view.PlayerID) *End {
	for end, c := range x.clients {
		if c.name == name || c.player == player && player != 0 {
			x.Remove(end)
		}
	}
	end := NewEnd(false)
	if x.clients[end] = (client{name, player}); player != 0 {
		x.sharers[player] = end
	}
	return end
}

// Remove forgets a connection. Viewers keep what they have of its feeds.
func (x *Exchange) Remove(end *End) {
	if c, known := x.clients[end]; known {
		close(end.Removed)
		delete(x.sharers, c.player)
		delete(x.clients, end)
		x.rewant = true
		x.Wake.Raise()
	}
}

// Take takes a client's message. After an error its connection must end.
func (x *Exchange) Take(now int64, end *End, m *pb.VideoMessage) error {
	piece := m.GetPiece()
	feed, _ := feedOf(piece.GetPlayer(), piece.GetFeed())
	if piece != nil && (x.sharers[feed.Player] != end || x.on[feed] != x.site && !piece.GetGone()) {
		return errNotOn
	}
	if m.GetWants() != nil {
		x.rewant = true
		x.Wake.Raise()
	}
	changed, err := end.Take(now, m)
	if changed {
		x.announce(feed)
	}
	return err
}

func (x *Exchange) announce(feed video.Feed) {
	for end := range x.clients {
		if slices.ContainsFunc(end.Sender.feeds, func(o *outgoing) bool { return o.Feed == feed }) {
			end.Wake.Raise()
		}
	}
	if len(x.watchers) > 0 {
		x.Wake.Raise()
	}
}

// Picture is the Source of this relay's clients.
func (x *Exchange) Picture(feed video.Feed) (*video.Picture, bool) {
	site, on := x.on[feed]
	if o := x.origins[site]; o != nil {
		return o.Picture(feed), on
	}
	picture, _ := x.ownPicture(feed)
	return picture, on
}

// ownPicture is the Source of other relays.
func (x *Exchange) ownPicture(feed video.Feed) (*video.Picture, bool) {
	on := x.on[feed] == x.site
	if sharer := x.sharers[feed.Player]; on && sharer != nil {
		return sharer.Picture(feed), true
	}
	return nil, on
}

// Receive takes another relay's message.
func (x *Exchange) Receive(now int64, from string, m *rpb.Video) {
	defer x.Wake.Raise()
	if m.GetSequence() == 0 {
		w := x.watchers[from]
		if w == nil || w.run != m.GetRun() {
			w = &watcher{Sender: Sender{Window: trunkWindow}, run: m.GetRun()}
			x.watchers[from] = w
		}
		w.heardAt = now
		w.Take(now, m.GetMessage())
		return
	}
	o, piece := x.origins[from], m.GetMessage().GetPiece()
	if o == nil || o.run != m.GetRun() {
		return
	}
	if o.sequence++; o.sequence != m.GetSequence() {
		o.begin(now)
	} else if changed, err := o.Take(piece); err != nil {
		o.begin(now)
	} else if changed {
		feed, _ := feedOf(piece.GetPlayer(), piece.GetFeed())
		x.announce(feed)
	}
}

// begin starts a run. It drops the pictures, which the other relay no longer knows of and so would never withdraw.
func (o *origin) begin(now int64) {
	o.Receiver = Receiver{wants: o.wants}
	o.run, o.sequence, o.askAt = max(o.run+1, uint64(now)), 0, now
}

// Advance sends to other relays what is due, and returns when it next is.
func (x *Exchange) Advance(now int64) (next int64) {
	if next = Never; x.rewant {
		x.rewant = false
		x.gatherWants(now)
	}
	for site, o := range x.origins {
		if len(o.wants) > 0 {
			o.wantedAt = now
		} else if now-o.wantedAt > keepFor {
			delete(x.origins, site)
			continue
		}
		if now >= min(o.askAt, o.Due()) {
			o.askAt = now + askEvery
			x.send(site, &rpb.Video{Run: o.run, Message: o.Message(now, true)})
		}
		next = min(next, o.askAt, o.Due())
	}
	for site, w := range x.watchers {
		if now-w.heardAt > forgetAfter {
			delete(x.watchers, site)
		} else {
			next = min(next, x.serve(now, site, w))
		}
	}
	return next
}

func (x *Exchange) gatherWants(now int64) {
	bySite := map[string][]video.Want{}
	for end := range x.clients {
		for _, want := range end.Wants() {
			if site, on := x.on[want.Feed]; on && site != x.site {
				bySite[site] = append(bySite[site], want)
			}
		}
	}
	for site := range bySite {
		if x.origins[site] == nil {
			x.origins[site] = new(origin)
			x.origins[site].begin(now)
		}
	}
	for site, o := range x.origins {
		o.Want(Merge(bySite[site]))
	}
}

// serve sends a watcher one message, if one is due. With no piece to send, an empty one now and then shows whether the last was lost.
func (x *Exchange) serve(now int64, site string, w *watcher) (next int64) {
	if now < w.sendAt {
		return w.sendAt
	}
	piece, wake := w.Next(now, x.ownPicture, func(most int) int { return min(most, trunkPiece) })
	if piece != nil || now >= w.sentAt+askEvery {
		w.sequence, w.sentAt, w.sendAt = w.sequence+1, now, now+int64(len(piece.GetData()))*trunkEvery/trunkPiece
		x.send(site, &rpb.Video{Run: w.run, Sequence: w.sequence, Message: &pb.VideoMessage{Piece: piece}})
	}
	return min(max(wake, w.sendAt), w.sentAt+askEvery)
}
