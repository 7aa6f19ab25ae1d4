//go:build cgo

package voice

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/gen2brain/malgo"

	"github.com/tandem-vr/tandem/internal/player/echo"
	"github.com/tandem-vr/tandem/internal/player/sound"
)

// microphoneProblem is what is known to be wrong before any device is tried.
const microphoneProblem = ""

// backends leaves out miniaudio's null one, which would pass for a silent microphone.
var backends = []malgo.Backend{malgo.BackendWasapi, malgo.BackendDsound, malgo.BackendCoreaudio, malgo.BackendPulseaudio, malgo.BackendAlsa}

// microphones is the system's sound service. Each use connects afresh, since a connection does not outlive its restart.
type microphones struct {
	// unused counts the backends after the best that has ever answered. While
	// PulseAudio restarts, ALSA would take the sound card from it.
	unused int
	// canceller outlasts a microphone, so that it knows to expect an echo when one is opened again.
	canceller *echo.Canceller
}

// connect returns a nil context if there is no microphone. Otherwise the caller must disconnect.
func (m *microphones) connect() (*malgo.AllocatedContext, malgo.Backend, []malgo.DeviceInfo) {
	for i, backend := range backends[:len(backends)-m.unused] {
		context, err := malgo.InitContext([]malgo.Backend{backend}, malgo.ContextConfig{}, nil)
		if err != nil {
			continue
		}
		m.unused = len(backends) - 1 - i
		if devices, _ := context.Devices(malgo.Capture); len(devices) > 0 {
			return context, backend, devices
		}
		disconnect(context)
		break
	}
	return nil, 0, nil
}

func disconnect(context *malgo.AllocatedContext) {
	if context != nil {
		_ = context.Uninit()
		context.Free()
	}
}

func (m *microphones) names() (names []string) {
	context, _, devices := m.connect()
	defer disconnect(context)
	for _, device := range devices {
		names = append(names, device.Name())
	}
	return names
}

// open starts a microphone that calls feed until shut is called, or returns a sentence on why not.
// It leaves out the echo of what a mixer plays, unless that is nil.
func (m *microphones) open(name string, played *sound.Mixer, feed func([]byte)) (shut func(), problem string) {
	if played == nil {
		return m.capture(name, feed)
	}
	if m.canceller == nil {
		m.canceller = echo.New()
	}
	m.canceller.Restart()
	var heard, clean []float32
	var out []byte
	stop, problem := m.capture(name, func(pcm []byte) {
		heard = sound.AppendSamples(heard[:0], pcm)
		clean = m.canceller.Clean(clean[:0], heard)
		out = sound.AppendPCM(out[:0], clean)
		feed(out)
	})
	if stop == nil {
		return nil, problem
	}
	played.Tap(m.canceller.Play)
	return func() {
		played.Tap(nil)
		stop()
	}, ""
}

func (m *microphones) capture(name string, feed func([]byte)) (shut func(), problem string) {
	context, backend, devices := m.connect()
	if context == nil {
		return nil, "You cannot be heard: no microphone was found. It will be used as soon as there is one."
	}
	config := malgo.DefaultDeviceConfig(malgo.Capture)
	config.Capture.Format, config.Capture.Channels = malgo.FormatS16, 1
	config.SampleRate, config.PeriodSizeInMilliseconds = sound.Rate, 10
	if name != "" {
		// Another microphone is never opened in its place: it might be in another room.
		at := slices.IndexFunc(devices, func(d malgo.DeviceInfo) bool { return d.Name() == name })
		if at < 0 {
			disconnect(context)
			return nil, fmt.Sprintf("You cannot be heard: the microphone %q is not there. Plug it in, or choose another.", name)
		}
		id := new(devices[at].ID)
		var pinned runtime.Pinner
		pinned.Pin(id)
		defer pinned.Unpin()
		config.Capture.DeviceID = unsafe.Pointer(id)
	}
	device, err := malgo.InitDevice(context.Context, config, malgo.DeviceCallbacks{Data: func(_, pcm []byte, _ uint32) { feed(pcm) }})
	if err == nil {
		if err = device.Start(); err != nil {
			device.Uninit()
		}
	}
	if err != nil {
		disconnect(context)
		return nil, fmt.Sprintf("You cannot be heard: the microphone would not open (%v). Check that Tandem may use it, or choose another.", err)
	}
	return func() {
		// Uninit waits for a thread that sleeps until PulseAudio sends something. Only Stop wakes it.
		if backend == malgo.BackendPulseaudio {
			_ = device.Stop()
		}
		device.Uninit()
		disconnect(context)
	}, ""
}
