package room

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tandem-vr/tandem/net/internal/datagram"
	"github.com/tandem-vr/tandem/net/internal/pace"
	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/stream"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// A write to a WebSocket costs so many bytes of headers, down to IP's, and a datagram so many.
	writeOverhead, datagramOverhead = 80, 96
	// posesTogether is how many poses stay in one datagram. Few leave little of a datagram empty.
	posesTogether = 6
	// oneDatagramATick, in bytes a second, is what a crowded relay sends at most, since each datagram costs it as much as a full one.
	oneDatagramATick = 100_000
	// watchEvery paces the WebSocket's pings while a budget needs them.
	watchEvery = 100_000
)

// Link is a connection to a client. No method may block or call back into the Room.
type Link interface {
	// Order queues part of a ServerMessage that must not be lost. The bytes are shared, and never change.
	Order(encoded []byte)
	// Apart is Order for what must begin a message, in two pieces.
	Apart(head, tail []byte)
	// Stream copies a part that may be dropped.
	Stream(encoded []byte)
	// Flush writes what is queued.
	Flush()
	// Pong is written at once. Its sent_us is the relay's clock then, plus offset.
	Pong(pong *pb.Pong, offset int64)
	// Ping has a round trip measured now, for Room.RoundTrip.
	Ping()
	Close(*wire.Refusal)

	// Offer sends the client an offer of datagrams, and Withdraw closes the channel that came of it.
	Offer()
	Withdraw()
	// Datagram is dropped while there is no channel.
	Datagram([]byte)
}

// downlink sends to one client, by datagrams while those work and otherwise by its WebSocket, and keeps its budget.
type downlink struct {
	*env
	link Link
	// end is nil until datagrams are first offered. wasUp is whether they were in use when it was last looked at.
	end   *datagram.End
	wasUp bool
	// due is the earliest time at which any of the room's ends needs advancing.
	due *int64
	// streamed holds the stream lane's messages until they are sent.
	streamed []byte
	// written means that the WebSocket has something queued.
	written bool

	budget   *stream.Budget
	pingedAt int64
	// files paces those that go to this client over HTTP, by the same round trips.
	files *pace.Pacer
	// ahead is what has been sent since aheadFrom that comes before voice and poses: frames, their repeats and headers.
	ahead     int
	aheadFrom int64
}

func newDownlink(e *env, link Link, due *int64) *downlink {
	return &downlink{env: e, link: link, due: due, budget: stream.NewBudget(e.now), files: pace.New(e.now), pingedAt: e.now, aheadFrom: e.now}
}

func (d *downlink) up() bool { return d.end != nil && d.end.Up() }

// order sends part of a ServerMessage that must not be lost. The bytes must never change.
func (d *downlink) order(encoded []byte) {
	if d.end == nil || !d.end.Order(encoded) {
		d.ahead += len(encoded)
		d.write(len(encoded))
		d.link.Order(encoded)
	}
}

// timely is order for what can be late by only so much. A relay with a crowd on datagrams
// sends no extra copies: they would cost more time than it has, and so make everything late.
func (d *downlink) timely(encoded []byte, spare int64) {
	if d.order(encoded); d.end != nil && d.Counts.OnDatagrams.Load() <= datagramCrowd {
		d.end.Hurry(spare)
	}
}

// apart is order for what must begin a message, in two pieces.
func (d *downlink) apart(head, tail []byte) {
	if d.end != nil && len(tail) > 0 {
		d.end.Bypass()
	} else if d.end != nil && d.end.Order(head) {
		return
	}
	d.write(len(head) + len(tail))
	d.link.Apart(head, tail)
}

// aside sends by the WebSocket alone, so that no frame waits for it.
func (d *downlink) aside(message *pb.ServerMessage) {
	encoded := wire.Encode(message)
	d.write(len(encoded))
	d.link.Apart(encoded, nil)
}

// write counts what is queued for the WebSocket.
func (d *downlink) write(bytes int) {
	if !d.written {
		d.written, d.ahead, bytes = true, d.ahead+writeOverhead, bytes+writeOverhead
	}
	d.budget.Sent(bytes)
}

// Stream implements stream.Sink. For datagrams it cuts a batch into its voice packets and small groups of poses.
func (d *downlink) Stream(encoded []byte) {
	if !d.up() {
		d.write(len(encoded))
		d.link.Stream(encoded)
		return
	}
	d.ahead -= len(encoded)
	for len(encoded) > 0 {
		field, _, tag := protowire.ConsumeTag(encoded)
		value, length := protowire.ConsumeBytes(encoded[tag:])
		group := len(value)
		if encoded = encoded[tag+length:]; field == stream.PosesField {
			group = posesTogether * pose.RecordSize
		}
		for part := range slices.Chunk(value, max(group, 1)) {
			from := len(d.streamed)
			d.streamed = protowire.AppendBytes(protowire.AppendTag(d.streamed, field, protowire.BytesType), part)
			d.end.Stream(d.streamed[from:])
		}
	}
}

