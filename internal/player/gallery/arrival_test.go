package gallery

import (
	"fmt"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/asset/assettest"
	"github.com/tandem-vr/tandem/scene/view"
)

// BenchmarkSeenByEveryone runs from the bytes of a GLB of 120,000 triangles until eight players' galleries show it. All share one process with their relay.
func BenchmarkSeenByEveryone(b *testing.B) {
	file := assettest.Assembly(120_000)
	for b.Loop() {
		b.StopTimer()
		r, err := relay.Start(b.Context(), relay.Config{Site: "NYC", Listen: "127.0.0.1:0", World: "studio"})
		if err == nil {
			err = r.Ready(b.Context())
		}
		var players [8]*client.Client
		for i := 0; i < len(players) && err == nil; i++ {
			players[i], err = client.Join(b.Context(), r.Invite(), client.Options{Name: fmt.Sprint("player ", i)})
		}
		if err != nil {
			b.Fatal(err)
		}
		b.StartTimer()
		engine, err := asset.Convert(b.Context(), asset.Input{Name: "engine.glb", Data: file})
		if err == nil {
			err = players[0].Add(b.Context(), engine, mgl32.QuatIdent(), nil)
		}
		if err != nil {
			b.Fatal(err)
		}
		seen := make(chan bool)
		for _, c := range players {
			go func() { seen <- awaitModel(c, 120_000) }()
		}
		for range players {
			if !<-seen {
				b.Error("a player never saw it")
			}
		}
		b.StopTimer()
		for _, c := range players {
			c.Close()
		}
		r.Close()
		b.StartTimer()
	}
}

// awaitModel shows a player's room sixty times a second, until it has a model of so many triangles.
func awaitModel(c *client.Client, triangles int) bool {
	var finest func(*view.Model) int
	finest = func(m *view.Model) (count int) {
		for _, finer := range m.Finer {
			count += finest(finer)
		}
		for i := 0; len(m.Finer) == 0 && i < len(m.Meshes); i++ {
			count += len(m.Meshes[i].Indices) / 3
		}
		return count
	}
	g, v := New(c), new(view.View)
	defer g.Close()
	for range 60 * 30 {
		c.View(v)
		g.Show(v, mgl32.Vec3{})
		for _, in := range v.Instances {
			if in.Model != nil && finest(in.Model) >= triangles {
				return true
			}
		}
		time.Sleep(time.Second / 60)
	}
	return false
}
