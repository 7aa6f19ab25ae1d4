package bots

import (
	"context"
	"fmt"
	"image/color"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/machine"
)

// Seat says where one bot joins.
type Seat struct {
	Invite string
	// Name and Colour, unless zero, replace the bot's own.
	Name    string
	Colour  color.NRGBA
	Machine machine.Machine
	LastHop emulate.LastHop
}

// Join seats a player here.
func (s Seat) Join(ctx context.Context, options client.Options) (*client.Client, error) {
	options.Machine = s.Machine
	return client.Join(emulate.WithLastHop(ctx, s.LastHop), s.Invite, options)
}

// Spread seats bots at a continent's sites in turn.
func Spread(continent *emulate.Continent, count int) []Seat {
	sites := continent.Topology().Sites()
	seats := make([]Seat, count)
	for i := range seats {
		seats[i] = Seat{Invite: continent.Invite(sites[i%len(sites)]), Machine: continent.Nearby(machine.Machine{})}
	}
	return seats
}

// Bots are named after birds, so that they are friendly and yet not taken for people.
var names = [...]string{
	"Robin", "Wren", "Finch", "Heron", "Piper", "Swift", "Lark", "Merlin",
	"Kestrel", "Dunlin", "Linnet", "Teal", "Pipit", "Oriole", "Avocet", "Plover",
}

var colours = [...]color.NRGBA{
	{0xF2, 0x6B, 0x4F, 0xFF}, {0xF5, 0xB8, 0x2E, 0xFF}, {0x3F, 0xC1, 0x8B, 0xFF}, {0x9B, 0x7B, 0xF0, 0xFF},
	{0xF0, 0x7A, 0xB8, 0xFF}, {0x2E, 0xC4, 0xD9, 0xFF}, {0xB5, 0xD6, 0x3F, 0xFF}, {0x5B, 0x73, 0xE8, 0xFF},
	{0xC9, 0x7C, 0x3D, 0xFF}, {0xD9, 0x43, 0x6E, 0xFF}, {0xE8, 0xE2, 0xD0, 0xFF},
}

func nameOf(index int) string {
	if index < len(names) {
		return names[index]
	}
	return fmt.Sprint(names[index%len(names)], " ", 1+index/len(names))
}
