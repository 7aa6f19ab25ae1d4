package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// A bot that walks off, says hello, and waits until everyone has heard it.
func Example() {
	room, err := relay.Start(context.Background(), relay.Config{Site: "home", Listen: "127.0.0.1:0"})
	if err != nil {
		log.Panic(err)
	}
	defer room.Close()

	bot, err := client.Join(context.Background(), room.Invite(), client.Options{Name: "bot"})
	if err != nil {
		log.Panic(err)
	}
	defer bot.Close()
	heard := make(chan string, 1)
	bot.Listen(client.Listener{Event: func(e view.Event) {
		if e.Kind == view.Said && e.Player == bot.Me() {
			heard <- e.Text
		}
	}})
	for _, input := range []*pb.Input{
		{Action: &pb.Input_Walk{Walk: &pb.Walk{ZMmS: -1400}}},
		{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: "hello"}}},
	} {
		if err := bot.Send(input); err != nil {
			log.Panic(err)
		}
	}
	fmt.Println(<-heard)
	// Output: hello
}
