package bridge

import (
	"encoding/binary"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Play sends stereo samples at 48 kHz, left first, to the bridges that want
// voice. One that is behind misses them.
func (s *Server) Play(samples []int16) {
	pcm := make([]byte, 0, 2*len(samples))
	for _, sample := range samples {
		pcm = binary.LittleEndian.AppendUint16(pcm, uint16(sample))
	}
	for _, c := range s.connected() {
		if !c.wants.Load().GetVoice() {
			continue
		}
		select {
		case c.audio <- &pb.ToBridge{Audio: &pb.Audio{Pcm: pcm}}:
		default:
			s.config.Logger.Debug("dropped audio for a bridge that is behind")
		}
	}
}

func (s *Server) hear(audio *pb.Audio) {
	if s.config.Audio == nil {
		return
	}
	samples := make([]int16, len(audio.Pcm)/2)
	for i := range samples {
		samples[i] = int16(binary.LittleEndian.Uint16(audio.Pcm[2*i:]))
	}
	s.calling.Lock()
	defer s.calling.Unlock()
	s.config.Audio(samples)
}
