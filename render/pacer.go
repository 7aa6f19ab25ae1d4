package render

import (
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/tandem-vr/tandem/render/internal/governor"
)

// fewestRows is the least 3D resolution. Below it, a frame's fixed costs leave little to gain.
const fewestRows = 360

// Pacer lowers the 3D resolution and the frame rate where frames are slow, so
// that the rest of the process keeps its time, and raises them where they are fast.
type Pacer struct {
	governor governor.Governor
	began    time.Time
}

// NewPacer must be called before the window opens. Unless LP_NUM_THREADS is
// set, it sets it so that Mesa's software OpenGL leaves one core alone.
func NewPacer() *Pacer {
	const threads = "LP_NUM_THREADS"
	if _, set := os.LookupEnv(threads); !set {
		// Without it drawing still works, on every core.
		_ = os.Setenv(threads, strconv.Itoa(runtime.GOMAXPROCS(0)-1))
	}
	return &Pacer{}
}

// Pace is called at the start of each frame. It sleeps if the machine needs a
// rest, and returns the [Renderer.Scale] for a picture of a height in pixels.
func (p *Pacer) Pace(height int) float32 {
	var took time.Duration
	if !p.began.IsZero() {
		took = time.Since(p.began)
	}
	scale, rest := p.governor.Frame(took)
	time.Sleep(rest)
	p.began = time.Now()
	return max(scale, min(fewestRows/float32(max(height, 1)), 1))
}
