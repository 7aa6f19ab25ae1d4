package pace

const (
	// shortSegment takes 2 ms at 2 Mbit/s, where a whole segment takes 6.
	shortSegment = 480
	// A screen is still for most of the time, and each change is wanted at once. So after a rest it keeps up to keptRate, and does not search again.
	keptRate = 500_000
)

// TakeShort is Take for what goes on for a whole meeting. On a slow path it sends smaller packets, at some cost in
// headers, since a frame may always find one ahead of it. Those waits also pass for jitter, which hides a queue.
func (p *Pacer) TakeShort(now int64, most int, span int64, local bool) (bytes int, wait int64) {
	p.mu.Lock()
	if p.rate > 0 && now-p.sendAt > idleAfter {
		p.rate, p.sendAt, p.queued = min(p.rate, keptRate), now, 0
	}
	most = min(most, max(shortSegment, int(p.rate*float64(span)/1e6)))
	p.mu.Unlock()
	return p.Take(now, most, span, local)
}
