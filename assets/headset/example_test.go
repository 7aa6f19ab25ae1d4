package headset

import (
	"fmt"
	"io/fs"
)

func Example() {
	fmt.Println(fs.Glob(Page(), "*.html"))
	// Output: [index.html] <nil>
}
