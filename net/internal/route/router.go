// Package route carries messages between relays as datagrams, which relays forward for each other.
//
// Each relay measures its links and floods what it finds, so each knows the whole graph. The source of a message
// chooses the links that it crosses: two paths that share no relay for the order lane, and the best one for the stream
// lane. Loss is repaired link by link, where a round trip is short. overlay.proto has the format.
//
// A Router has no socket, goroutine or clock. Its caller passes the time in, in microseconds, and calls Advance at Next.
package route

import (
	"cmp"
	"hash/fnv"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

const (
	// MaxSites is the most relays that datagrams join, since a route has 32 bits for them.
	MaxSites = 32

	// surveyEvery paces all that is slow: greetings, changes of a link's figures, and forgetting.
	surveyEvery = 250_000
	// advertGap is the least time between two of a relay's adverts, and advertEvery the most.
	advertGap   = 20_000
	advertEvery = 30_000_000
	// greetAfter is the silence of a peer's address after which it is greeted.
	greetAfter = 2_000_000
	// forgetAfter is how long a site that cannot be reached is remembered.
	forgetAfter = 60_000_000
)

// Config describes a Router.
type Config struct {
	Site string
	// Version keeps apart relays that must ignore each other, and Run differs each time that this one starts.
	Version string
	Run     uint64
	// Peers are the addresses that it greets. It also takes links from any other.
	Peers []string
	// Write sends a datagram. It must not block, keep the packet or call the Router.
	Write  func(address string, packet []byte)
	Counts *tally.Counts
}

// Router is one relay's part in the overlay. It is not safe for concurrent use.
type Router struct {
	config       Config
	self, format uint32
	started, now int64

	// links ascend by site.
	links []*link
	// heardAt is when each of the peers' addresses last sent a packet.
	heardAt  map[string]int64
	surveyAt int64

	graph graph
	rooms []uint32
	// advert is this relay's last, and advertAt is when the next is due.
	advert                 *rpb.Advert
	advertisedAt, advertAt int64

	// sequence counts this relay's own fragments.
	sequence uint64
	inbox    inbox
	buffer   []byte
}

// New returns a Router that has yet to greet its peers.
func New(now int64, config Config) *Router {
	r := &Router{
		config: config, self: hash(config.Site), format: hash(config.Version), started: now, now: now,
		heardAt: map[string]int64{}, surveyAt: now, advertAt: now, advertisedAt: now - advertGap, inbox: newInbox(),
	}
	r.graph = graph{self: r.self, adverts: map[uint32]*advert{}}
	for _, address := range config.Peers {
		r.heardAt[address] = now - greetAfter
	}
	return r
}

func hash(name string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(name)) // It never fails.
	return h.Sum32()
}

// Next returns when Advance is next due.
func (r *Router) Next() int64 {
	next := min(r.surveyAt, r.advertAt)
	for _, l := range r.links {
		next = min(next, l.next())
	}
	return next
}

// Advance does what is due.
func (r *Router) Advance(now int64) {
	r.at(now)
	for _, l := range r.links {
		if l.watch(r.now) {
			r.advertiseSoon()
		}
	}
	if r.now >= r.surveyAt {
		r.survey()
	}
	if r.now >= r.advertAt {
		r.advertise()
	}
	r.flush()
}

// at leaves a stall of this relay's own out of its neighbours' silence.
func (r *Router) at(now int64) {
	if stall := now - max(r.now, r.Next()); stall > busyProbe {
		for _, l := range r.links {
			l.heardAt += stall
		}
	}
	r.now = max(r.now, now)
}

func (r *Router) survey() {
	r.surveyAt = r.now + surveyEvery
	for _, address := range r.config.Peers {
		if r.now-r.heardAt[address] >= greetAfter {
			r.write(address, new(rpb.Packet))
		}
	}
	r.links = slices.DeleteFunc(r.links, func(l *link) bool { return r.now-l.heardAt > forgetAfter })
	r.graph.forget(r.now)
	r.inbox.forget(r.now)
	if !slices.EqualFunc(r.advert.GetLinks(), r.linkStates(), alike) {
		r.advertiseSoon()
	}
}

