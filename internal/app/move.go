package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
)

// followEvery spaces a player's tries to reach the room to which theirs has moved.
const followEvery = 10 * time.Second

// moveForm takes a hosted room to a relay.
type moveForm struct {
	open         bool
	invite, name ui.Editor
	moving       *task[bool]
}

func (p *inviting) openMove() {
	f := &p.move
	f.open, f.invite.Limit, f.name.Limit = true, maxInvite, maxRoomName
	if f.name.Text() == "" {
		f.name.SetText(p.me.Name + "'s room")
	}
	p.ui.Focus("relay")
}

func (p *inviting) drawMove(in *ui.Rect) {
	c, f := p.ui, &p.move
	section(c, in, "Move the room to a relay", "A relay is a server that everyone can reach, and anyone can run one with “tandem relay”. "+
		"The world, its things and their files go there as they are, and those who are here follow by themselves. The room gets a new link, and starts unlocked.")
	entered := c.Field("relay", labelled(c, in, "The relay's link"), &f.invite, "Paste its link or invite")
	entered = c.Field("moved name", labelled(c, in, "The room's name"), &f.name, "Such as team-room") || entered
	if f.moving.finished() && f.moving.err != nil {
		callout(c, in, panel.Sentence(f.moving.err), palette.Bad)
	}
	row := in.Row(38, 8)
	if f.moving != nil && (!f.moving.finished() || f.moving.err == nil) {
		c.Spinner(row.CutLeft(30).Centre(), 9)
		c.Text(row, "Moving the room…", ui.Body)
		return
	}
	if c.Button(row.CutLeft(170), "Move the room", ui.Primary) || entered {
		to, options := strings.TrimSpace(f.invite.Text()), client.RoomOptions{
			Name: strings.TrimSpace(f.name.Text()), Custom: p.client.World(), Model: p.status.Model,
			Delay: roomDelay(int(p.status.SetDelay.Milliseconds())), Pinned: p.status.Pinned, Size: p.app.settings.Size,
		}
		f.moving = start(p.lasting, func(ctx context.Context) (bool, error) { return true, moveRoom(ctx, p.relay, p.client, to, options) })
	}
	row.CutLeft(8)
	f.open = !c.Button(row.CutLeft(110), "Back", ui.Plain)
}

// moveRoom makes a room like a relay's "main" at another, and sends everyone there.
func moveRoom(ctx context.Context, from *relay.Relay, host *client.Client, to string, options client.RoomOptions) (err error) {
	link, err := client.Link(to)
	switch reach, _ := relay.LinkReach(to); {
	case err != nil:
		return err
	case slices.Contains(client.Links(from.Invite()), link):
		return errors.New("that is this room's own link. Paste the one that the relay's operator gave you")
	case reach == relay.ThisMachine && from.Reach() != relay.ThisMachine:
		return errors.New("that link leads to this computer alone, so your guests could not follow")
	}
	// Files can take minutes to go, and what guests added meanwhile would stay behind.
	if !host.Status().AddingRestricted && host.SetAddingRestricted(true) == nil {
		defer func() {
			if err != nil {
				_ = host.SetAddingRestricted(false) // The host's menu shows it if this fails.
			}
		}()
	}
	options.Files = host
	if options.Arrangement, err = from.Arrangement(); err != nil {
		return err
	}
	made, err := client.CreateRoom(ctx, to, options)
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Reason == "out-of-range" {
		// A relay that seats fewer than the room did gives it as many as it can.
		options.Size = 0
		made, err = client.CreateRoom(ctx, to, options)
	}
	if err != nil {
		return err
	}
	return from.Forward(made)
}

// followMove takes a seat in the room to which this one has moved, and only then gives up the old one.
func (a *app) followMove(now time.Time) {
	r := a.room
	if r == nil || r.status.MovedTo == "" || a.entering != nil || now.Before(a.followAt) {
		return
	}
	a.followAt = now.Add(followEvery)
	to, player, own := r.status.MovedTo, a.player(), r.kind == hosted
	player.Observer = !r.can.act
	a.enter("Following the host to another room…", func(ctx context.Context, s *session) error {
		s.moved, s.made = true, own
		return s.join(ctx, to, player, a.options.LastHop)
	})
}
