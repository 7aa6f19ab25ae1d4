// Tandem is a shared 3D world in which everyone sees and feels the same thing at
// the same instant. This one program is the desktop app, the relay and the headset bridge.
package main

import (
	"os"

	"github.com/tandem-vr/tandem/internal/cli"
	"github.com/tandem-vr/tandem/internal/platform/crash"
)

func main() {
	crash.Watch()
	os.Exit(cli.Main(os.Args[1:]))
}
