// Preview saves pictures of a world, for those who work on its looks.
//
//	go run ./render/internal/preview -world park -out park.png 0,1.7,12:0,1,0 30,20,30:0,0,0
//
// Each argument is a camera: its place, a colon, and what it looks at. The
// pictures are put in one file, two to a row.
package main

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"math"
	"os"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/render/internal/crowd"
	"github.com/tandem-vr/tandem/render/internal/studio"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

var (
	worldName = flag.String("world", "park", "a built-in world or a file")
	out       = flag.String("out", "preview.png", "the file to write")
	width     = flag.Int("width", 960, "each picture's width; its height is 9/16 of that")
	scale     = flag.Float64("scale", 0, "the 3D resolution; 0 is the best")
	ticks     = flag.Int("ticks", 100, "how far to step the world first")
	avatars   = flag.Int("avatars", 4, "avatars to add")
	balls     = flag.Int("balls", 0, "balls to add")
	place     = flag.String("at", "0,0,0", "where the added avatars and balls stand")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "preview:", err)
		os.Exit(1)
	}
}

func run() error {
	world, err := scene.Load(*worldName)
	if err != nil {
		return err
	}
	cameras, err := parseCameras(flag.Args())
	if err != nil {
		return err
	}
	people := crowd.Crowd{Avatars: *avatars, Balls: *balls}
	if _, err := fmt.Sscanf(*place, "%f,%f,%f", &people.Centre[0], &people.Centre[1], &people.Centre[2]); err != nil {
		return fmt.Errorf("-at %q is not x,y,z", *place)
	}
	away := people.Centre.Sub(cameras[0].Position)
	people.Heading = float32(math.Atan2(float64(away[0]), float64(away[2])))

	state, v := scene.NewState(world), new(view.View)
	for range *ticks {
		state.Step(nil)
	}
	state.View(v)
	people.Join(v)
	scene.AddAvatars(v, world.Stage(), scene.AvatarOptions{})

	r, err := render.New(world.Stage())
	if err != nil {
		return err
	}
	r.Scale = float32(*scale)
	size := image.Pt(*width, *width*9/16)
	sheet := image.NewRGBA(image.Rect(0, 0, size.X*min(len(cameras), 2), size.Y*((len(cameras)+1)/2)))
	err = studio.Run(func(s *studio.Studio) {
		for i, camera := range cameras {
			picture := s.Shoot(size, func(dst *ebiten.Image) { r.Draw(dst, v, camera) })
			for r.Stats().Waiting {
				picture = s.Shoot(size, func(dst *ebiten.Image) { r.Draw(dst, v, camera) })
			}
			draw.Draw(sheet, picture.Rect.Add(image.Pt(i%2*size.X, i/2*size.Y)), picture, image.Point{}, draw.Src)
			fmt.Printf("%+v\n", r.Stats())
		}
	})
	if err != nil {
		return err
	}
	file, err := os.Create(*out)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, sheet), file.Close())
}

func parseCameras(args []string) (cameras []render.Camera, err error) {
	if len(args) == 0 {
		args = []string{"0,1.7,7:0,1.4,0"}
	}
	for _, arg := range args {
		var eye, to mgl32.Vec3
		if _, err := fmt.Sscanf(arg, "%f,%f,%f:%f,%f,%f", &eye[0], &eye[1], &eye[2], &to[0], &to[1], &to[2]); err != nil {
			return nil, fmt.Errorf("camera %q is not x,y,z:x,y,z", arg)
		}
		way := to.Sub(eye)
		yaw, pitch := math.Atan2(float64(-way[0]), float64(-way[2])), math.Atan2(float64(way[1]), math.Hypot(float64(way[0]), float64(way[2])))
		cameras = append(cameras, render.Camera{Pose: view.Pose{Position: eye, Rotation: mgl32.AnglesToQuat(float32(yaw), float32(pitch), 0, mgl32.YXZ)}})
	}
	return cameras, nil
}
