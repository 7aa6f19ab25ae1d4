package main

import (
	"context"
	"image"
	"syscall/js"

	"github.com/tandem-vr/tandem/internal/cli/browser/worker"
	"github.com/tandem-vr/tandem/internal/platform/web"
	"github.com/tandem-vr/tandem/net/video"
)

func capture(ctx context.Context, kind video.Kind) func() ([]byte, error) {
	device := host.Call("capture", kind.String())
	context.AfterFunc(ctx, func() { device.Call("stop") })
	return func() ([]byte, error) { return awaitBytes(ctx, device.Call("next")) }
}

func awaitBytes(ctx context.Context, promise js.Value) ([]byte, error) {
	buffer, err := web.Await(ctx, promise)
	if err != nil {
		return nil, err
	}
	return web.Bytes(buffer), nil
}

// encode is all that encoder.js's copy of the program does. It answers each of a screen's frames with an update, which is empty if nothing has changed.
func encode() {
	encoder := video.Encoder{Kind: video.Screen, JPEG: func(part *image.RGBA, quality int) ([]byte, error) {
		r := part.Rect
		return awaitBytes(context.Background(), host.Call("jpeg", r.Min.X, r.Min.Y, r.Dx(), r.Dy(), quality))
	}}
	frame := new(image.RGBA)
	for last := (*video.Picture)(nil); ; {
		data, _ := web.Await(context.Background(), host.Call("frame")) // It never fails.
		if bounds := image.Rect(0, 0, data.Get("width").Int(), data.Get("height").Int()); bounds != frame.Rect {
			frame = image.NewRGBA(bounds)
		}
		js.CopyBytesToGo(frame.Pix, data.Get("data"))
		switch p, err := encoder.Encode(frame); {
		case err != nil:
			post(worker.Fields{"error": "your screen could not be encoded: " + err.Error()})
		case p == last:
			post(worker.Fields{"result": []byte{}})
		default:
			post(worker.Fields{"result": p.Since(last)})
			last = p
		}
	}
}
