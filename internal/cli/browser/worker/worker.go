// Package worker is all that the page decides. It plays a guest, or shows what the app's bridge sends to a paired
// headset. The page sends it devices and presses, and gets back pictures, HTML, haptics and sound.
//
// One goroutine owns its state. Nothing here needs a browser, which comes in as a [Browser].
package worker

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/cli/browser/dom"
	"github.com/tandem-vr/tandem/internal/cli/browser/picture"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/vr/sight"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/wire"
)

const (
	// tickPeriod is how often the HTML is brought up to date.
	tickPeriod = 80 * time.Millisecond
	// The pilot lets go of all after 220 ms without a headset's controls. So while
	// a frame is slow, each tick repeats them, until the frame seems to have hung.
	slowestFrame = 3 * time.Second
	// eyeTriangles is half of what a Quest 2 draws at 72 Hz. A phone gets both halves, and a computer more.
	eyeTriangles, touchTriangles, deskTriangles = 75_000, 150_000, 400_000
	// eyeFocal is a Quest 2's focal length, in pixels.
	eyeFocal = 900
	// headTurn is how many radians a head may turn between the making of a list and its drawing.
	headTurn = 0.3
)

// Fields are a message to the page.
type Fields = picture.Fields

// Browser is what the worker needs of one. No function may block but Dial, Compute, Convert, Decode, Capture and Pause.
type Browser struct {
	// Post sends the page a message, and is done with it on return.
	Post func(Fields)
	// Play is given 16-bit little-endian stereo at 48 kHz.
	Play func(pcm []byte)
	Dial func(ctx context.Context, url string) (Socket, error)
	// Compute has another thread run the function [Compute].
	Compute func(ctx context.Context, job []byte) ([]byte, error)
	// Convert has another thread run the function [Convert], with a batch of files.
	Convert func(ctx context.Context, batch int, job []byte, progress func(share float32)) ([]byte, error)
	Decode  picture.Decoder
	// Capture has the page capture a feed until the context ends. Each call of next has another thread
	// encode a frame: a camera's as a JPEG, and a screen's as an update. An error that is "ended" needs no telling.
	Capture func(ctx context.Context, kind video.Kind) (next func() ([]byte, error))
	// Pause lets the network and the timers have the thread, if long work has kept it from them.
	Pause   func()
	Machine machine.Machine
}

// Event is a message from the page, as JSON. Any of its parts may come together.
type Event struct {
	// Open comes first.
	Open *Open
	// Enter is the name with which to join, and Pair the code with which to pair.
	Enter, Pair *string
	Screen      *Screen
	// Worn says whether the player is in VR, and Controls are then the headset's.
	Worn     *bool
	Controls *pb.Controls
	// Draw asks for one picture, which always comes.
	Draw  *Draw
	Act   *struct{ ID, Value string }
	Say   *string
	Files *Dropped
	// Deaf is why the microphone did not open.
	Deaf *string
	// Moved names a moving picture whose last change the page has drawn.
	Moved int
	// PCM is 20 ms from the microphone.
	PCM []byte `json:"-"`
}

// Open is what the page knows at its start.
type Open struct {
	// Link is the page's own address. Paired is true if that is the app's bridge.
	Link   string
	Paired bool
	// Kept is what the worker last asked to have kept.
	Kept string
	// Letters are what is printed on keys, by their codes.
	Letters map[string]string
	// Captures says, for "screen" and "camera", whether the browser has a way to.
	Captures map[string]bool
}

// Screen is the state of a flat screen and its devices.
type Screen struct {
	desk.Devices
	Size, Pointer mgl32.Vec2
	// Captured is true while the mouse turns the head, and Touch while fingers are in use.
	Captured, Touch bool
}

// Draw says what a picture is for: a flat screen of Height real pixels, or else a Head whose eyes see as far as Tangent from straight ahead.
type Draw struct {
	Height  float32
	Head    *pb.Pose
	Tangent float32
}

// status is which part of the page is shown, and what it says.
type status struct {
	// phase is one of those that style.css knows.
	phase, sentence, problem string
}

// role is a guest or a paired headset.
type role interface {
	handle(now time.Time, e *Event)
	tick(now time.Time)
	control(*pb.Controls)
	// look brings the reader up to date, for a headset's picture.
	look(now time.Time)
	close()
}

