// Package peer plays the ball arena with no relay.
//
//	first, err := peer.Start(ctx, peer.Config{Listen: ":7670", Name: "ana"})
//	if err != nil {
//		return err
//	}
//	defer first.Close()
//	second, err := peer.Start(ctx, peer.Config{Listen: ":0", Join: first.Invite(), Name: "ben"})
//
// Peers connect to each other directly, and share out the balls: each moves
// those in one sector of the arena. Any of them may quit or crash. A [Peer] has
// the methods of a client that it makes sense to have, and all are safe to call at once.
package peer
