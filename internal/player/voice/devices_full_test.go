//go:build full && cgo && linux

package voice

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/player/sound"
)

func start(t *testing.T, cmd *exec.Cmd) (stop func()) {
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// startPulse runs a PulseAudio of the test's own, whose null sinks stand for a room's air.
// It returns a function that starts it again, and its process.
func startPulse(t *testing.T) (again func() *os.Process, first *os.Process) {
	home := t.TempDir()
	socket := filepath.Join(home, "socket")
	for _, name := range []string{"HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("PULSE_SERVER", "unix:"+socket)
	args := []string{"-n", "--exit-idle-time=-1", "--use-pid-file=no", "-L", "module-native-protocol-unix auth-anonymous=1 socket=" + socket}
	for _, sink := range []string{"speakers", "desk", "cupboard"} {
		args = append(args, "-L", "module-null-sink rate=48000 norewinds=1 sink_name="+sink+" sink_properties=device.description="+sink)
	}
	again = func() *os.Process {
		server := exec.Command("pulseaudio", args...)
		start(t, server)
		t.Cleanup(func() { _ = server.Process.Kill() })
		await.Until(t, "PulseAudio starts", func() bool { return exec.Command("pactl", "set-default-sink", "speakers").Run() == nil })
		return server.Process
	}
	return again, again()
}

// sayAtDesk plays speech to the microphone, and returns what came from the speakers.
func sayAtDesk(t *testing.T, speech []float32) (ears [2][]float32) {
	raw := []string{"--raw", "--format=s16le", "--rate=48000", "--latency-msec=50"}
	var recorded bytes.Buffer
	record := exec.Command("parec", append(raw, "--channels=2", "--device=speakers.monitor")...)
	record.Stdout = &recorded
	stop := start(t, record)
	play := exec.Command("pacat", append(raw, "--channels=1", "--device=desk")...)
	play.Stdin = bytes.NewReader(pcmOf(slices.Concat(make([]float32, sound.Rate), speech, make([]float32, sound.Rate))))
	if out, err := play.CombinedOutput(); err != nil {
		t.Fatalf("pacat: %v: %s", err, out)
	}
	stop()

	for i, sample := range samplesOf(recorded.Bytes()) {
		ears[i%2] = append(ears[i%2], sample)
	}
	return ears
}

func TestFullSpeechPassesThroughRealDevices(t *testing.T) {
	startPulse(t)
	speech, room, mixer := spoken(t), steady(40*time.Millisecond), sound.Open()
	defer mixer.Close()
	v := New(mixer)
	defer v.Close()
	v.Enter(room, facingForward)
	capturing := func() bool {
		list, _ := exec.Command("pactl", "list", "short", "source-outputs").Output()
		return len(list) > 0
	}
	await.Until(t, "the devices are listed", func() bool { return slices.Contains(v.Devices(), "Monitor of desk") })
	if capturing() {
		t.Fatal("the microphone is open while muted")
	}

	v.SetDevice("Unplugged")
	v.SetMode(Open)
	await.Until(t, "a missing microphone is named", func() bool { return strings.Contains(v.State().Problem, `"Unplugged" is not there`) })
	v.SetDevice("Monitor of cupboard")
	await.Until(t, "a microphone opens", func() bool { return v.State().Problem == "" && capturing() })
	v.SetDevice("Monitor of desk")

	// A machine that stalls drops sound, so the speech is repeated until a second of it comes through whole.
	var ears [2][]float32
	await.Until(t, "the speakers play what was said", func() bool {
		ears = sayAtDesk(t, speech)
		best, heard := 0.0, envelope(ears[1])
		for at := 0; at+sound.Rate < len(speech); at += sound.Rate {
			_, likeness := bestLag(envelope(speech[at:][:sound.Rate]), heard, 0, len(heard))
			best = max(best, likeness)
		}
		t.Logf("likeness %.2f", best)
		return best >= 0.85
	})
	if left, right := rootMeanSquare(ears[0]), rootMeanSquare(ears[1]); right < 2*left {
		t.Errorf("levels %.3f left and %.3f right", left, right)
	}
	v.SetMode(Muted)
	await.Until(t, "muting closes the microphone", func() bool { return !capturing() })
}

// looped is a voice nearby that says the same again and again.
type looped struct {
	speech []float32
	at     atomic.Int64
}

func (l *looped) Read(out []float32, _ time.Time) (mgl32.Vec3, float32) {
	from := int(l.at.Add(int64(len(out)))) - len(out)
	for i := range out {
		out[i] = l.speech[(from+i)%len(l.speech)]
	}
	return mgl32.Vec3{1, 1.6, -1}, 1
}

// The speakers' monitor is a microphone that hears nothing but echo, with the server's own delay and bursts.
func TestFullTheSpeakersAreNotSentBack(t *testing.T) {
	startPulse(t)
	far, room, mixer := &looped{speech: spoken(t)}, steady(lostForGood), sound.Open()
	defer mixer.Close()
	mixer.Add(far)
	v := New(mixer)
	defer v.Close()
	v.Enter(room, facingForward)
	v.SetDevice("Monitor of speakers")
	v.SetMode(Open)
	// sentBack is the energy of all that is sent while two seconds of speech, and an effect, are played.
	sentBack := func() (energy float64) {
		room.mu.Lock()
		room.packets = nil
		room.mu.Unlock()
		mixer.Play("done", 1)
		until := far.at.Load() + 2*sound.Rate
		await.Until(t, "the speech is played", func() bool { return far.at.Load() > until })
		room.mu.Lock()
		defer room.mu.Unlock()
		var listener speaker
		for _, packet := range room.packets {
			listener.decode(packet, false)
			energy += math.Pow(rootMeanSquare(listener.decoded), 2)
		}
		return energy
	}
	var echo float64
	v.CancelEcho(false)
	await.Until(t, "the echo is sent while nothing cancels it", func() bool { echo = sentBack(); return echo > 0.02 })
	// A machine that stalls drops sound, and the echo must then be found again.
	v.CancelEcho(true)
	await.Until(t, "25 dB less comes back", func() bool {
		less := 10 * math.Log10(echo/sentBack())
		t.Logf("%.0f dB less", less)
		return less >= 25 && v.State().Problem == ""
	})
	play := exec.Command("pacat", "--raw", "--format=s16le", "--rate=48000", "--channels=1", "--device=speakers")
	play.Stdin = bytes.NewReader(bytes.Repeat(pcmOf(babble(2*time.Second)), 60))
	start(t, play)
	await.Until(t, "another sound in the room is still sent", func() bool { return sentBack() > echo/4 })
}

func TestFullSoundReturnsAfterPulseAudioRestarts(t *testing.T) {
	restart, server := startPulse(t)
	speech, mixer := spoken(t)[:sound.Rate], sound.Open()
	defer mixer.Close()
	v := New(mixer)
	v.Enter(steady(40*time.Millisecond), facingForward)
	v.SetDevice("Monitor of desk")
	v.SetMode(Open)
	works := func() {
		t.Helper()
		await.Until(t, "speech goes from the microphone to the speakers", func() bool {
			return v.State().Problem == "" && rootMeanSquare(sayAtDesk(t, speech)[1]) > 0.002
		})
	}
	lose := func(signal os.Signal) {
		t.Helper()
		if err := server.Signal(signal); err != nil {
			t.Fatal(err)
		}
		await.Until(t, "both losses are reported", func() bool {
			problem := v.State().Problem
			return strings.Contains(problem, "There is no sound") && strings.Contains(problem, "You cannot be heard")
		})
	}
	works()
	lose(syscall.SIGTERM)
	server = restart()
	works()
	await.Until(t, "the devices are listed", func() bool { return slices.Contains(v.Devices(), "Monitor of desk") })

	// A frozen server answers nothing, not even a request to close.
	lose(syscall.SIGSTOP)
	var closed atomic.Bool
	go func() { v.Close(); closed.Store(true) }()
	await.Until(t, "Close returns", closed.Load)
}
