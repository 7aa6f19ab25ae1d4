package swarm

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

const second = time.Second

func (n *network) expectEvenShares(when string) {
	n.t.Helper()
	even := float64(len(n.nodes[0].balls)) / float64(len(n.nodes))
	for _, node := range n.nodes {
		if owned, _, peers := node.Holdings(); peers != len(n.nodes) || math.Abs(float64(len(owned))-even) > even/10 {
			n.t.Errorf("%s, a peer that knows of %d owns %d, and even is %.1f", when, peers, len(owned), even)
		}
	}
}

func TestSharesAreEvenSectorsWithinFiveSeconds(t *testing.T) {
	for _, peers := range []int{4, 16} {
		t.Run(fmt.Sprint(peers), func(t *testing.T) {
			t.Parallel()
			n := newNetwork(t, 1, 1000, peers)
			if owned, _, _ := n.nodes[0].Holdings(); len(owned) != 1000 {
				t.Fatalf("the first peer owns %d", len(owned))
			}
			n.run(5 * second)
			n.expectEvenShares("after 5 s")
			n.expectOneOwnerEach("after 5 s")
			strays := 0
			for _, node := range n.nodes {
				start, end := node.sector(node.self.ID)
				owned, _, _ := node.Holdings()
				for _, ball := range owned {
					if angle := angleOf(node.share.Ball(ball).Position); angle < start || angle >= end {
						strays++
					}
				}
			}
			if strays > 50 {
				t.Errorf("%d balls are outside their owners' sectors", strays)
			}
		})
	}
}

func TestNoClaimOrSettingIsTooHighToBeat(t *testing.T) {
	for _, high := range []uint64{1 << 62, math.MaxInt64, math.MaxUint64} {
		n := newNetwork(t, 1, 60, 3)
		first := n.nodes[0]
		for i := range first.balls {
			first.balls[i].claim.number = high
		}
		first.settings["gravity"] = &pb.PeerSetting{Setting: &pb.Setting{Name: "gravity"}, Version: high - 1}
		n.run(5 * second)
		n.expectEvenShares("after high claims")
		n.expectOneOwnerEach("after high claims")
		for i, author := range slices.Concat(n.nodes, n.nodes) {
			author.change("gravity", float64(i+1))
			n.run(second / 2)
			for _, node := range n.nodes {
				if got := node.value("gravity"); got != int64(i+1)*1000 {
					t.Errorf("change %d after version %d: a peer has the gravity %d", i, high, got)
				}
			}
		}
	}
}

func TestEachBallEndsWithOneOwnerThroughJoinsLeavesAndCrashes(t *testing.T) {
	seeds := uint64(12)
	if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			churn(t, seed)
		})
	}
}

func churn(t *testing.T, seed uint64) {
	const balls = 60
	n := newNetwork(t, seed, balls, 3)
	n.slowest = time.Duration(10+n.random.IntN(120)) * time.Millisecond
	// Balls that never stop are always crossing borders.
	n.nodes[0].change("collisions", 0)
	n.nodes[0].change("drag", 0)
	n.nodes[0].change("bounce", 1)
	n.run(3 * second)
	for event := range 8 {
		what := n.random.IntN(5)
		if what < 3 || len(n.nodes) < 3 {
			n.join(balls)
			n.run(time.Duration(n.random.IntN(60)) * scene.Tick)
		}
		if what > 0 {
			// The victim is, if there is one, an end of a handover that is under way.
			victim := n.nodes[n.random.IntN(len(n.nodes))]
			for _, l := range n.links {
				if !l.from.gone && slices.ContainsFunc(l.queue, func(p packet) bool { return len(p.message.GetHandovers()) > 0 }) {
					victim = []*node{l.from, l.to}[n.random.IntN(2)]
				}
			}
			n.end(victim, what != 3)
		}
		n.run(5 * second)
		n.expectOneOwnerEach(fmt.Sprint("5 s after event ", event))
	}
	n.run(5 * second)
	n.expectOneOwnerEach("in the end")
	n.expectNoneRemade()
}

func TestAPeerThatQuitsHandsItsBallsOverAtOnce(t *testing.T) {
	n := newNetwork(t, 2, 200, 4)
	n.run(2 * second)
	n.end(n.nodes[1], false)
	n.run(10 * scene.Tick)
	owned := 0
	for _, count := range n.owners() {
		owned += count
	}
	// A ball that was on its way to the one who quit waits for its backup.
	if owned < 195 {
		t.Errorf("%d balls have owners", owned)
	}
}

func TestAfterASplitOrTwoCrashesAtOnceThereIsOneOfEachBall(t *testing.T) {
	n := newNetwork(t, 3, 100, 5)
	n.run(3 * second)
	n.end(n.nodes[0], true)
	n.end(n.nodes[0], true)
	n.run(9 * second)
	n.expectOneOwnerEach("after two crashes")

	lone := n.nodes[0]
	n.links = slices.DeleteFunc(n.links, func(l *link) bool { return l.from == lone || l.to == lone })
	n.run(9 * second)
	if owned, _, _ := lone.Holdings(); len(owned) != 100 {
		t.Errorf("cut off, a peer owns %d", len(owned))
	}
	n.connect(lone, n.nodes[1])
	n.connect(lone, n.nodes[2])
	n.run(5 * second)
	n.expectOneOwnerEach("after the split")
	n.expectEvenShares("after the split")
}

