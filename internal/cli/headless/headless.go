// Package headless plays with no window, and reports what happens as lines of JSON.
package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"image/color"
	"io"
	"log/slog"
	"strings"
	"sync"

	"github.com/tandem-vr/tandem/internal/format/recording"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/internal/vr/headset"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/scene/view"
)

// Options say who joins, and how.
type Options struct {
	Invite, Name string
	// LastHop is added between the player and the relay.
	LastHop emulate.LastHop
	// Bridge, unless empty, is the bridge socket's address. Off loopback, bridges must pair.
	Bridge string
	// Record, unless empty, is a new file in which the room is recorded.
	Record string
	// Dir keeps the installation's key, and a headset's certificate and choices, between runs.
	Dir    string
	Logger *slog.Logger
}

var colours = [...]color.NRGBA{
	{0xFF, 0x6B, 0x6B, 0xFF}, {0xFF, 0xA9, 0x4D, 0xFF}, {0xFF, 0xD9, 0x4A, 0xFF}, {0x69, 0xDB, 0x7C, 0xFF},
	{0x3B, 0xC9, 0xDB, 0xFF}, {0x5C, 0x8D, 0xFA, 0xFF}, {0xB1, 0x97, 0xFC, 0xFF}, {0xF7, 0x83, 0xAC, 0xFF},
}

// colourOf gives a name the same colour in every run.
func colourOf(name string) color.NRGBA {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return colours[hash.Sum32()%uint32(len(colours))]
}

// Run plays until ctx ends, the room is lost for good, or a recording cannot go on.
func Run(ctx context.Context, o Options, out io.Writer) (err error) {
	o.Name, o.Logger = cmp.Or(o.Name, "guest"), cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	// The bridge opens first, so that a port in use costs nobody a seat.
	var bridge *headset.Headset
	var speech *voice.Voice
	var opened line
	if o.Bridge != "" {
		speech = voice.New(sound.NewMixer())
		defer speech.Close()
		bridge = headset.New(headset.Config{Dir: o.Dir, Voice: speech, Logger: o.Logger})
		defer bridge.Close()
		if opened, err = open(bridge, o.Bridge); err != nil {
			return err
		}
	}
	for {
		err := play(ctx, o, out, bridge, speech, opened)
		to, follow := errors.AsType[moved](err)
		if !follow {
			return err
		} else if o.Record != "" {
			return fmt.Errorf("%w, which ends the recording; ask them for its new link", err)
		}
		o.Logger.Info("The host has moved the room. Following.")
		o.Invite = to.invite
	}
}

// play takes one seat. The bridge may be nil, and opened is the line that names it.
func play(ctx context.Context, o Options, out io.Writer, bridge *headset.Headset, speech *voice.Voice, opened line) (err error) {
	joining := emulate.WithLastHop(ctx, o.LastHop)
	key, err := settings.Key(o.Dir)
	if err != nil {
		o.Logger.Warn(err.Error())
	}
	waiting := sync.OnceFunc(func() { o.Logger.Info("Waiting for the host to let you in.") })
	c, err := client.Join(joining, o.Invite, client.Options{Name: o.Name, Colour: colourOf(o.Name), Installation: key, Waiting: waiting})
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer c.Close()

	var recorded <-chan struct{}
	if o.Record != "" {
		recorder, failed := recording.Start(c, o.Record)
		if failed != nil {
			return failed
		}
		defer func() { err = errors.Join(err, recorder.Stop()) }()
		recorded = recorder.Done()
	}

	r := newReporter(c, o.Logger)
	r.add(func() line { return line{Event: "joined", Player: r.name(c.Me(), o.Name), Site: c.Status().Site} })
	if bridge != nil {
		p := pilot.New(c)
		defer p.Close()
		speech.Enter(c, func() view.Pose { return p.Rig().Head })
		defer speech.Leave()
		shown := gallery.New(c)
		defer shown.Close()
		bridge.Enter(c, p, shown)
		defer bridge.Leave()
		r.add(func() line { return opened })
	}
	defer r.listen()()
	return r.run(ctx, out, recorded)
}

func open(bridge *headset.Headset, address string) (line, error) {
	url, pairing, err := bridge.Open(address)
	if err != nil || url != "" {
		return line{Event: "bridge", URL: url}, err
	}
	page := pairing.URLs[0]
	return line{Event: "bridge", URL: "wss" + strings.TrimPrefix(page, "https") + "/bridge", Page: page, Code: pairing.Code}, nil
}
