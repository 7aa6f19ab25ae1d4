package measure

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/machine"
)

// player is one measured client.
type player struct {
	name, site string
	tape       tape
}

// event is something that a player sent. A time of 0 was not seen.
type event struct {
	kind           string
	sender         *player
	made, ingested time.Duration
	deliveries     []delivery
}

// delivery is an event reaching one receiver's app.
type delivery struct {
	receiver                   *player
	relayed, received, applied time.Duration
	late                       bool
}

// eventKey names an event on the wire. Poses reuse theirs every 256.
type eventKey struct {
	sender   uint32
	sequence uint64
	kind     string
}

// eventIndex lists the events of each key, oldest first.
type eventIndex map[eventKey][]*event

// find returns the last event with a note's key that was made before the note.
func (index eventIndex) find(n note, kind string) *event {
	events := index[eventKey{n.sender, n.sequence, kind}]
	if after := sort.Search(len(events), func(i int) bool { return events[i].made > n.at }); after > 0 {
		return events[after-1]
	}
	return nil
}

// assemble matches up the notes of the events that were made between two times.
// Where a message passed a stage twice, the first counts.
func assemble(players []*player, relays map[string]*tape, from, to time.Duration) []*event {
	index := eventIndex{}
	var events []*event
	for _, sender := range players {
		sender.tape.each(func(n note, kind string) {
			if n.stage == machine.Made {
				e, key := &event{kind: kind, sender: sender, made: n.at}, eventKey{n.sender, n.sequence, kind}
				events, index[key] = append(events, e), append(index[key], e)
			}
		})
	}
	relayed := map[string]map[*event]time.Duration{}
	for site, t := range relays {
		times := map[*event]time.Duration{}
		t.each(func(n note, kind string) {
			switch e := index.find(n, kind); {
			case e == nil:
			case n.stage == machine.Ingested:
				e.ingested = cmp.Or(e.ingested, n.at)
			case n.stage == machine.Relayed:
				times[e] = cmp.Or(times[e], n.at)
			}
		})
		relayed[site] = times
	}
	for _, receiver := range players {
		received := map[*event]time.Duration{}
		receiver.tape.each(func(n note, kind string) {
			switch e := index.find(n, kind); {
			case e == nil:
			case n.stage == machine.Received:
				received[e] = cmp.Or(received[e], n.at)
			case n.stage == machine.Applied && received[e] != 0 && !e.endsAt(receiver):
				e.deliveries = append(e.deliveries, delivery{receiver, relayed[receiver.site][e], received[e], n.at, n.late})
			}
		})
	}
	events = slices.DeleteFunc(events, func(e *event) bool { return e.made < from || e.made > to })
	slices.SortStableFunc(events, func(a, b *event) int { return cmp.Compare(a.made, b.made) })
	return events
}

func (e *event) endsAt(receiver *player) bool {
	return len(e.deliveries) > 0 && e.deliveries[len(e.deliveries)-1].receiver == receiver
}

// skew is the last applied minus the first.
func (e *event) skew() time.Duration {
	byApplied := func(a, b delivery) int { return cmp.Compare(a.applied, b.applied) }
	return slices.MaxFunc(e.deliveries, byApplied).applied - slices.MinFunc(e.deliveries, byApplied).applied
}

var (
	eventColumns = []string{"model", "event", "kind", "sender", "sender_site", "receiver", "receiver_site", "made_us", "ingested_us", "relayed_us", "received_us", "applied_us", "late"}
	// runColumns follow those if a model was run more than once.
	runColumns = []string{"value", "repeat"}
)

func (r *Result) writeEvents(w io.Writer) error {
	out, columns := csv.NewWriter(w), eventColumns
	if r.config.Repeats > 1 || len(r.config.Varied.Values) > 0 {
		columns = slices.Concat(columns, runColumns)
	}
	// The writer keeps its first error for the end.
	_ = out.Write(columns)
	id := 0
	for _, s := range r.series {
		for repeat, run := range s.runs {
			for _, e := range run.events {
				id++
				for _, d := range e.deliveries {
					late := ""
					if d.late {
						late = "1"
					} else if run.canBeLate(e.kind) {
						late = "0"
					}
					_ = out.Write([]string{table.Text(run.model), strconv.Itoa(id), e.kind,
						table.Text(e.sender.name), table.Text(e.sender.site), table.Text(d.receiver.name), table.Text(d.receiver.site),
						micros(e.made), micros(e.ingested), micros(d.relayed), micros(d.received), micros(d.applied), late, table.Text(s.value), strconv.Itoa(1 + repeat)}[:len(columns)])
				}
			}
		}
	}
	out.Flush()
	return out.Error()
}

func micros(at time.Duration) string {
	if at == 0 {
		return ""
	}
	return strconv.FormatInt(at.Microseconds(), 10)
}