func TestKnowledgeAndTrafficFollowRegionAndShare(t *testing.T) {
	// cost returns what a peer among so many receives in a second, and knows, while the balls still move.
	cost := func(peers int, radius float32) (bytes, known int) {
		n := newNetwork(t, 4, 1000, peers)
		for _, node := range n.nodes {
			node.influence(0, 21, 1, 0)
		}
		n.nodes[1].influence(0, 0, radius, 0)
		n.run(4 * second)
		n.measure = true
		n.run(second)
		_, known, _ = n.nodes[1].Holdings()
		t.Logf("%d peers, a region of %v m: %d kbit/s in, %d balls known", peers, radius, n.nodes[1].received*8/1000, known)
		return n.nodes[1].received, known
	}
	t.Parallel()
	small, few := cost(8, 1)
	medium, _ := cost(8, 11)
	whole, all := cost(8, 22)
	if few > 400 || all != 1000 || 5*small > whole || 2*medium > whole || medium < 3*small/2 {
		t.Errorf("it knows %d and %d; it receives %d, %d and %d bytes", few, all, small, medium, whole)
	}
}

// pair returns two peers with one ball each, at rest, and each ball's owner.
func pair(t *testing.T, seed uint64) (n *network, owners [2]*node) {
	n = newNetwork(t, seed, 2, 2)
	n.nodes[0].change("light", 10)
	n.nodes[0].change("collisions", 0)
	n.nodes[0].change("drag", 0)
	n.nodes[0].Input(&pb.Input{Action: &pb.Input_Command{Command: &pb.Command{Name: "pause"}}})
	n.run(3 * second)
	for ball := range owners {
		owners[ball] = n.nodes[slices.IndexFunc(n.nodes, func(o *node) bool { return o.balls[ball].owned })]
		owners[ball].influence(0, 0, 22, 0)
		// They stay their owners', wherever they go.
		owners[ball].due.sectors = time.Hour
		owners[ball].self.Position = mgl32.Vec3{0, 0, 20}
	}
	if owners[0] == owners[1] {
		t.Fatal("one peer owns both balls")
	}
	n.nodes[0].Input(&pb.Input{Action: &pb.Input_Command{Command: &pb.Command{Name: "pause"}}})
	n.run(second)
	return n, owners
}

func rolling(x, speed float32) ownership.Ball {
	return ownership.Ball{Pose: view.Pose{Position: mgl32.Vec3{x, 0.25, 0}, Rotation: mgl32.QuatIdent()}, Velocity: mgl32.Vec3{speed, 0, 0}}
}

func TestBallsWithDifferentOwnersCollideAndKeepMomentum(t *testing.T) {
	for seed := range uint64(20) {
		n, owners := pair(t, seed)
		owners[0].share.Put(0, rolling(-3-float32(seed)/20, 3), true)
		owners[1].share.Put(1, rolling(0, 0), true)
		n.run(2 * second)
		// Equal masses and a bounce of 0.6.
		if a, b := owners[0].share.Ball(0).Velocity[0], owners[1].share.Ball(1).Velocity[0]; math.Abs(float64(a-0.6)) > 0.05 || math.Abs(float64(b-2.4)) > 0.05 {
			t.Errorf("seed %d: they part at %v and %v m/s", seed, a, b)
		}
	}
}

func TestARegionPullsAnothersBallAndShowsItSmoothlyInItsOwnersRing(t *testing.T) {
	for _, rate := range []float64{5, 20} {
		n, owners := pair(t, 1)
		owner, puller := owners[0], owners[1]
		puller.change("rate", rate)
		owner.share.Put(0, rolling(-8, 0), true)
		puller.share.Put(1, rolling(15, 0), true)
		puller.influence(0, 0, 10, 1)
		var v view.View
		var last, longest float32
		for tick := range 100 {
			n.run(scene.Tick)
			if puller.View(&v); tick > 50 {
				longest = max(longest, v.Instances[0].Position[0]-last)
			}
			last = v.Instances[0].Position[0]
		}
		speed := owner.share.Ball(0).Velocity[0]
		if speed < 7 || longest > 1.5*speed*0.01 || last < -7.5 {
			t.Errorf("at %v Hz it has %v m/s, is shown at %v, and leapt %v m in a tick", rate, speed, last, longest)
		}
		rings := slices.DeleteFunc(v.Instances, func(i view.Instance) bool { return i.ID < firstRing || i.Mesh != view.MeshDisc })
		if len(rings) != 1 || rings[0].Colour != owner.self.Colour {
			t.Errorf("the rings are %+v", rings)
		}
	}
}

