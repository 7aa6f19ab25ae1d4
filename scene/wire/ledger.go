package wire

// entry is one item, as it is now and as the reader knows it.
type entry[T any] struct {
	id uint32
	// now is nil once the item has gone.
	now   *T
	sent  T
	known bool
	// waits counts the views, this one included, through which it has been out of date.
	waits uint32
}

// ledger is a writer's record of one list, in ascending order of id.
type ledger[T any] struct {
	entries, spare []entry[T]
	// next is the first of the last view's entries that has not been matched.
	next int
}

func (l *ledger[T]) begin() {
	l.entries, l.spare, l.next = l.spare[:0], l.entries, 0
}

// list notes an item that is in this view. An id that does not ascend is left out.
func (l *ledger[T]) list(id uint32, now *T) {
	if n := len(l.entries); n > 0 && l.entries[n-1].id >= id {
		return
	}
	l.goneBefore(uint64(id))
	if l.next < len(l.spare) && l.spare[l.next].id == id {
		l.entries = append(l.entries, l.spare[l.next])
		l.next++
	} else {
		l.entries = append(l.entries, entry[T]{id: id})
	}
	l.entries[len(l.entries)-1].now = now
}

func (l *ledger[T]) end() { l.goneBefore(1 << 32) }

// listAll notes all of a view's list.
func (l *ledger[T]) listAll(all []T, id func(*T) uint32) {
	l.begin()
	for i := range all {
		l.list(id(&all[i]), &all[i])
	}
	l.end()
}

// goneBefore keeps an item that has gone only until the reader has been told.
func (l *ledger[T]) goneBefore(id uint64) {
	for ; l.next < len(l.spare) && uint64(l.spare[l.next].id) < id; l.next++ {
		if e := l.spare[l.next]; e.known {
			e.now = nil
			l.entries = append(l.entries, e)
		}
	}
}
