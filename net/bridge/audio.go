package bridge

import (
	"bytes"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Play sends 16-bit little-endian stereo at 48 kHz to the bridges that want
// voice. One that is behind misses it.
func (s *Server) Play(pcm []byte) {
	message := &pb.ToBridge{Audio: &pb.Audio{Pcm: bytes.Clone(pcm)}}
	for _, c := range s.connected() {
		if !c.wants.Load().GetVoice() || c.behind() {
			continue
		}
		select {
		case c.audio <- message:
		default:
			s.config.Logger.Debug("dropped audio for a bridge that is behind")
		}
	}
}

func (s *Server) hear(audio *pb.Audio) {
	s.calling.Lock()
	defer s.calling.Unlock()
	if s.config.Audio != nil {
		s.config.Audio(audio.Pcm)
	}
}
