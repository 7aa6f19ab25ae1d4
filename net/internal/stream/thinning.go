package stream

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/pose"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

const (
	// MeasureEvery is how often the load is weighed against each listener's allowance.
	MeasureEvery = 100_000
	// ranksPerFlush spreads the sorting for new places over several ticks.
	ranksPerFlush = 8
)

// tierSizes splits the other avatars by distance from a listener: the nearest
// 16, the next 32 and so on. The last tier takes all the rest.
var tierSizes = [...]int{16, 32, 64, math.MaxInt}

// strides say, for each level of thinning, that one pose in so many of each tier is sent.
var strides = [...][len(tierSizes)]uint32{
	{1, 1, 1, 1}, {1, 1, 2, 2}, {1, 1, 2, 3}, {1, 2, 3, 4}, {1, 2, 4, 6}, {1, 3, 6, 10}, {2, 4, 8, 15}, {3, 6, 12, 30}, {4, 12, 30, 60},
	{6, 20, 60, 60}, {10, 30, 60, 120}, {20, 60, 120, 120},
}

const farthest = 1 << (len(tierSizes) - 1)

// thinning sends far avatars less often when all would not fit a listener's budget.
type thinning struct {
	// Each placed player has a slot in avatars for as long as they stay.
	slots   map[uint32]int
	avatars []avatar
	placed  int

	// levels has a bit for each level that some listener is at.
	levels uint

	marks    []mark
	distance []uint64
}

type avatar struct {
	// player is 0 in a free slot.
	player   uint32
	position [3]int32
	poses    uint32
	placed   int
}

// mark says which tiers get a waiting pose, in four bits for each level. Its slot is -1 for a player with no place yet.
type mark struct {
	slot  int32
	tiers uint64
}

// Place takes where the players stand.
func (t *thinning) Place(places *rpb.Places) {
	if len(places.GetPositions()) != 3*len(places.GetPlayers()) {
		return
	}
	t.placed++
	for i, player := range places.GetPlayers() {
		slot, known := t.slots[player]
		if !known {
			if slot = slices.IndexFunc(t.avatars, func(a avatar) bool { return a.player == 0 }); slot < 0 {
				slot, t.avatars = len(t.avatars), append(t.avatars, avatar{})
			}
			// Each avatar's count of poses starts at its player's id, so that far avatars are not all sent in the same tick.
			t.slots[player], t.avatars[slot] = slot, avatar{player: player, poses: player}
		}
		t.avatars[slot].position, t.avatars[slot].placed = [3]int32(places.GetPositions()[3*i:]), t.placed
	}
	for slot, a := range t.avatars {
		if a.placed != t.placed {
			delete(t.slots, a.player)
			t.avatars[slot].player = 0
		}
	}
}

// rates returns how much of all poses a listener gets at each level.
func (t *thinning) rates(all float64) (rates [len(strides)]float64) {
	avatars := max(1, len(t.slots))
	for level := range strides {
		left := avatars
		for tier, size := range tierSizes {
			n := min(size, left)
			rates[level] += all * float64(n) / float64(avatars) / float64(strides[level][tier])
			left -= n
		}
	}
	return rates
}

func (t *thinning) mark(records []byte) {
	if t.marks = t.marks[:0]; t.levels <= 1 {
		return
	}
	for record := range slices.Chunk(records, pose.RecordSize) {
		m, count := mark{slot: -1}, uint32(pose.Sequence(record[2:]))
		if slot, placed := t.slots[Sender(record)]; placed {
			t.avatars[slot].poses++
			m.slot, count = int32(slot), t.avatars[slot].poses
		}
		for level := 1; level < len(strides); level++ {
			for tier := 0; tier < len(tierSizes) && t.levels&(1<<level) != 0; tier++ {
				if count%strides[level][tier] == 0 {
					m.tiers |= 1 << (len(tierSizes)*level + tier)
				}
			}
		}
		t.marks = append(t.marks, m)
	}
}

// pick appends the marked records that a listener gets.
func (t *thinning) pick(picked []byte, l *Listener, records []byte) []byte {
	// A room of a few players has no places, and all of them are near.
	unranked := uint8(farthest)
	if len(t.slots) <= tierSizes[0] {
		unranked = 1
	}
	for i, m := range t.marks {
		tier := unranked
		if uint(m.slot) < uint(len(l.tiers)) {
			tier = l.tiers[m.slot]
		}
		if uint8(m.tiers>>(len(tierSizes)*l.level))&tier != 0 {
			picked = append(picked, records[i*pose.RecordSize:][:pose.RecordSize]...)
		}
	}
	return picked
}

// rank sorts the avatars into a listener's tiers.
func (t *thinning) rank(l *Listener) {
	from := t.position(l.player)
	t.distance, l.tiers, l.placed = t.distance[:0], l.tiers[:0], t.placed
	for slot, a := range t.avatars {
		l.tiers = append(l.tiers, farthest)
		switch a.player {
		case 0:
		case l.player:
			t.distance = append(t.distance, uint64(slot))
		default:
			t.distance = append(t.distance, (squared(from, a.position)+1)<<16|uint64(slot))
		}
	}
	slices.Sort(t.distance)
	nearest := t.distance
	for tier, size := range tierSizes {
		n := min(size, len(nearest))
		for _, key := range nearest[:n] {
			l.tiers[uint16(key)] = 1 << tier
		}
		nearest = nearest[n:]
	}
}

// position is the world's origin for an observer, or a player with no place yet.
func (t *thinning) position(player uint32) [3]int32 {
	if slot, placed := t.slots[player]; placed {
		return t.avatars[slot].position
	}
	return [3]int32{}
}

func squared(a, b [3]int32) (sum uint64) {
	for axis := range a {
		d := int64(a[axis]) - int64(b[axis])
		sum += uint64(d * d)
	}
	return sum
}
