package gallery

import (
	"sync"
	"syscall/js"
)

var browserTurns = make(chan struct{}, 1)

var turnPort = sync.OnceValue(func() js.Value {
	channel := js.Global().Get("MessageChannel").New()
	channel.Get("port1").Set("onmessage", js.FuncOf(func(js.Value, []js.Value) any {
		browserTurns <- struct{}{}
		return nil
	}))
	return channel.Get("port2")
})

// awaitBrowser waits behind the browser's other events. A sleep would not: on a busy
// thread it is over before every goroutine waits, and the network then gets no turn.
func awaitBrowser() {
	turnPort().Call("postMessage", nil)
	<-browserTurns
}
