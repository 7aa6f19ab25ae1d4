package voice

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/opus"

	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/net/client"
)

func TestSpeechArrivesWholeOnTheSpeakersSide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		room   *wire
		within time.Duration
	}{
		"next door, in step with the avatar": {steady(2 * time.Millisecond), roomDelay + 10*time.Millisecond},
		"across a continent, with jitter": {&wire{path: func(uint32, time.Duration) time.Duration {
			return 46*time.Millisecond + time.Duration(random.Int64N(int64(30*time.Millisecond)))
		}}, 150 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			speech := babble(2 * time.Second)
			left, right := call(c.room, c.room, speech, nil)
			lag, likeness, gaps := compare(speech, right)
			if lag < roomDelay || lag > c.within || likeness < 0.95 || gaps > 0 || rootMeanSquare(right) < 3*rootMeanSquare(left) {
				t.Errorf("%s: lag %v, likeness %.2f, %d gaps, levels %.3f and %.3f", name, lag, likeness, gaps, rootMeanSquare(left), rootMeanSquare(right))
			}
		})
	}
}

func TestThePresenterIsAsLoudFarAwayAsNearby(t *testing.T) {
	heard := func(farther float32, presenting bool) (level float64) {
		synctest.Test(t, func(t *testing.T) {
			room := steady(0)
			room.farther, room.presenting = farther, presenting
			left, right := call(room, room, babble(200*time.Millisecond), nil)
			if level = rootMeanSquare(right); level < 3*rootMeanSquare(left) {
				t.Errorf("at %v m more, the voice is not on its own side", farther)
			}
		})
		return level
	}
	if near, far, presenter := heard(0, false), heard(80, false), heard(80, true); far > near/5 || presenter < 0.9*near {
		t.Errorf("levels: %.3f nearby, %.3f far away, and %.3f as the presenter", near, far, presenter)
	}
}

func TestLoudnessFollowsSyllablesWhateverTheMicrophonesGain(t *testing.T) {
	for _, gain := range []float32{0.2, 2} {
		speech := babble(time.Second)
		var levels, sent []float32
		for i := range speech {
			speech[i] *= gain
		}
		new(mouth).feed(pcmOf(speech), time.Now(), true, func(_ []byte, _ time.Time, loudness float32) {
			levels, sent = append(levels, float32(rootMeanSquare(speech[len(sent)*packetSamples:][:packetSamples]))), append(sent, loudness)
		})
		if alike := correlation(levels[10:], sent[10:]); alike < 0.9 || slices.Max(sent) != 1 || slices.Min(sent) < 0 || slices.Min(sent) > 0.1 {
			t.Errorf("with a gain of %v: likeness %.2f of %.2f", gain, alike, sent)
		}
	}
}

func TestLostPacketsAreConcealedAndKeepTheRestInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := &wire{path: func(sequence uint32, _ time.Duration) time.Duration {
			if sequence%10 == 5 {
				return lostForGood
			}
			return 2 * time.Millisecond
		}}
		speech := babble(2 * time.Second)
		_, right := call(room, room, speech, nil)
		lag, likeness, _ := compare(speech, right)
		if lag > roomDelay+10*time.Millisecond || likeness < 0.75 {
			t.Errorf("lag %v, likeness %.2f", lag, likeness)
		}
		for at := 0; at < len(speech); at += tenMs {
			said, heard := rootMeanSquare(speech[at:][:tenMs]), rootMeanSquare(right[at+int(lag*sound.Rate/time.Second):][:tenMs])
			if said > 0.1 && heard < said/10 {
				t.Errorf("silence at %v", lengthOf(at))
			}
		}
	})
}

func TestAStallIsHeardAsAGapAndItsDelayIsWonBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := &wire{path: func(sequence uint32, _ time.Duration) time.Duration {
			if sequence == 10 {
				return time.Second
			}
			return 5 * time.Millisecond
		}}
		speech := babble(9 * time.Second)
		_, right := call(room, room, speech, nil)
		_, _, gaps := compare(speech, right)
		lag, likeness, _ := compare(speech[8*sound.Rate:], right[8*sound.Rate:])
		if gaps < 10 || lag > 150*time.Millisecond+drift || likeness < 0.85 {
			t.Errorf("%d gaps, then lag %v and likeness %.2f", gaps, lag, likeness)
		}
	})
}

