package peer_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tandem-vr/tandem/net/peer"
)

func Example() {
	first, err := peer.Start(context.Background(), peer.Config{Listen: "127.0.0.1:0", Name: "ana", Balls: 100})
	if err != nil {
		log.Fatal(err)
	}
	second, err := peer.Start(context.Background(), peer.Config{Listen: "127.0.0.1:0", Name: "ben", Join: first.Invite()})
	if err != nil {
		log.Fatal(err)
	}
	defer second.Close()

	// A peer that quits leaves its balls to the others.
	first.Close()
	for range time.Tick(10 * time.Millisecond) {
		if owned, _, peers := second.Holdings(); peers == 1 && len(owned) == 100 {
			fmt.Println("ben has them all")
			return
		}
	}
	// Output: ben has them all
}
