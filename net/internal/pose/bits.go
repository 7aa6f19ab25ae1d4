package pose

// bits writes or reads fields of any width, the most significant bit first.
type bits struct {
	data []byte
	at   int
}

func (b *bits) put(value uint32, width int) {
	for width > 0 {
		room := 8 - b.at%8
		n := min(room, width)
		width -= n
		b.data[b.at/8] |= byte(value>>width&(1<<n-1)) << (room - n)
		b.at += n
	}
}

func (b *bits) get(width int) (value uint32) {
	for width > 0 {
		room := 8 - b.at%8
		n := min(room, width)
		width -= n
		value = value<<n | uint32(b.data[b.at/8]>>(room-n))&(1<<n-1)
		b.at += n
	}
	return value
}
