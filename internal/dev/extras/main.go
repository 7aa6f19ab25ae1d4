// Extras fills a studio with eight different people for pictures, until it is stopped.
//
//	go run ./internal/dev/extras INVITE
//
// Start it in an empty room. Four sit and four stand, all in sight of where the next player starts, and they turn to that player.
package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// extra stands at x and z, or sits in the seat that is nearest to them.
type extra struct {
	name               string
	colour             uint32
	looks              view.Indices
	x, z               float32
	sits, asks, points bool
	reaction           view.Reaction
	*client.Client
}

var extras = []extra{
	{name: "Piper", colour: 0xFFD93D, looks: view.Indices{2, 1, 0, 3, 1, 6}, x: -2.3, z: 0.25, reaction: view.ThumbsUp},
	{name: "Robin", colour: 0xFF6B6B, looks: view.Indices{1, 5, 4, 0, 1, 5}, x: -2.3, z: -0.8, sits: true, asks: true},
	{name: "Finch", colour: 0x2ED3B7, looks: view.Indices{4, 4, 0, 2, 0, 4}, x: -1.4, z: -0.4, sits: true},
	{name: "Wren", colour: 0xFF9F43, looks: view.Indices{6, 2, 0, 0, 0, 1}, x: -1.35, z: -2.2, points: true},
	{name: "Heron", colour: 0x45B7FF, looks: view.Indices{0, 6, 6, 1, 3, 2}, x: 1.35, z: -2.1},
	{name: "Lark", colour: 0xB57BFF, looks: view.Indices{3, 12, 0, 0, 0, 3}, x: 1.4, z: -0.4, sits: true},
	{name: "Linnet", colour: 0xFF7AC8, looks: view.Indices{1, 3, 5, 0, 0, 1}, x: 2.3, z: -0.8, sits: true},
	{name: "Merlin", colour: 0x7BDC5A, looks: view.Indices{5, 10, 0, 0, 2, 0}, x: 2.25, z: 0.25},
}

var (
	up, forward = mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 0, -1}
	// door is looked at while nobody else is there, and screen is pointed at.
	door, screen = mgl32.Vec3{0, 0, 2.9}, mgl32.Vec3{0, 2.3, -5.4}
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "extras:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	if len(os.Args) != 2 {
		return fmt.Errorf("give the invite of a studio, as in: %s INVITE", os.Args[0])
	}
	// The first place is the one with the view, so it is held until all are in.
	usher, err := client.Join(ctx, os.Args[1], client.Options{Name: "Usher", Simulation: pb.Simulation_SIMULATION_NONE})
	if err != nil {
		return err
	}
	defer usher.Close()
	for i := range extras {
		e := &extras[i]
		options := client.Options{Name: e.name, Colour: view.RGB(e.colour)}
		if i > 0 {
			options.Simulation = pb.Simulation_SIMULATION_NONE
		}
		if e.Client, err = client.Join(ctx, os.Args[1], options); err != nil {
			return err
		}
		defer e.Close()
	}
	_ = usher.Close()
	var v view.View
	for frame := 0; ctx.Err() == nil; frame++ {
		extras[0].View(&v)
		guest := door
		if i := slices.IndexFunc(v.Players, isGuest); i >= 0 {
			guest = v.Players[i].Position
		}
		for i := range extras {
			e := &extras[i]
			if me := v.Player(e.Me()); me != nil {
				if e.SendPose(e.rig(me, guest)); frame%10 == 0 {
					err = e.settle(&v, me)
				}
			}
			if err != nil {
				return err
			}
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nil
}

func isGuest(p view.Player) bool {
	return !p.Away && !slices.ContainsFunc(extras, func(e extra) bool { return e.Me() == p.ID })
}

// settle sends what is still needed for an extra to be in their place, and to look as they should.
func (e *extra) settle(v *view.View, me *view.Player) error {
	inputs, place := []*pb.Input{panel.React(e.reaction), wire.EncodeAppearance(e.looks.Appearance())}, mgl32.Vec3{e.x, 0, e.z}
	if me.HandRaised != e.asks {
		inputs = append(inputs, panel.ToggleHand(me))
	}
	switch {
	case me.Seated:
	case me.Position.Sub(place).Len() > 0.5:
		inputs = append(inputs, &pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: scene.Millis(place)}}})
	case e.sits && len(v.Things) > 0:
		seat := slices.MinFunc(v.Things, func(a, b view.Thing) int {
			return int(1000 * (a.Position.Sub(place).Len() - b.Position.Sub(place).Len()))
		})
		grab := &pb.Grab{Hand: pb.Hand_HAND_RIGHT, Thing: uint32(seat.ID), SeenTick: v.Tick, Position: scene.Millis(seat.Position.Sub(me.Position))}
		inputs = append(inputs, &pb.Input{Action: &pb.Input_Grab{Grab: grab}})
	}
	for _, input := range inputs {
		if err := e.Send(input); err != nil {
			return err
		}
	}
	return nil
}

// rig faces the guest, as far as a sitter's neck lets it.
func (e *extra) rig(me *view.Player, guest mgl32.Vec3) (rig view.Rig) {
	const mostTurn = 2
	to := guest.Sub(me.Position)
	yaw, height := math.Atan2(float64(-to[0]), float64(-to[2])), pilot.EyeHeight-0.03*float32(len(e.name)%3)
	if me.Seated {
		yaw, height = float64(me.Heading)+max(-mostTurn, min(math.Remainder(yaw-float64(me.Heading), 2*math.Pi), mostTurn)), view.SeatedEyeHeight
	}
	rig.Head = view.Pose{Position: up.Mul(height), Rotation: mgl32.QuatRotate(float32(yaw), up)}
	rig.Hands[view.Left].Rotation, rig.Hands[view.Right].Rotation = mgl32.QuatIdent(), mgl32.QuatIdent()
	if e.points {
		shoulder := pilot.Within(rig.Head, view.Pose{Position: mgl32.Vec3{-0.17, -0.29, 0.06}}).Position
		way := screen.Sub(me.Position).Sub(shoulder).Normalize()
		rig.Hands[view.Left] = view.Hand{Pose: view.Pose{Position: shoulder.Add(way.Mul(0.58)), Rotation: mgl32.QuatBetweenVectors(forward, way)}, Tracked: true, Shape: view.Point}
	}
	return rig
}
