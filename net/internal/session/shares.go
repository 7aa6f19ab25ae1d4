package session

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

var errNoVideo = errors.New("this relay runs an older Tandem, which carries no screens or cameras; ask its operator to upgrade it")

// share is how one of the player's own feeds stands.
type share struct {
	on bool
	// sequence is that of the input that turned it on. listed means that the room's status has since shown it.
	sequence uint64
	listed   bool
	// gaps is how many welcomes and absences the session had had when it was last known to be on.
	gaps uint64
	// ended says why the room has ended it.
	ended string
}

func (s *Session) sharers(kind video.Kind) []uint32 {
	if kind == video.Screen {
		return s.status.GetScreens()
	}
	return s.status.GetCameras()
}

// FeedIsOn says whether the room's relays forward a feed.
func (s *Session) FeedIsOn(feed video.Feed) bool {
	return slices.Contains(s.sharers(feed.Kind), uint32(feed.Player))
}

// Sharing says whether the player shares a feed and, if the room has ended that, why.
func (s *Session) Sharing(kind video.Kind) (on bool, ended string) {
	return s.shares[kind].on, s.shares[kind].ended
}

// MaySend says whether the relay takes the pictures of one of the player's feeds.
func (s *Session) MaySend(kind video.Kind) bool { return s.shares[kind].listed }

// MayShare returns why the player cannot share a feed now, or nil.
func (s *Session) MayShare(kind video.Kind) error {
	switch most := scene.MaxFeeds(pb.Feed(kind)); {
	case s.link.observer:
		return ErrObserver
	case !s.welcome.GetVideo():
		return errNoVideo
	case s.muted():
		return ErrMuted
	case kind == video.Screen && !s.Allowed(s.Me()):
		return errors.New("only the host, and those whom the host allows, can share a screen in this room")
	case len(s.sharers(kind)) >= most && !s.FeedIsOn(video.Feed{Player: s.Me(), Kind: kind}):
		return fmt.Errorf("a room shows up to %d %vs at once; ask somebody to stop theirs", most, kind)
	}
	return nil
}

func (s *Session) share(input *pb.Input) error {
	kind, on := video.Kind(input.GetShare().GetFeed()), input.GetShare().GetOn()
	if err := s.MayShare(kind); err != nil && on {
		return err
	}
	err := s.order(input)
	if !on || err == nil && !s.shares[kind].on {
		s.shares[kind] = share{on: on, sequence: s.outbound.outbox.Last(), gaps: s.welcomes + s.absences}
	}
	return err
}

// checkShares notices a feed that the room has ended or refused. A status is never older than the frames that came before it.
func (s *Session) checkShares() {
	outbox := &s.outbound.outbox
	for kind, sh := range s.shares {
		ordered := sh.listed || outbox.Last()-uint64(outbox.Waiting()) >= sh.sequence || sh.sequence > outbox.Last()
		switch {
		case !sh.on || !ordered:
		case s.FeedIsOn(video.Feed{Player: s.Me(), Kind: kind}):
			sh.listed, sh.gaps = true, s.welcomes+s.absences
		default:
			why := "the host stopped it"
			if err := s.MayShare(kind); err != nil {
				why = err.Error()
			} else if sh.gaps != s.welcomes+s.absences {
				why = "your connection was down for too long"
			}
			sh = share{ended: fmt.Sprintf("Your %v is no longer shown: %s.", kind, why)}
			// A change of shape that is still on its way would turn it on again.
			_ = s.order(&pb.Input{Action: &pb.Input_Share{Share: &pb.Share{Feed: pb.Feed(kind)}}})
		}
		if sh != s.shares[kind] {
			s.shares[kind] = sh
			s.link.outlet.Tell(Shared{})
		}
	}
}