func TestOnlySpeechThatIsMeantIsSent(t *testing.T) {
	speech, hum := babble(200*time.Millisecond), make([]float32, sound.Rate)
	for i := range hum {
		hum[i] = 0.001 * float32(math.Sin(float64(i)/100))
	}
	for name, c := range map[string]struct {
		sound   []float32
		prepare func(speaker, listener *Voice)
		sent    bool
		heard   bool
	}{
		"muted":       {speech, func(s, _ *Voice) { s.SetMode(Muted); s.Push(true) }, false, false},
		"not pushed":  {speech, func(s, _ *Voice) { s.SetMode(PushToTalk) }, false, false},
		"pushed":      {speech, func(s, _ *Voice) { s.SetMode(PushToTalk); s.Push(true) }, true, true},
		"only a hum":  {hum, nil, false, false},
		"turned down": {speech, func(_, l *Voice) { l.SetVolume(speakerID, 0) }, true, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			room := steady(0)
			_, right := call(room, room, c.sound, c.prepare)
			if len(room.packets) > 0 != c.sent || rootMeanSquare(right) > 0 != c.heard || len(room.packets) > 10+hangover {
				t.Errorf("%s: %d packets, level %g", name, len(room.packets), rootMeanSquare(right))
			}
		})
	}
	v := New(sound.NewMixer())
	defer v.Close()
	if v.State().Mode != Muted {
		t.Error("a new voice is not muted")
	}
}

func TestTheMeterFollowsTheMicrophone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := fed(sound.NewMixer(), steady(0), PushToTalk)
		defer v.Close()
		v.Feed(pcmOf(babble(160 * time.Millisecond)))
		if s := v.State(); s.Level < 0.6 || s.Level > 0.9 || s.Speaking {
			t.Errorf("while speaking unheard: %+v", s)
		}
		time.Sleep(time.Second)
		if s := v.State(); s.Level != 0 {
			t.Errorf("a second later: %+v", s)
		}
	})
}

func TestAnotherDecoderReadsOurPackets(t *testing.T) {
	speech := babble(time.Second)
	decoder, err := opus.NewDecoderWithOutput(sound.Rate, 1)
	if err != nil {
		t.Fatal(err)
	}
	var heard []float32
	new(mouth).feed(pcmOf(speech), time.Now(), true, func(packet []byte, _ time.Time, _ float32) {
		out := make([]float32, packetSamples)
		if n, err := decoder.DecodeToFloat32(packet, out); err != nil || n != packetSamples {
			t.Fatalf("%d samples, %v", n, err)
		}
		heard = append(heard, out...)
	})
	if _, likeness, gaps := compare(speech, append(heard, make([]float32, sound.Rate)...)); likeness < 0.95 || gaps > 0 {
		t.Errorf("likeness %.2f, %d gaps", likeness, gaps)
	}
}

func FuzzAnyPacketIsSafeToPlay(f *testing.F) {
	f.Add([]byte{0xff, 0xff, 0xff}, uint32(1), int64(0))
	f.Add([]byte{0x78, 1, 2, 3, 4, 5}, uint32(1<<31), int64(-1e9))
	f.Add([]byte{0x7c}, uint32(0), int64(1e15))
	f.Fuzz(func(t *testing.T, packet []byte, sequence uint32, due int64) {
		s, now, out := speaker{volume: 1}, time.Unix(1e9, 0), make([]float32, sound.Rate/4)
		for i := range uint32(2 * maxQueued) {
			s.add(client.VoicePacket{Sequence: i * sequence, Due: now.Add(time.Duration(due) + time.Duration(i*sequence%4)*packetLength), Opus: packet}, now)
		}
		s.Read(out, now)
		if len(s.queue) > maxQueued || math.IsNaN(rootMeanSquare(out)) {
			t.Fatalf("%d queued, level %g", len(s.queue), rootMeanSquare(out))
		}
	})
}
