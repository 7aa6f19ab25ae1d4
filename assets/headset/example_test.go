package headset_test

import (
	"fmt"
	"io/fs"

	"github.com/tandem-vr/tandem/assets/headset"
)

func Example() {
	fmt.Println(fs.Glob(headset.Page(), "*.html"))
	// Output: [index.html] <nil>
}