func (r *Router) linkStates() (states []*rpb.LinkState) {
	for _, l := range r.links {
		if l.state != down && l.oneWay() > 0 {
			states = append(states, &rpb.LinkState{Site: l.site, OneWayUs: uint32(l.oneWay()), Loss: float32(l.loss.Share()), Suspect: l.state == suspect})
		}
	}
	return states
}

// alike says whether a link has changed too little to tell the others.
func alike(a, b *rpb.LinkState) bool {
	delay := math.Abs(float64(a.GetOneWayUs()) - float64(b.GetOneWayUs()))
	least, most := min(a.GetLoss(), b.GetLoss()), max(a.GetLoss(), b.GetLoss())
	return a.GetSite() == b.GetSite() && a.GetSuspect() == b.GetSuspect() && delay < 400 && most <= 2*least
}

func (r *Router) advertiseSoon() { r.advertAt = min(r.advertAt, max(r.now, r.advertisedAt+advertGap)) }

func (r *Router) advertise() {
	r.advert = &rpb.Advert{Site: r.config.Site, Version: r.advert.GetVersion() + 1, Links: r.linkStates(), Rooms: slices.Clone(r.rooms)}
	r.advertisedAt, r.advertAt = r.now, r.now+advertEvery
	r.graph.put(r.now, r.advert)
	r.flood(r.advert, r.links, nil)
}

// flood sends an advert over links, but for one.
func (r *Router) flood(a *rpb.Advert, links []*link, except *link) {
	route := &rpb.Fragment{Sites: []uint32{r.self}, Next: []uint32{0}}
	for _, l := range links {
		if l != except && l.state != down {
			route.Receivers |= 1 << len(route.GetSites())
			route.Sites, route.Next = append(route.Sites, l.site), append(route.Next, 0)
		}
	}
	route.Next[0] = route.GetReceivers()
	r.emit(route, rpb.Kind_KIND_ADVERT, wire.Encode(a))
}

func (r *Router) takeAdvert(from *link, data []byte) {
	a := new(rpb.Advert)
	switch err := proto.Unmarshal(data, a); {
	case err != nil:
		r.config.Counts.Drop(tally.Overlay, 1)
	case hash(a.GetSite()) != r.self:
		if r.graph.put(r.now, a) {
			r.flood(a, r.links, from)
		}
	case a.GetVersion() >= r.advert.GetVersion() && !proto.Equal(a, r.advert):
		r.advert = a
		r.advertiseSoon()
	}
}

// Listen asks for a room's stream lane, or stops asking.
func (r *Router) Listen(now int64, room string, wanted bool) {
	r.at(now)
	if r.rooms = slices.DeleteFunc(r.rooms, func(other uint32) bool { return other == hash(room) }); wanted {
		r.rooms = append(r.rooms, hash(room))
	}
	r.advertiseSoon()
}

// Avoid names the sites whose envelopes have a better way than datagrams, so Send leaves them out.
func (r *Router) Avoid(sites []string) { r.graph.avoid(sites) }

// Send returns the sites for which the caller need do nothing more. That slice must not be changed.
func (r *Router) Send(now int64, m Message) (served []string) {
	if len(m.Data) > MaxMessage {
		return nil
	}
	r.at(now)
	plan := r.graph.plan(m)
	r.emit(plan.route, m.Kind, m.Data)
	r.flush()
	return plan.served
}

// emit cuts a message into fragments, and queues them on the first links of their route.
func (r *Router) emit(route *rpb.Fragment, kind rpb.Kind, data []byte) {
	if route.GetReceivers() == 0 {
		return
	}
	size := fragmentBytes - siteBytes*len(route.GetSites())
	f := &rpb.Fragment{Run: r.config.Run, Sites: route.GetSites(), Next: route.GetNext(), Receivers: route.GetReceivers(), Kind: kind, Count: uint32((len(data) + size - 1) / size)}
	for f.Data = range slices.Chunk(data, size) {
		r.sequence++
		f.Sequence = r.sequence
		r.forward(f, wire.Encode(f), 0, nil)
		f.Index++
	}
}

// forward queues a fragment on the links that its route gives to the site at an index.
func (r *Router) forward(f *rpb.Fragment, encoded []byte, at int, from *link) {
	for i, site := range f.GetSites() {
		if f.GetNext()[at]&(1<<i) == 0 {
			continue
		}
		if j, found := r.find(site); !found || r.links[j].state == down {
			r.config.Counts.Drop(tally.Overlay, 1)
		} else if r.links[j] != from {
			r.links[j].queue(r.now, encoded, f.GetKind())
		}
	}
}

