package node

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

func TestCostlyRoomsTakeTurnsAndACheapOneNeverWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared, end := make(processors, 1), time.Now().Add(10*time.Second)
		var rooms sync.WaitGroup
		var spent [5]time.Duration
		var running, crowded atomic.Int32
		for i, cost := range []time.Duration{cheapJob / 2, 2 * time.Millisecond, 20 * time.Millisecond, 30 * time.Millisecond, 30 * time.Millisecond} {
			rooms.Go(func() {
				turn := turn{of: shared}
				defer turn.end()
				for time.Now().Before(end) {
					turn.do(t.Context(), func() {
						if i > 0 && spent[i] > 0 {
							if running.Add(1) > 1 {
								crowded.Add(1)
							}
							defer running.Add(-1)
						}
						time.Sleep(cost)
						spent[i] += cost
					})
				}
			})
		}
		rooms.Wait()
		// Turns go by time and not by jobs, so the room with short jobs gets nearly its quarter.
		if crowded.Load() > 0 || spent[0] < 10*time.Second || spent[1] < 1700*time.Millisecond {
			t.Errorf("the rooms ran for %v, and %d times at once", spent, crowded.Load())
		}
	})
}

func TestAStageThatIsBeingSentIsNotDroppedAndHoldsUpTheNext(t *testing.T) {
	var c stages
	c.giveBack(c.add("small", make([]byte, 1)))
	large := c.add("large", make([]byte, stageBytes+1))
	if c.makeRoom() || c.borrow("small") != nil {
		t.Error("there is room beside a stage that fills the budget")
	}
	if c.giveBack(large); !c.makeRoom() || c.borrow("large") != nil {
		t.Error("a stage beyond the budget is kept when nobody reads it")
	}
}

func TestTheSizeOfAStateIsNearWhatTheHeapGrowsBy(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	world, err := scene.Load("arena")
	if err != nil {
		t.Fatal(err)
	}
	state := scene.NewState(world)
	state.Step([]*pb.OrderedInput{
		{Player: 1, Input: &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: "ana"}}}},
		{Player: 1, Sequence: 1, Input: &pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: "balls", Thousandths: 10_000_000}}}},
	})
	state.Step(nil)
	if grown, size := heap()-before, sizeOf(state); grown < 2<<20 || size < grown*8/10 || size > grown*12/10 {
		t.Errorf("the heap grew by %d, and the size is %d", grown, size)
	}
}
