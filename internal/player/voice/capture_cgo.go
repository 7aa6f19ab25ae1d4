//go:build cgo

package voice

import (
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gen2brain/malgo"

	"github.com/tandem-vr/tandem/internal/player/sound"
)

// microphoneProblem is what is known to be wrong before any device is tried.
const microphoneProblem = ""

// backends leaves out miniaudio's null one, which would pass for a silent microphone.
var backends = []malgo.Backend{malgo.BackendWasapi, malgo.BackendDsound, malgo.BackendCoreaudio, malgo.BackendPulseaudio, malgo.BackendAlsa}

// microphones is the system's sound service, reached when first needed.
type microphones struct {
	context *malgo.AllocatedContext
	// ids holds the C copy of each device's id, which malgo gives no way to free.
	ids map[malgo.DeviceID]unsafe.Pointer
}

type microphone struct {
	device *malgo.Device
	ended  atomic.Bool
}

func (m *microphones) devices() []malgo.DeviceInfo {
	if m.context == nil {
		context, err := malgo.InitContext(backends, malgo.ContextConfig{}, nil)
		if err != nil {
			return nil
		}
		m.context, m.ids = context, map[malgo.DeviceID]unsafe.Pointer{}
	}
	devices, _ := m.context.Devices(malgo.Capture) // A failure lists none, which is reported.
	return devices
}

func (m *microphones) names() (names []string) {
	for _, device := range m.devices() {
		names = append(names, device.Name())
	}
	return names
}

// open returns a microphone that calls feed, or a sentence on why not.
func (m *microphones) open(name string, feed func([]byte)) (*microphone, string) {
	devices := m.devices()
	if len(devices) == 0 {
		return nil, "You can listen but not speak: no microphone was found. Plug one in, and it will be used."
	}
	config := malgo.DefaultDeviceConfig(malgo.Capture)
	config.Capture.Format, config.Capture.Channels = malgo.FormatS16, 1
	config.SampleRate, config.PeriodSizeInMilliseconds = sound.Rate, 10
	if name != "" {
		// Another microphone is never opened in its place: it might be in another room.
		at := slices.IndexFunc(devices, func(d malgo.DeviceInfo) bool { return d.Name() == name })
		if at < 0 {
			return nil, fmt.Sprintf("You can listen but not speak: the microphone %q is not there. Plug it in, or choose another.", name)
		}
		id := devices[at].ID
		if m.ids[id] == nil {
			m.ids[id] = id.Pointer()
		}
		config.Capture.DeviceID = m.ids[id]
	}
	opened := new(microphone)
	device, err := malgo.InitDevice(m.context.Context, config, malgo.DeviceCallbacks{
		Data: func(_, pcm []byte, _ uint32) { feed(pcm) },
		Stop: func() { opened.ended.Store(true) },
	})
	if err == nil {
		if err = device.Start(); err != nil {
			device.Uninit()
		}
	}
	if err != nil {
		return nil, fmt.Sprintf("You can listen but not speak: the microphone would not open (%v). Check that Tandem may use it, or choose another.", err)
	}
	opened.device = device
	return opened, ""
}

func (m *microphones) close() {
	if m.context != nil {
		_ = m.context.Uninit()
		m.context.Free()
	}
}

func (m *microphone) stopped() bool { return m != nil && m.ended.Load() }

func (m *microphone) close() {
	if m != nil {
		m.device.Uninit()
	}
}
