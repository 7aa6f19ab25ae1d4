// Package swarm is one peer's part in an arena that has no relay: who owns which ball, and what each
// peer must be told. It has no clock, socket or goroutine, so that a test can run many on a seeded network.
//
// # What a peer knows
//
// Its traffic follows its region and its share, since it knows only:
//   - its own balls, which it alone simulates;
//   - those in its region, at the update rate, to show them and to send their owners the region's forces;
//   - those within 0.9 m of its sector, so that balls with different owners collide. Whichever
//     owner sees that first bounces its own, and sends the other its half of the impulse;
//   - about as many backups as it owns, once a second, so that a crash loses none.
//
// # Shares
//
// A share is a sector of the arena. Each peer sends the one with the lowest id a sketch of its balls' angles, and that
// one draws sectors with an equal number of balls in each. Each peer then hands over the balls that are in another's
// sector. When the sketches again add up to all the balls, the next round begins, up to eight times a second. Each
// handover raises the ball's ownership number; of two claims, the higher number wins, and then the higher id.
//
// # Leaving and crashing
//
// A peer that quits hands its balls over first. For one that crashes:
//
//  1. Each ball has a keeper, which every peer works out from a hash of the ball and the peers' ids. The owner backs
//     the ball up there, or at the next in rank if it is the keeper itself. Two claims to one ball therefore meet,
//     and the keeper overrules the lower.
//  2. Whoever hands a ball over keeps a backup too, until the keeper says that two others have it.
//  3. A backup whose owner has gone, or no longer renews it, goes to the keeper, which takes the ball with a higher number.
//
// A closed connection is noticed at once, and a silent one after 2 s. A lost peer is dialled again for a minute. If two
// peers crash at once, or the network splits, a keeper makes afresh any ball that nobody has. When the parts meet
// again, the higher claims win.
package swarm