func (r *Router) find(site uint32) (int, bool) {
	return slices.BinarySearchFunc(r.links, site, func(l *link, site uint32) int { return cmp.Compare(l.site, site) })
}

// Receive takes a datagram, forwards what it should, and returns the messages that it completes for this relay.
func (r *Router) Receive(now int64, address string, datagram []byte) (arrived []Message) {
	r.at(now)
	p := new(rpb.Packet)
	if proto.Unmarshal(datagram, p) != nil || p.GetVersion() != r.format || p.GetSite() == r.self {
		r.config.Counts.Drop(tally.Overlay, 1)
		return nil
	}
	l := r.linkTo(address, p)
	if l == nil {
		return nil
	}
	for _, encoded := range p.GetFragments() {
		switch m, whole := r.takeFragment(l, encoded); {
		case !whole:
		case m.Kind == rpb.Kind_KIND_ADVERT:
			r.takeAdvert(l, m.Data)
		default:
			arrived = append(arrived, m)
		}
	}
	r.flush()
	return arrived
}

// linkTo gives a packet's header to its link. It returns nil if the overlay has no room for another.
func (r *Router) linkTo(address string, p *rpb.Packet) *link {
	if _, isPeer := r.heardAt[address]; isPeer {
		r.heardAt[address] = r.now
	}
	i, found := r.find(p.GetSite())
	if !found && len(r.links) >= MaxSites-1 {
		return nil
	} else if !found {
		r.links = slices.Insert(r.links, i, nil)
	}
	if !found || r.links[i].run != p.GetRun() {
		// Counting from the time keeps this link's sequences above those of any that it replaces.
		r.links[i] = newLink(p.GetSite(), p.GetRun(), uint64(r.now-r.started))
	}
	l := r.links[i]
	was, measured := l.state, l.oneWay() > 0
	if l.take(r.now, address, p, p.GetPeerRun() == r.config.Run); was != up || !measured && l.oneWay() > 0 {
		r.advertiseSoon()
	}
	if was == down {
		for _, site := range slices.Sorted(maps.Keys(r.graph.adverts)) {
			r.flood(r.graph.adverts[site].Advert, []*link{l}, nil)
		}
	}
	return l
}

func (r *Router) takeFragment(from *link, encoded []byte) (m Message, whole bool) {
	f := new(rpb.Fragment)
	err := proto.Unmarshal(encoded, f)
	at := slices.Index(f.GetSites(), r.self)
	if err != nil || at < 0 || !valid(f) || len(encoded) > packetBytes {
		r.config.Counts.Drop(tally.Overlay, 1)
		return m, false
	}
	if isLive(f.GetKind()) {
		from.use(r.now)
	}
	if at == 0 || !r.inbox.isNew(r.now, f) {
		return m, false
	}
	if r.forward(f, encoded, at, from); f.GetReceivers()&(1<<at) == 0 {
		return m, false
	}
	data := r.inbox.assemble(r.now, f)
	return Message{Site: r.graph.name(f.GetSites()[0]), Kind: f.GetKind(), Data: data}, data != nil
}

// flush writes all that is due on each link.
func (r *Router) flush() {
	for _, l := range r.links {
		for p := l.pack(r.now); p != nil; p = l.pack(r.now) {
			r.write(l.address, p)
		}
	}
}

func (r *Router) write(address string, p *rpb.Packet) {
	p.Version, p.Site, p.Run = r.format, r.self, r.config.Run
	r.buffer, _ = proto.MarshalOptions{}.MarshalAppend(r.buffer[:0], p) // It holds no text, so this cannot fail.
	r.config.Counts.OverlayBytes.Add(uint64(len(r.buffer)))
	r.config.Write(address, r.buffer)
}

// Reached returns the other sites to which there is a path.
func (r *Router) Reached() []Site { return r.graph.reached() }

// Paths returns the sites on each path that the order lane takes to a site, under a delay. The shortest is first.
func (r *Router) Paths(to string, delay int64) [][]string {
	return r.graph.namedPaths(to, within(delay))
}