func TestAHeapAcrossAllBordersCalmsDown(t *testing.T) {
	t.Parallel()
	n := newNetwork(t, 5, 200, 4)
	n.nodes[2].influence(0, 0, 22, 1)
	n.run(12 * second)
	n.expectEvenShares("in a heap")
	n.expectOneOwnerEach("in a heap")
	var speed, distance float32
	for _, node := range n.nodes {
		owned, _, _ := node.Holdings()
		for _, i := range owned {
			speed, distance = speed+node.share.Ball(i).Velocity.Len()/200, distance+node.share.Ball(i).Position.Len()/200
		}
	}
	if speed > 0.1 || distance > 4 {
		t.Errorf("the balls' mean speed is %v m/s, %v m from the centre", speed, distance)
	}
}

func TestSettingsPlayersAndChatReachEveryoneAndLateJoiners(t *testing.T) {
	n := newNetwork(t, 6, 100, 3)
	n.run(second)
	a, b := n.nodes[1], n.nodes[2]
	a.change("gravity", 3)
	b.change("gravity", 4)
	a.change("balls", 200)
	a.change("rate", 1000)
	a.Input(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: &pb.Millis{X: 1000}}}})
	a.Input(&pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: "hello"}}})
	n.run(second)
	n.join(0)
	n.run(5 * second)
	n.expectOneOwnerEach("with more balls")
	n.expectEvenShares("with more balls")
	var first, v view.View
	a.View(&first)
	for _, node := range n.nodes {
		node.View(&v)
		if fmt.Sprint(v.Settings) != fmt.Sprint(first.Settings) || len(node.balls) != 200 || v.Player(a.self.ID).Position.Sub(mgl32.Vec3{1, 0, 0}).Len() > 0.01 {
			t.Errorf("a peer has %v and %v", v.Settings, v.Players)
		}
		// All asked for red.
		var colours []color.NRGBA
		for i, player := range v.Players {
			if player.Colour != first.Players[i].Colour || nearest(colours, player.Colour) < alike {
				t.Errorf("a player has the colour %v, after %v", player.Colour, colours)
			}
			colours = append(colours, player.Colour)
		}
	}
	if !strings.Contains(fmt.Sprint(a.Events()), "from 2 to 50") || !strings.Contains(fmt.Sprint(b.Events()), "hello") {
		t.Error("the refusal or the chat did not arrive")
	}
	b.change("balls", 40)
	n.run(3 * second)
	n.expectOneOwnerEach("with fewer balls")
	n.expectNoneRemade()
}

func FuzzReceive(f *testing.F) {
	n := newNetwork(f, 7, 8, 2)
	n.nodes[1].influence(0, 0, 22, 1)
	for range 30 {
		n.run(3 * scene.Tick)
		for _, p := range slices.Concat(n.links[0].queue, n.links[1].queue) {
			data, _ := proto.Marshal(p.message)
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		message := new(pb.PeerMessage)
		if proto.Unmarshal(data, message) != nil || Check(message) != nil {
			return
		}
		n := newNetwork(t, 7, 8, 2)
		n.run(200 * time.Millisecond)
		n.nodes[0].Receive(n.nodes[1].self.ID, message)
		n.nodes[1].Receive(n.nodes[0].self.ID, message)
		n.measure = true
		n.run(200 * time.Millisecond)
		n.nodes[0].View(new(view.View))
	})
}

func TestPeersSeeEachOthersLooksAndANewcomerDiffers(t *testing.T) {
	n := newNetwork(t, 6, 10, 1)
	first, chosen := n.nodes[0], view.Appearance{Skin: 5, Hair: 12, Glasses: 4}
	first.Input(wire.EncodeAppearance(chosen))
	first.Input(&pb.Input{Action: &pb.Input_RaiseHand{RaiseHand: &pb.RaiseHand{Up: true}}})
	for range 5 {
		n.join(0)
		n.run(3 * second / 2)
	}
	first.Input(&pb.Input{Action: &pb.Input_React{React: &pb.React{Reaction: uint32(view.Heart)}}})
	n.run(second)
	var v view.View
	n.nodes[5].View(&v)
	if p := v.Player(first.self.ID); p.Appearance != chosen || !p.HandRaised || p.Reaction != view.Heart {
		t.Errorf("the last to come sees the first as %+v", p)
	}
	hairs := map[uint8]bool{}
	for _, node := range n.nodes {
		if hairs[node.self.Appearance.Hair] = true; v.Player(node.self.ID).Appearance != node.self.Appearance {
			t.Errorf("peer %d is not seen as it sees itself", node.self.ID)
		}
	}
	n.run(4 * second)
	if n.nodes[5].View(&v); len(hairs) != 6 || v.Player(first.self.ID).Reaction != view.NoReaction {
		t.Errorf("six peers have the hair %v, and the reaction is still %v", hairs, v.Player(first.self.ID).Reaction)
	}
}
