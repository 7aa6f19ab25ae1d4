package wire

import (
	"fmt"
	"net"
	"strings"
)

const candidatePrefix = "a=candidate:"

// WithCandidate adds a host:port to an offer's SDP, ahead in priority of those that it has. The offer's one section is its last.
func WithCandidate(offer, address string) string {
	host, port, err := net.SplitHostPort(address)
	if err != nil || strings.Contains(offer, fmt.Sprintf(" %s %s typ ", host, port)) {
		return offer
	}
	const hostPriority = 126 << 24
	number := 1 + strings.Count(offer, candidatePrefix)
	return fmt.Sprintf("%s%s%d 1 udp %d %s %s typ host\r\n", offer, candidatePrefix, number, hostPriority+number<<8+255, host, port)
}

// WithoutCandidates takes every candidate out of an SDP.
func WithoutCandidates(sdp string) string {
	var kept strings.Builder
	for line := range strings.Lines(sdp) {
		if !strings.HasPrefix(line, candidatePrefix) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
