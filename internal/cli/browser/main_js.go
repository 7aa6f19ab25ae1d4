// Command browser is the part of Tandem that runs in a browser, as WebAssembly in a worker
// of the page in assets/page. It only joins the package worker to that page's worker.js.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"syscall/js"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/cli/browser/worker"
	"github.com/tandem-vr/tandem/internal/platform/web"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/scene/asset"
)

const (
	// maxEvents wait while the worker is busy. Beyond that, an event is left with worker.js.
	maxEvents = 256
	// longestTurn is how long slow work may keep the one thread from the network and the timers.
	longestTurn = 2 * time.Millisecond
	// maxBacklog is how many bytes of datagrams may wait to go.
	maxBacklog = 16 << 10
)

// host is the object that worker.js offers.
var host = js.Global().Get("tandem")

func main() {
	if host.Get("encodes").Truthy() {
		encode()
	}
	if job := host.Get("job"); job.Truthy() {
		if result, err := help(web.Bytes(job)); err != nil {
			post(worker.Fields{"error": err.Error()})
		} else {
			post(worker.Fields{"result": result})
		}
		return
	}
	// A collection stops this one thread for about 10 ms. Memory that is never touched costs nothing, and makes them ten times rarer.
	defer runtime.KeepAlive(make([]byte, 64<<20))
	events := make(chan *worker.Event, maxEvents)
	var turnBegan time.Time
	go host.Call("start", js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		e := new(worker.Event)
		if data := arguments[0]; data.Type() != js.TypeString {
			e.PCM = web.Bytes(data)
		} else if json.Unmarshal([]byte(data.String()), e) != nil {
			// A device can give a number that is none. The page is still owed its picture.
			*e = worker.Event{Draw: e.Draw}
		}
		select {
		case events <- e:
			return true
		default:
			return false
		}
	}))
	worker.Run(worker.Browser{
		Post: post,
		Play: func(pcm []byte) {
			if slices.ContainsFunc(pcm, func(b byte) bool { return b != 0 }) {
				host.Call("play", web.Buffer(pcm))
			}
		},
		Dial:    func(ctx context.Context, url string) (worker.Socket, error) { return web.Dial(ctx, url) },
		Compute: func(ctx context.Context, job []byte) ([]byte, error) { return compute(ctx, 0, job, nil) },
		Convert: compute,
		Decode: func(file []byte, size image.Point, premultiply bool) (any, error) {
			return web.Await(context.Background(), host.Call("decode", web.Buffer(file), size.X, size.Y, premultiply))
		},
		Capture: capture,
		Pause: func() {
			// The browser gets its turn only once every goroutine waits.
			if time.Since(turnBegan) > longestTurn {
				time.Sleep(time.Millisecond)
				turnBegan = time.Now()
			}
		},
		Machine: machine.Machine{Answerer: answer},
	}, events)
}

// compute has a second worker run help, with a batch of files unless that is 0.
func compute(ctx context.Context, batch int, job []byte, progress func(share float32)) ([]byte, error) {
	listener := js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		progress(float32(arguments[0].Float()))
		return nil
	})
	defer listener.Release()
	helper := host.Call("compute", web.Buffer(job), batch, listener)
	defer helper.Call("stop")
	result, err := web.Await(ctx, helper.Get("result"))
	if err != nil {
		return nil, err
	}
	return web.Bytes(result), nil
}

// help does the one job of a second worker.
func help(job []byte) ([]byte, error) {
	files := host.Get("files")
	if !files.Truthy() {
		return worker.Compute(job)
	}
	open := func(name string) ([]byte, error) {
		switch file := files.Call("get", name); {
		case !file.Truthy():
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		case file.Get("size").Float() > asset.MaxBytes:
			return nil, fmt.Errorf("%s is larger than %d MB, which is the most that can be added", name, asset.MaxBytes>>20)
		default:
			if data := host.Call("read", file); data.Truthy() {
				return web.Bytes(data), nil
			}
			return nil, errors.New(name + " could not be read. It may have been moved or changed since you chose it")
		}
	}
	var told float32
	return worker.Convert(job, open, func(share float32) {
		if share-told >= 0.01 {
			told = share
			post(worker.Fields{"share": share})
		}
	})
}

func post(message worker.Fields) {
	var buffers []any
	host.Call("post", convert(message, &buffers), buffers)
}

// convert copies slices into ArrayBuffers, which it lists so that they can be handed over with no second copy.
func convert(value any, buffers *[]any) any {
	var buffer js.Value
	switch value := value.(type) {
	case worker.Fields:
		for name, field := range value {
			value[name] = convert(field, buffers)
		}
		return value
	case []any:
		for i, element := range value {
			value[i] = convert(element, buffers)
		}
		return value
	case js.Value:
		buffer = value
	case []byte:
		buffer = web.Buffer(value)
	case []uint32:
		buffer = web.Buffer(value)
	case []float32:
		buffer = web.Buffer(value)
	case []mgl32.Vec4:
		buffer = web.Buffer(value)
	default:
		return value
	}
	*buffers = append(*buffers, buffer)
	return buffer
}

// answer has the page make the peer connection, which a worker cannot.
func answer(ctx context.Context, offer, _ string) (string, machine.Datagrams, error) {
	reply, err := web.Await(ctx, host.Call("answer", offer))
	if err != nil {
		return "", nil, err
	}
	return reply.Get("answer").String(), datagrams{web.NewSocket(reply.Get("channel"))}, nil
}

type datagrams struct{ *web.Socket }

func (d datagrams) Read(p []byte) (int, error) {
	message, err := d.Receive()
	if len(message) > len(p) {
		return 0, io.ErrShortBuffer
	}
	return copy(p, message), err
}

func (d datagrams) Write(p []byte) (int, error) {
	d.Send(p, maxBacklog)
	return len(p), nil
}
