// Package web is the browser as a WebAssembly program uses it: promises, bytes, fetch and sockets.
// It stands in for net/http and a WebSocket library, which would add a third to what a guest downloads.
package web