// Update implements stream.Sink. An update tells only what has changed, so it is repaired like a frame,
// unless the path is congested: the WebSocket then paces updates, and drops those that pile up.
func (d *downlink) Update(encoded []byte) {
	if d.up() && !d.budget.Congested(d.now) {
		d.order(encoded)
		return
	}
	if d.end != nil {
		d.end.Bypass()
	}
	d.write(len(encoded))
	d.link.Stream(encoded)
}

// Allowance implements stream.Sink.
func (d *downlink) Allowance() (rate float64, queued bool) {
	ahead := float64(max(0, d.ahead)) * 1e6 / float64(max(d.now-d.aheadFrom, stream.MeasureEvery))
	d.ahead, d.aheadFrom = 0, d.now
	if rate = d.budget.Rate(); d.up() && d.Counts.Guests.Load() > datagramCrowd {
		rate = min(rate, oneDatagramATick)
	}
	return rate - ahead, d.budget.Queued()
}

func (d *downlink) pong(pong *pb.Pong, offset int64) {
	if !d.up() {
		d.link.Pong(pong, offset)
		return
	}
	pong.SentUs = d.now + offset
	d.end.Stream(wire.Encode(&pb.ServerMessage{Pong: pong}))
	d.flush()
}

func (d *downlink) flush() {
	if d.end != nil {
		d.end.Thrifty = d.budget.Tight()
		d.end.Flush(d.now)
		d.streamed = d.streamed[:0]
	}
	// A crowded relay has no writes to spare for pings, unless a path has proved slow.
	watched := d.now-d.pingedAt >= watchEvery && d.budget.Watchful() && (d.budget.Tight() || d.Counts.Guests.Load() <= crowd)
	if !d.up() && (watched || d.now-d.pingedAt >= pace.SampleEvery && d.files.Busy(d.now)) {
		d.pingedAt = d.now
		d.link.Ping()
	}
	d.settle()
}

// settle follows each use of the end that may have sent something, or changed its state.
func (d *downlink) settle() {
	if d.written {
		d.written = false
		d.link.Flush()
	}
	if d.end == nil {
		return
	}
	switch *d.due = min(*d.due, d.end.Next()); {
	case d.end.Up() && !d.wasUp:
		d.Counts.OnDatagrams.Add(1)
	case !d.end.Up() && d.wasUp:
		d.Counts.OnDatagrams.Add(-1)
	}
	d.wasUp = d.end.Up()
}

func (d *downlink) advance() {
	if d.end == nil {
		return
	}
	if d.end.Advance(d.now); d.wasUp && !d.end.Up() {
		d.Counts.Fallbacks.Add(1)
	}
	d.settle()
}

// receive hands on a packet's new messages, and returns the round trip that it ended, or -1.
func (d *downlink) receive(packet *pb.Packet, deliver func([]byte)) int64 {
	if d.end == nil {
		return -1
	}
	receipt := d.end.Receive(d.now, packet, deliver)
	if d.settle(); receipt.Packets == 0 {
		return -1
	}
	d.Counts.DatagramsLost.Add(uint64(receipt.Lost))
	if d.budget.Delivered(d.now, receipt.Packets, receipt.Lost); receipt.RoundTrip >= 0 {
		d.roundTrip(receipt.RoundTrip)
	}
	return receipt.RoundTrip
}

func (d *downlink) roundTrip(length int64) {
	d.budget.RoundTrip(d.now, length)
	d.files.RoundTrip(d.now, length)
}

func (d *downlink) offer() {
	if d.end == nil {
		d.end = datagram.NewEnd(d)
	}
	d.end.Open()
	d.link.Offer()
	d.settle()
}

func (d *downlink) withdraw() {
	d.end.Close()
	d.link.Withdraw()
	d.aside(&pb.ServerMessage{Withdrawn: true})
	d.settle()
}

func (d *downlink) drop() {
	if d.end != nil {
		d.end.Close()
		d.settle()
	}
}

// Datagram implements datagram.Outlet.
func (d *downlink) Datagram(data []byte) {
	if d.end.Up() {
		d.ahead += len(data) + datagramOverhead
		d.budget.Sent(len(data) + datagramOverhead)
		d.Counts.Datagrams.Add(1)
		d.Counts.BytesOut.Add(uint64(len(data)))
	}
	d.link.Datagram(data)
}

// Reliable implements datagram.Outlet.
func (d *downlink) Reliable(packet *pb.Packet) { d.aside(&pb.ServerMessage{Packet: packet}) }
