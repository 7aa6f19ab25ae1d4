package room

import (
	"maps"
	"slices"

	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// attendsFor is how long a member's attendance counts: as its vote, and for its players' presence.
const attendsFor = 1_200_000

// members is the latest attendance that an arbiter has from each relay.
type members struct {
	bySite map[string]*member
	// Until graceUntil, a relay that has not attended may only not have heard of this arbiter yet.
	graceUntil int64
}

type member struct {
	*rpb.Attendance
	heardAt int64
	// full are its tokens that found no place, until it is next answered.
	full [][]byte
	// granted means that the conditions in this attendance have been set.
	granted bool
}

// accountedFor says whether a client that is not claimed is known to be gone from a site.
func (m *members) accountedFor(now int64, site string) bool {
	return m.bySite[site] != nil || now > m.graceUntil
}

func (m *members) expire(now int64) {
	maps.DeleteFunc(m.bySite, func(_ string, m *member) bool { return now-m.heardAt > attendsFor })
}

// discountStall leaves a stall of this relay's own out of everybody's silence.
func (m *members) discountStall(stall int64) {
	m.graceUntil += stall
	for _, each := range m.bySite {
		each.heardAt += stall
	}
}

// requests is what all members ask of the roster.
type requests struct {
	// claims has the newest connection of each token, and tokens has their order.
	claims     map[string]sitedClaim
	tokens     []string
	leaving    map[string]bool
	commands   []*rpb.Command
	conditions *pb.Conditions
	followers  []Follower
}

type sitedClaim struct {
	*rpb.Claim
	site string
}

func (m *members) requests(roster *roster) requests {
	all := requests{claims: map[string]sitedClaim{}, leaving: map[string]bool{}}
	for _, site := range slices.Sorted(maps.Keys(m.bySite)) {
		member := m.bySite[site]
		for _, c := range member.GetClaims() {
			token := string(c.GetToken())
			if c.GetFollower() != 0 {
				all.followers = append(all.followers, Follower{Site: site, ID: c.GetFollower(), Player: roster.byToken[token].GetPlayer()})
			}
			rival, contested := all.claims[token]
			if !contested {
				all.tokens = append(all.tokens, token)
			}
			if !contested || c.GetConnection() > rival.GetConnection() {
				all.claims[token] = sitedClaim{c, site}
			}
		}
		// Conditions are set once, so that a request that has yet to be withdrawn undoes no later one.
		if member.GetConditions() != nil && !member.granted && all.conditions == nil {
			all.conditions, member.granted = member.GetConditions(), true
		}
		for _, token := range member.GetLeaving() {
			all.leaving[string(token)] = true
		}
		for _, command := range member.GetCommands() {
			if !slices.Contains(roster.commands, command.GetId()) {
				all.commands = append(all.commands, command)
			}
		}
	}
	return all
}
