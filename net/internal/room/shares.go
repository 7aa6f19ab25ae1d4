package room

import (
	"slices"

	"github.com/tandem-vr/tandem/net/internal/feeds"
	"github.com/tandem-vr/tandem/net/video"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// Feeds returns those that the order has turned on, which must not be changed. It is the same pointer until the roster changes.
func (r *Room) Feeds() *feeds.On {
	roster := r.log.roster
	if roster == nil {
		return nil
	}
	if roster.feeds == nil {
		roster.feeds = &feeds.On{}
		for player, seat := range roster.seats {
			for _, kind := range seat.GetFeeds() {
				(*roster.feeds)[video.Feed{Player: view.PlayerID(player), Kind: video.Kind(kind)}] = seat.GetSite()
			}
		}
	}
	return roster.feeds
}

// sharers ascend.
func (r *roster) sharers(kind pb.Feed) (players []uint32) {
	for player, seat := range r.seats {
		if slices.Contains(seat.GetFeeds(), kind) {
			players = append(players, player)
		}
	}
	slices.Sort(players)
	return players
}

func isShare(in *pb.OrderedInput) bool { return in.GetInput().GetShare() != nil }

// followShares does to a seat's feeds what the rules do to its player's, so that relays forward only what everyone is shown.
func (r *roster) followShares(seat *rpb.Seat, input *pb.Input) {
	share, presence := input.GetShare(), input.GetPresence()
	switch kind := share.GetFeed(); {
	case presence.GetAway() && !presence.GetHolding():
		seat.Feeds = nil
	case share == nil:
	case !share.GetOn():
		seat.Feeds = slices.DeleteFunc(seat.Feeds, func(other pb.Feed) bool { return other == kind })
	case !slices.Contains(seat.GetFeeds(), kind) && len(r.sharers(kind)) < scene.MaxFeeds(kind):
		seat.Feeds = append(seat.Feeds, kind)
	}
}

// mayShare says whether the host lets a seat's player have a feed on. A screen is something that they add.
func (r *roster) mayShare(seat *rpb.Seat, kind pb.Feed) bool {
	return !seat.GetMuted() && (kind != pb.Feed_FEED_SCREEN || r.mayAdd(seat))
}

// stopFeeds ends those of a seat that the host has stopped, or no longer allows.
func (s *seating) stopFeeds(seat *rpb.Seat) {
	stopped := slices.ContainsFunc(s.entry.GetCommands(), func(c *rpb.Command) bool {
		return c.GetAction() == pb.Moderation_MODERATION_STOP_VIDEO && c.GetPlayer() == seat.GetPlayer()
	})
	for _, kind := range seat.GetFeeds() {
		if stopped || !s.roster.mayShare(seat, kind) {
			s.sequencer.Insert(seat.GetPlayer(), &pb.Input{Action: &pb.Input_Share{Share: &pb.Share{Feed: kind}}})
		}
		// A mute in this entry takes effect in the next.
		s.unsettled = s.unsettled || len(s.entry.GetCommands()) > 0
	}
}
