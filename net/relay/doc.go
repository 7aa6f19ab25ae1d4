// Package relay runs one site of a Tandem network, inside any program:
//
//	r, err := relay.Start(ctx, relay.Config{Site: "home", Listen: "127.0.0.1:0"})
//	if err != nil {
//		return err
//	}
//	defer r.Close()
//	fmt.Println(r.Invite())
//
// A relay has a room named "main", and those that clients make. Relays that
// name each other as peers share their rooms, and three or more carry on when
// one is lost.
package relay
