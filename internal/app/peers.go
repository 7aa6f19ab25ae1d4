package app

import (
	"context"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/net/peer"
)

// playAsPeer starts an arena with no relay or, with an invite, joins one.
func (a *app) playAsPeer(invite string) {
	player := a.player()
	config := peer.Config{Listen: ":0", Join: invite, Name: player.Name, Colour: player.Colour}
	// Peers that are on loopback need no way in from elsewhere.
	if a.settings.Local || strings.Contains(invite, "/127.0.0.1:") {
		config.Listen = "127.0.0.1:0"
	}
	a.enter("Starting an arena with no server…", func(ctx context.Context, s *session) error {
		p, err := peer.Start(ctx, config)
		if err != nil {
			return err
		}
		s.sitAsPeer(p)
		s.made = invite == ""
		return nil
	})
}

// silentPeer is a peer with its world's sounds. Peers carry no voice.
type silentPeer struct{ *peer.Peer }

func (silentPeer) SendSpeech([]byte, time.Time, float32) {}

func (s *session) sitAsPeer(p *peer.Peer) {
	s.own = append(s.own, quietly(p.Close))
	s.kind, s.feed, s.seat, s.invite = amongPeers, silentPeer{p}, silentPeer{p}, p.Invite()
}
