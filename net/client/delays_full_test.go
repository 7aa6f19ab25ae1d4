//go:build full

package client

import (
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func us(millis uint32) *uint32 { return proto.Uint32(1000 * millis) }

func TestFullEachDelayIsWhatWasAskedAndIsReported(t *testing.T) {
	// want is in ms, for a's acts at b and then b's at a: an input, a haptic, a pose and voice.
	for name, c := range map[string]struct {
		conditions *pb.Conditions
		want       [2][4]int
	}{
		"the longest":           {&pb.Conditions{DelayUs: 1_000_000}, [2][4]int{{1000, 1000, 1000, 1000}, {1000, 1000, 1000, 1000}}},
		"one seat":              {&pb.Conditions{DelayUs: 50_000, Players: []*pb.Delays{{Player: 2, DelayUs: us(400)}}}, [2][4]int{{400, 400, 400, 400}, {50, 50, 50, 50}}},
		"each kind":             {&pb.Conditions{DelayUs: 100_000, Everyone: &pb.Delays{HapticUs: us(300), PoseUs: us(0), VoiceUs: us(800)}}, [2][4]int{{100, 300, 7, 800}, {100, 300, 7, 800}}},
		"up, within the delay":  {&pb.Conditions{DelayUs: 400_000, Players: []*pb.Delays{{Player: 2, UpUs: us(150), DownUs: us(20)}}}, [2][4]int{{400, 400, 400, 400}, {400, 400, 400, 400}}},
		"up and down, unheld":   {&pb.Conditions{Model: "total", Players: []*pb.Delays{{Player: 2, UpUs: us(20), DownUs: us(150)}}}, [2][4]int{{157, 157, 152, 152}, {27, 27, 22, 22}}},
		"the longest, each way": {&pb.Conditions{Model: "total", LatencyUs: 1_000_000}, [2][4]int{{2007, 2007, 2002, 2002}, {2007, 2007, 2002, 2002}}},
	} {
		inRoom(t, relay.Config{Pinned: true}, func(r *testRoom) {
			players := []*testPlayer{r.join(ms, Options{}), r.join(ms, Options{})}
			for _, own := range c.conditions.GetPlayers() {
				own.Player = uint32(players[1].Me())
			}
			c.conditions.Trial = 1
			players[0].set(c.conditions)
			wait(4 * time.Duration(c.conditions.GetLatencyUs()) * time.Microsecond)
			var mu sync.Mutex
			var got [2][4]time.Duration
			start := time.Now()
			for i, from := range players {
				me := from.Me()
				note := func(kind int, of view.PlayerID, at time.Time) {
					mu.Lock()
					defer mu.Unlock()
					if of == me {
						got[i][kind] = at.Sub(start)
					}
				}
				players[1-i].Listen(Listener{
					Event: func(e view.Event) {
						note(map[view.EventKind]int{view.Said: 0, view.Rumbled: 1}[e.Kind], e.Player, time.Now())
					},
					Pose:  func(of view.PlayerID, _ view.Rig) { note(2, of, time.Now()) },
					Voice: func(p VoicePacket) { note(3, p.Player, time.Now().Add(max(time.Until(p.Due), 0))) },
				})
				from.do(chat("hello"))
				from.do(rumble())
				from.SendPose(headAt(0))
				from.SendVoice([]byte{8}, start)
			}
			wait(time.Duration(max(c.want[0][0], c.want[0][3]))*2*ms + 2*time.Second)
			mu.Lock()
			defer mu.Unlock()
			players[0].noted.Lock()
			defer players[0].noted.Unlock()
			for i := range players {
				for k, kind := range []string{"input", "haptic", "pose", "voice"} {
					tally := players[0].timings[players[1-i].Me()].GetKinds()[kind]
					reported := time.Duration(tally.GetTotalDelayUs()) * time.Microsecond
					if !near(got[i][k], time.Duration(c.want[i][k])*ms, scene.Tick*7/10) || tally.GetCount() != 1 || !near(reported, got[i][k], 2*ms) {
						r.Errorf("%s: the %s of player %d took %v, want %d ms; reported as %v", name, kind, i+1, got[i][k], c.want[i][k], tally)
					}
				}
			}
		})
	}
}
