package rules

import (
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// spotlight passes on an invitation to look, and changes nothing. The arbiter has checked who may make one.
// A thing that has just gone leaves the point that came with it.
func (hs *holds) spotlight(p *player, s *pb.Spotlight) {
	e, id := view.Event{Kind: view.Spotlit, Player: p.id, Position: metres(s.GetPosition()).View()}, view.ThingID(s.GetThing())
	t := hs.thing(id)
	if it := hs.items.byID(id); it != nil {
		t = &it.thing
	}
	if t != nil {
		e.Thing, e.Text, e.Position = t.id, t.title, t.position.View()
	}
	hs.emit(e)
}
