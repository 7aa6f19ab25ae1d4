//go:build !js

package headset

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/assets/page"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/bridge"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// The addresses that a headset expects.
const (
	LocalAddress   = "127.0.0.1:7660"
	NetworkAddress = ":7661"
)

const (
	choicesFile = "headset.json"
	// idlePeriod is how often to look for a bridge that wants sights.
	idlePeriod = 100 * time.Millisecond
)

// Config is all optional. Sites, Choose and Voice are as in [Options].
type Config struct {
	// Dir keeps the certificate and the player's choices between runs.
	Dir    string
	Sites  func() []string
	Choose func(site string)
	// Voice is lent to a bridge that asks for it.
	Voice   *voice.Voice
	Chooser *panel.Chooser
	Logger  *slog.Logger
}

// Pairing is what to type into a headset's browser.
type Pairing = bridge.Pairing

// Status says whether a headset is there.
type Status struct {
	// Connected is true while any bridge is, and Driving while one works the controls.
	Connected, Driving bool
}

// Headset is a presenter for whatever connects to the bridge socket. It lives as long as the app.
type Headset struct {
	*Presenter
	server *bridge.Server
	dir    string
}

// bridges is a server as a display.
type bridges struct{ *bridge.Server }

func (b bridges) Watching() bool { return b.Status().Views }

// New returns a headset that is not yet listening.
func New(config Config) *Headset {
	h, logger := &Headset{dir: config.Dir}, cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	options := Options{Sites: config.Sites, Choose: config.Choose, Voice: config.Voice, Chooser: config.Chooser}
	if h.dir != "" {
		options.Keep = func(choices []byte) {
			if err := errors.Join(os.MkdirAll(h.dir, 0o700), os.WriteFile(filepath.Join(h.dir, choicesFile), choices, 0o600)); err != nil {
				logger.Warn("the headset's choices were not kept", "error", err)
			}
		}
	}
	serving := bridge.Config{Input: func(in *pb.Controls) { h.Input(in) }, Page: page.Paired(), Logger: logger}
	if config.Voice != nil {
		serving.Audio = config.Voice.Feed
	}
	h.server = bridge.New(serving)
	h.Presenter = NewPresenter(options, bridges{h.server}, keptChoices(h.dir))
	h.work.Go(func() { (&viewStreamer{Headset: h}).run(h.ctx) })
	return h
}

// keptChoices is nil if there are none.
func keptChoices(dir string) (data []byte) {
	if dir != "" {
		data, _ = os.ReadFile(filepath.Join(dir, choicesFile))
	}
	return data
}

// Listen opens the bridge socket on a loopback address, and returns its URL.
func (h *Headset) Listen(address string) (url string, err error) { return h.server.Listen(address) }

// Pair serves the page to the network, to whoever has the pairing's code.
func (h *Headset) Pair(address string) (Pairing, error) { return h.server.Pair(address, h.dir) }

// Open is Listen on a loopback address, and Pair on any other.
func (h *Headset) Open(address string) (url string, pairing Pairing, err error) {
	if host, _, _ := net.SplitHostPort(address); host == "" || strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() {
		url, err = h.Listen(address)
	} else {
		pairing, err = h.Pair(address)
	}
	return url, pairing, err
}

// Status says whether a headset is there now.
func (h *Headset) Status() Status {
	h.mu.Lock()
	defer h.mu.Unlock()
	return Status{Connected: h.server.Status().Bridges > 0, Driving: h.visit != nil && h.visit.pilot.State().Headset}
}

// Close leaves, and ends every bridge's connection.
func (h *Headset) Close() error {
	h.Presenter.Close()
	return h.server.Close()
}

// viewStreamer sends sights to the bridges, and routes sound and the microphone through one that asks for them.
type viewStreamer struct {
	*Headset
	// restoreAudio, unless nil, goes back to the computer's speakers and microphone.
	restoreAudio func()
	// Taking the headset off must not open the computer's microphone, so each has its own mode.
	deskMode, wornMode voice.Mode
}

func (s *viewStreamer) run(ctx context.Context) {
	period := idlePeriod
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	defer s.divert(false)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		wanted := s.server.Status()
		s.divert(wanted.Voice)
		next := idlePeriod
		if wanted.Views {
			next = sightPeriod
		}
		if next != period {
			period = next
			ticker.Reset(period)
		}
		if !wanted.Views {
			s.currentVisit()
		} else if moment, present := s.Sight(time.Now()); present {
			moment.Overlay.Microphone = s.restoreAudio != nil && s.config.Voice.State().Mode != voice.Muted
			s.server.Show(bridge.Sight(moment))
		}
	}
}

func (s *viewStreamer) divert(on bool) {
	v := s.config.Voice
	if v == nil || on == (s.restoreAudio != nil) {
		return
	}
	if mode := v.State().Mode; on {
		s.restoreAudio = v.Divert(s.server.Play)
		if mode == s.deskMode {
			v.SetMode(max(mode, s.wornMode))
		}
		s.deskMode = mode
	} else {
		s.wornMode, s.deskMode = mode, min(mode, s.deskMode)
		v.SetMode(s.deskMode)
		s.restoreAudio()
		s.restoreAudio = nil
	}
}
