package node

import (
	"slices"
	"time"

	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// useEvery bounds how often a room in use changes the directory, which every relay then reads.
const useEvery = 30 * time.Minute

// noteUse keeps two things in the directory: when each room was last used, so that an operator can
// close those that are not, and the number of its invite, so that any relay can list it.
func (n *Node) noteUse() {
	for {
		rs, now := n.rooms.Load(), time.Now()
		stale := func(listing *rpb.Listing) bool {
			r, used := rs.byID[listing.GetId()], listing.GetUsedUnix()
			// A room of the first release has no time, and counts from when it is first seen.
			return r != nil && (r.savedInvite.Load() > listing.GetInviteNumber() ||
				now.Sub(time.Unix(used, 0)) >= useEvery && (used == 0 || r.entered.Load() > used || r.summary().Guests > 0))
		}
		if slices.ContainsFunc(rs.directory.GetRooms(), stale) {
			// After a failure they are still stale in the next round.
			_ = n.editDirectory(n.ctx, func(d *rpb.Directory) error {
				for _, listing := range d.GetRooms() {
					if stale(listing) {
						listing.UsedUnix, listing.InviteNumber = now.Unix(), max(listing.GetInviteNumber(), rs.byID[listing.GetId()].savedInvite.Load())
					}
				}
				return nil
			})
		}
		if !n.useNews.Wait(n.ctx, time.After(time.Minute)) {
			return
		}
	}
}
