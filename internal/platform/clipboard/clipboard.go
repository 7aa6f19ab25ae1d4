// Package clipboard reads and writes the system's clipboard, with no cgo and,
// on Linux, no helper program.
package clipboard

// maxBytes bounds what is pasted.
const maxBytes = 64 << 10
