package arena

import pb "github.com/tandem-vr/tandem/proto/tandem/v1"

// Describe adds what players have changed to an arrangement. Balls have no names, so it leaves them out.
func (a *Arena) Describe(out *pb.Arrangement) {
	out.Settings, out.ArenaPaused = map[string]int64{}, a.paused
	for i, first := range a.config.values() {
		if a.values[i] != first {
			out.Settings[settings[i].name] = a.values[i]
		}
	}
}

// Arrange is the inverse of Describe.
func (a *Arena) Arrange(in *pb.Arrangement) {
	for i, s := range settings {
		if value, ok := in.GetSettings()[s.name]; ok && s.allows(min(value, s.most)) {
			a.values[i] = min(value, s.most)
		}
	}
	a.paused = in.GetArenaPaused()
	a.setLaws()
	a.Reset()
}
