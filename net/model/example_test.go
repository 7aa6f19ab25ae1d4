package model_test

import (
	"fmt"

	"github.com/tandem-vr/tandem/net/model"
)

func Example() {
	for _, name := range model.Names() {
		m := model.Named(name)
		fmt.Printf("%s: delayed %v, owned %v\n", name, m.Delayed(), m.Owned)
	}
	fmt.Println(model.Check("fast"))
	// Output:
	// synchronous: delayed true, owned false
	// relay-held: delayed true, owned false
	// total: delayed false, owned false
	// eventual: delayed false, owned true
	// predicted: delayed false, owned true
	// there is no model "fast"; choose synchronous, relay-held, total, eventual, predicted
}
