// Package pins holds dependency versions in go.mod until their users exist.
package pins

import (
	_ "github.com/ebitengine/purego"
	_ "github.com/gen2brain/malgo"
	_ "github.com/go-gl/mathgl/mgl32"
	_ "github.com/gorilla/websocket"
	_ "github.com/hajimehoshi/ebiten/v2"
	_ "github.com/hajimehoshi/ebiten/v2/audio"
	_ "github.com/hajimehoshi/ebiten/v2/text/v2"
	_ "github.com/hajimehoshi/ebiten/v2/vector"
	_ "github.com/nats-io/nats-server/v2/server"
	_ "github.com/nats-io/nats.go/jetstream"
	_ "github.com/pelletier/go-toml/v2"
	_ "github.com/pion/opus"
	_ "github.com/prometheus/client_golang/prometheus/promhttp"
	_ "github.com/schollz/progressbar/v3"
	_ "github.com/spf13/cobra"
	_ "github.com/thesyncim/gopus"
	_ "go.uber.org/goleak"
	_ "golang.org/x/image/font/opentype"
	_ "golang.org/x/sync/errgroup"
	_ "golang.org/x/text/encoding/unicode"
	_ "golang.org/x/time/rate"
	_ "gonum.org/v1/plot/plotter"
	_ "google.golang.org/protobuf/encoding/protojson"
	_ "pgregory.net/rapid"
)
