package gallery

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// longestSlice is how long work may keep a browser's one thread from its session and its pictures.
const longestSlice = 3 * time.Millisecond

// thread is that thread. The browser gets it back only once every goroutine waits, so slow work takes turns.
var thread struct {
	sync.Mutex
	sliceBegan time.Time
}

// inSlices does slow work, which calls pause often and waits for nothing else.
func inSlices(work func()) {
	if runtime.GOOS == "js" {
		thread.Lock()
		defer thread.Unlock()
	}
	work()
}

// pause says whether the work is still wanted.
func pause(ctx context.Context) bool {
	if runtime.GOOS == "js" && time.Since(thread.sliceBegan) > longestSlice {
		awaitBrowser()
		thread.sliceBegan = time.Now()
		thread.Unlock()
		runtime.Gosched()
		thread.Lock()
	}
	return ctx.Err() == nil
}
