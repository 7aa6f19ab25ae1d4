package web

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"unsafe"
)

var uint8Array = js.Global().Get("Uint8Array")

// Buffer copies a slice of numbers, or of arrays of them, into a new ArrayBuffer.
func Buffer[T any](values []T) js.Value {
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array.Get("buffer")
}

// Bytes copies an ArrayBuffer.
func Bytes(buffer js.Value) []byte {
	array := uint8Array.New(buffer)
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

// On handles an event of a target until stop is called. The browser waits for handle, so that must not block.
func On(target js.Value, event string, handle func(event js.Value)) (stop func()) {
	listener := js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		handle(arguments[0])
		return nil
	})
	target.Set("on"+event, listener)
	return func() {
		target.Set("on"+event, nil)
		listener.Release()
	}
}

// Await waits for a promise. It must not be called from an event's handler.
func Await(ctx context.Context, promise js.Value) (js.Value, error) {
	settled := make(chan js.Value, 1)
	var listener js.Func
	listener = js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		listener.Release()
		settled <- arguments[0].Index(0)
		return nil
	})
	js.Global().Get("Promise").Call("allSettled", []any{promise}).Call("then", listener)
	select {
	case result := <-settled:
		if result.Get("status").String() != "fulfilled" {
			return js.Undefined(), errors.New(js.Global().Call("String", result.Get("reason")).String())
		}
		return result.Get("value"), nil
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}

// Fetch makes a request and returns the reply, of at most limit bytes. It follows no redirect.
func Fetch(ctx context.Context, method, url string, header map[string]string, body []byte, limit int) (status int, reply []byte, err error) {
	abort, headers := js.Global().Get("AbortController").New(), map[string]any{}
	for name, value := range header {
		headers[name] = value
	}
	options := map[string]any{"method": method, "headers": headers, "redirect": "error", "cache": "no-store", "signal": abort.Get("signal")}
	if body != nil {
		options["body"] = Buffer(body)
	}
	defer abort.Call("abort")
	response, err := Await(ctx, js.Global().Call("fetch", url, options))
	if err != nil {
		return 0, nil, err
	}
	buffer, err := Await(ctx, response.Call("arrayBuffer"))
	if err != nil {
		return 0, nil, err
	}
	if buffer.Get("byteLength").Int() > limit {
		return 0, nil, fmt.Errorf("the reply has more than %d bytes", limit)
	}
	return response.Get("status").Int(), Bytes(buffer), nil
}
