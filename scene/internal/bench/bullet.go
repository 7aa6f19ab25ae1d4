package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/physics"
)

//go:embed peer/bullet.cpp
var bulletSource string

// buildBullet compiles the peer into a folder, and returns the program's path.
func buildBullet(folder string) (string, error) {
	program := filepath.Join(folder, "bullet")
	build := exec.Command("c++", "-O2", "-I/usr/include/bullet", "-o", program, "-x", "c++", "-",
		"-lBulletDynamics", "-lBulletCollision", "-lLinearMath")
	build.Stdin = strings.NewReader(bulletSource)
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build the Bullet peer, which needs g++ and libbullet-dev: %w\n%s", err, out)
	}
	return program, nil
}

// runBullet gives the peer the same balls as a world that has not yet been stepped.
func runBullet(program string, w *physics.World) (result, error) {
	var scene bytes.Buffer
	fmt.Fprintln(&scene, steps, w.Scenery().Wall(), len(w.Bodies()))
	for _, b := range w.Bodies() {
		fmt.Fprintln(&scene, b.Radius(), b.Mass(), b.Position.X, b.Position.Z, b.Velocity.X, b.Velocity.Z)
	}
	peer := exec.Command(program)
	peer.Stdin, peer.Stderr = &scene, os.Stderr
	out, err := peer.Output()
	if err != nil {
		return result{}, fmt.Errorf("the Bullet peer failed: %w", err)
	}
	var r result
	var outside int
	if _, err := fmt.Sscan(string(out), &r.ms, &r.speed, &outside); err != nil || outside > 0 {
		return r, fmt.Errorf("the Bullet peer lost balls or made no sense: %q", out)
	}
	return r, nil
}
