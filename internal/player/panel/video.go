package panel

import (
	"fmt"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// StopSharing is the input that ends one of the player's own feeds.
func StopSharing(feed pb.Feed) *pb.Input {
	return &pb.Input{Action: &pb.Input_Share{Share: &pb.Share{Feed: feed}}}
}

// Sharing says which of the player's own feeds the room is shown, or is empty.
func (r Room) Sharing() string {
	switch me := r.Player(r.Me); {
	case me.Shares != 0 && me.Camera != view.CameraOff:
		return "Your screen and camera are shared"
	case me.Shares != 0:
		return "Your screen is shared"
	case me.Camera != view.CameraOff:
		return "Your camera is on"
	}
	return ""
}

// stopVideo is the host's button for a player who shares something. A player has it for themselves too, since a headset has no toolbar.
func (p Pages) stopVideo(player view.Player) []Button {
	switch {
	case player.Shares == 0 && player.Camera == view.CameraOff:
	case player.ID == p.Me && p.Send != nil:
		return []Button{{ID: fmt.Sprint("video/", player.ID), Label: "Stop video", Press: func() {
			p.Send(StopSharing(pb.Feed_FEED_SCREEN))
			p.Send(StopSharing(pb.Feed_FEED_CAMERA))
		}}}
	case p.Moderates():
		return []Button{p.moderation("video/", "Stop video", Plain, player.ID, pb.Moderation_MODERATION_STOP_VIDEO)}
	}
	return nil
}
