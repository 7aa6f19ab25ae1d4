// Package bridge serves the socket through which a headset, or any other
// program, works a player's controls and is sent what that player sees, hears
// and feels. Its messages are in proto/tandem/v1/bridge.proto.
//
//	server := bridge.New(bridge.Config{Input: func(c *tandemv1.Controls) { fmt.Println(c) }})
//	defer server.Close()
//	url, err := server.Listen("127.0.0.1:7660")
//
// A server listens only on loopback until [Server.Pair] is called. Wherever it
// listens, it refuses pages from other origins.
package bridge
