package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/peer"
)

const (
	// An invite's relays are asked once it has not been edited for surveyAfter, and again every surveyEvery.
	surveyAfter, surveyEvery = 600 * time.Millisecond, 5 * time.Second
	surveyPatience           = 10 * time.Second
)

// cluster is what an invite's relays say of themselves.
type cluster struct {
	rooms []client.Room
	// sites are nearest first.
	sites []client.Site
}

// survey keeps asking for the rooms and sites of the invite that is in the lobby's field.
type survey struct {
	invite string
	next   time.Time
	asking *task[*cluster]
	found  *cluster
	// problem is why nothing was found.
	problem string
	// room and site are the user's choices. With none, they are the invite's room and the nearest site.
	room, site string
}

func (s *survey) update(ctx context.Context, now time.Time, invite string) {
	if client.GuestInvite(invite) == "" || peer.IsInvite(invite) {
		invite = ""
	}
	if invite != s.invite {
		if s.asking != nil {
			s.asking.cancel()
		}
		*s = survey{invite: invite, next: now.Add(surveyAfter)}
	}
	switch {
	case s.asking.finished():
		if s.found, s.problem = s.asking.result, ""; s.asking.err != nil {
			s.problem = panel.Sentence(s.asking.err)
		}
		s.asking, s.next = nil, now.Add(surveyEvery)
	case s.asking == nil && invite != "" && now.After(s.next):
		s.asking = start(ctx, func(ctx context.Context) (*cluster, error) { return look(ctx, invite) })
	}
}

func look(ctx context.Context, invite string) (c *cluster, err error) {
	ctx, cancel := context.WithTimeout(ctx, surveyPatience)
	defer cancel()
	c = new(cluster)
	if c.rooms, err = client.Rooms(ctx, invite); err == nil {
		c.sites, err = client.Sites(ctx, invite)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// chosenRoom has no name until the rooms are known.
func (s *survey) chosenRoom() client.Room {
	if s.found == nil || len(s.found.rooms) == 0 {
		return client.Room{}
	}
	// Only an invite to "main" lists other rooms.
	name := cmp.Or(s.room, "main")
	return s.found.rooms[max(0, slices.IndexFunc(s.found.rooms, func(r client.Room) bool { return r.Name == name }))]
}

// chosenSite is empty if there is no choice to make.
func (s *survey) chosenSite() string {
	if s.found == nil || len(s.found.sites) < 2 {
		return ""
	}
	return s.found.sites[max(0, slices.IndexFunc(s.found.sites, func(site client.Site) bool { return site.Name == s.site }))].Name
}

// through turns an invite into one for a site. If that site does not answer, any other will do.
func through(ctx context.Context, invite, site string) string {
	if site == "" {
		return invite
	}
	sites, _ := client.Sites(ctx, invite)
	if i := slices.IndexFunc(sites, func(s client.Site) bool { return s.Name == site && s.Err == nil }); i >= 0 {
		return sites[i].Invite
	}
	return invite
}
