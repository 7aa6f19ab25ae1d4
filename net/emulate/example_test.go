package emulate_test

import (
	"fmt"

	"github.com/tandem-vr/tandem/net/emulate"
)

func Example() {
	topology := emulate.DefaultTopology()
	fmt.Println(len(topology.Sites()), "sites,", len(topology.Links()), "links")
	far := topology.Farthest("NYC")
	fmt.Println("NYC to", far, "takes", topology.OneWay("NYC", far))
	// Output:
	// 8 sites, 18 links
	// NYC to SJC takes 33ms
}
