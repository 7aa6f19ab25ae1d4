package bridge_test

import (
	"fmt"
	"log"

	"github.com/gorilla/websocket"

	"github.com/tandem-vr/tandem/net/bridge"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// A script pushes the left stick forward.
func Example() {
	sticks := make(chan float32, 2)
	server := bridge.New(bridge.Config{Input: func(c *pb.Controls) { sticks <- c.GetLeft().GetStick().GetY() }})
	url, err := server.Listen("127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	script, response, err := websocket.DefaultDialer.Dial(url, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()

	fmt.Println(script.WriteMessage(websocket.TextMessage, []byte(`{"input":{"left":{"stick":{"y":1}}}}`)), <-sticks)
	// When the script goes, its controls go neutral.
	fmt.Println(script.Close(), <-sticks)
	server.Close()
	// Output:
	// <nil> 1
	// <nil> 0
}
