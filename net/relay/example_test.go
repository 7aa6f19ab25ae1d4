package relay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
)

// A relay inside one's own program, and a player on it.
func Example() {
	ctx := context.Background()
	r, err := relay.Start(ctx, relay.Config{Site: "lab", Listen: "127.0.0.1:0", World: "tag"})
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()

	player, err := client.Join(ctx, r.Invite(), client.Options{Name: "ana"})
	if err != nil {
		log.Print(err)
		return
	}
	defer player.Close()

	rooms, err := client.Rooms(ctx, r.Invite())
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(rooms[0].Players[0].Name, "is in", rooms[0].Name, "at", player.Status().Site)
	// Output: ana is in main at lab
}
