package room

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	scenewire "github.com/tandem-vr/tandem/scene/wire"
)

const (
	// viewEvery is the ticks between one follower's views, of at most viewBytes: about 1 Mbit/s.
	viewEvery = 3
	viewBytes = 4 << 10
	// viewsPerTick bounds the arbiter's work. With more followers, each gets views less often.
	viewsPerTick = 4
)

// run is one follower's series of views, each a change from the one before.
type run struct {
	writer scenewire.Writer
	count  uint64
}

// follow makes this tick's views and events for each site's followers.
func (s *Simulator) follow(followers []Follower, events []view.Event) map[string]*rpb.Views {
	if len(followers) == 0 {
		s.runs = nil
		return nil
	}
	moment := &pb.Moment{DueUs: s.last.GetStartUs() + order.Tick + int64(s.last.GetDelayUs())}
	for _, event := range events {
		moment.Events = append(moment.Events, scenewire.EncodeEvent(event))
	}
	views, runs := map[string]*rpb.Views{}, make(map[Follower]*run, len(followers))
	every := uint64(max(viewEvery, len(followers)/viewsPerTick))
	for i, f := range followers {
		r := s.runs[f]
		if r == nil {
			r = new(run)
		}
		runs[f], moment.View = r, nil
		if r.count == 0 || (s.last.GetTick()+uint64(i))%every == 0 {
			var eye mgl32.Vec3
			if player := s.look().Player(view.PlayerID(f.Player)); player != nil {
				eye = player.Position
			}
			moment.View = r.writer.Write(s.look(), eye, clock.Duration(moment.GetDueUs()), viewBytes)
		} else if len(events) == 0 {
			continue
		}
		if r.count++; views[f.Site] == nil {
			views[f.Site] = new(rpb.Views)
		}
		views[f.Site].Views = append(views[f.Site].Views, &rpb.View{Follower: f.ID, Count: r.count, Data: wire.Encode(moment)})
	}
	s.runs = runs
	return views
}

// restartViews asks the arbiter to begin a follower's views again with a whole one.
func (f *fanout) restartViews(g *Guest) {
	if g.simulation == pb.Simulation_SIMULATION_FOLLOW {
		// Starting from the clock keeps this run's names apart from an earlier run's.
		f.followers = max(f.followers+1, uint64(f.log.time()))
		g.follower, g.views = f.followers, 0
		f.attendance.changed()
	}
}

func (f *fanout) takeViews(views *rpb.Views) {
	for _, v := range views.GetViews() {
		at := slices.IndexFunc(f.guests, func(g *Guest) bool { return g.follower == v.GetFollower() })
		if at < 0 {
			continue
		}
		if g := f.guests[at]; v.GetCount() == 1 || v.GetCount() == g.views+1 {
			g.views = v.GetCount()
			g.down.aside(&pb.ServerMessage{Views: [][]byte{v.GetData()}})
		} else {
			f.restartViews(g)
		}
	}
}
