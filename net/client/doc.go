// Package client puts a player in a room.
//
//	c, err := client.Join(ctx, invite, client.Options{Name: "ana"})
//	if err != nil {
//		return err
//	}
//	defer c.Close()
//	c.Listen(client.Listener{Event: func(e view.Event) { fmt.Println(e.Kind, e.Player) }})
//	c.Send(&pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}})
//
// What a client sends is stamped with room time, and takes effect for every
// player, the sender too, one delay later. The client steps the world on its
// own goroutines, checks it against the arbiter's, and comes back by itself
// when its connection drops. All of its methods are safe to call at once.
package client
