package vec

// Random is a SplitMix64 sequence. Its value is its whole state, and any value is a good seed.
type Random uint64

// Uint returns the next 64 bits.
func (r *Random) Uint() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Between returns a number from low up to high.
func (r *Random) Between(low, high float64) float64 {
	return low + float64((high-low)*float64(float64(r.Uint()>>11)*0x1p-53))
}