// core is what both roles share.
type core struct {
	Browser
	ctx   context.Context
	began time.Time
	// later carries the results of other goroutines to the one that owns the state.
	later chan func()

	shown status
	html  map[string]string
	// listening is whether the page has been asked for the microphone.
	listening, worn bool
	// sheet guards the reader, into which a presenter paints from its own goroutine.
	sheet  sync.Mutex
	reader sight.Reader
	scene  sight.Scene
	packer *picture.Packer
	movers movers

	controls   *pb.Controls
	controlsAt time.Time
}

// Run serves a page until its events end.
func Run(b Browser, events <-chan *Event) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	c := &core{Browser: b, ctx: ctx, began: time.Now(), later: make(chan func()), html: map[string]string{}, packer: picture.NewPacker(b.Decode)}
	c.movers = movers{post: b.Post, all: map[int]*mover{}}
	first := <-events
	if first == nil || first.Open == nil {
		return
	}
	var r role
	if first.Open.Paired {
		r = newPaired(c, first.Open.Link)
	} else {
		r = newGuest(c, first.Open)
	}
	defer r.close()
	go c.sendTextures()
	ticker := time.NewTicker(tickPeriod)
	defer ticker.Stop()
	for {
		select {
		case e, open := <-events:
			if !open {
				return
			}
			c.handle(r, time.Now(), e)
		case do := <-c.later:
			do()
		case <-ticker.C:
			now := time.Now()
			if age := now.Sub(c.controlsAt); c.controls.GetHead() != nil && age >= tickPeriod/2 && age < slowestFrame {
				c.controls.Recentred = false
				r.control(c.controls)
			}
			r.tick(now)
		}
	}
}

func (c *core) handle(r role, now time.Time, e *Event) {
	if e.Worn != nil {
		c.worn = *e.Worn
	}
	c.movers.drawn(e.Moved)
	if e.Controls != nil {
		c.controls, c.controlsAt = e.Controls, now
		r.control(e.Controls)
	}
	r.handle(now, e)
	if e.Draw != nil && e.Draw.Head != nil {
		r.look(now)
		c.drawEyes(now, e.Draw)
	}
}

// drawEyes makes one list for both eyes, which holds a little more than they see.
func (c *core) drawEyes(now time.Time, d *Draw) {
	head := wire.DecodePose(d.Head)
	c.sheet.Lock()
	c.reader.Compose(&c.scene, head, c.controls, now.Sub(c.began))
	c.sheet.Unlock()
	angle := min(math.Atan(float64(d.Tangent))+headTurn, 1.5)
	from := drawlist.Camera{Pose: pilot.Within(c.scene.Origin, head), FieldOfView: float32(2 * angle)}.Viewpoint(mgl32.Vec2{1, 1})
	from.Focal, from.Detail = eyeFocal, eyeFocal
	c.Post(Fields{"picture": c.pack(from, eyeTriangles)})
}

func (c *core) pack(from drawlist.Viewpoint, triangles int) Fields {
	fields, err := c.packer.Pack(&c.scene, from, triangles)
	if err != nil {
		fields["problem"] = panel.Sentence(err)
	}
	return fields
}

// then has the goroutine that owns the state call do. It is for any other.
func (c *core) then(do func()) {
	select {
	case c.later <- do:
	case <-c.ctx.Done():
	}
}

func (c *core) show(s status) {
	if s != c.shown {
		c.shown = s
		c.Post(Fields{"status": Fields{"phase": s.phase, "sentence": s.sentence, "problem": s.problem}})
	}
}

// fill gives an element of index.html its children, if they have changed.
func (c *core) fill(id string, nodes ...dom.Node) {
	if encoded := dom.JSON(nodes...); encoded != c.html[id] {
		c.html[id] = encoded
		c.Post(Fields{"html": Fields{id: encoded}})
	}
}

// listen has the page open or close the microphone.
func (c *core) listen(on bool) {
	if on != c.listening {
		c.listening = on
		c.Post(Fields{"microphone": on})
	}
}

// vibrate has the page play a haptic after a wait. It may be called from any goroutine.
func (c *core) vibrate(h *pb.Haptic, wait time.Duration) {
	c.Post(Fields{"haptic": Fields{
		"right": h.GetHand() == pb.Hand_HAND_RIGHT, "amplitude": h.GetAmplitude(), "durationMs": h.GetDurationMs(), "waitMs": panel.Millis(wait),
	}})
}
