// Command hashes prints the hash of every built-in world and mode after 3,000
// ticks. It is small, so that a test can build it for other processors.
package main

import (
	"fmt"
	"log"
	"sync"

	"github.com/tandem-vr/tandem/internal/lab/script"
)

const ticks = 3000

func main() {
	cases, err := script.Cases()
	if err != nil {
		log.Fatal(err)
	}
	hashes := make([]uint64, len(cases))
	var all sync.WaitGroup
	for i, c := range cases {
		all.Go(func() {
			run, err := script.Start(c.World, c.Options)
			if err != nil {
				log.Fatal(err)
			}
			for range ticks {
				run.Step()
			}
			hashes[i] = run.State.Hash()
		})
	}
	all.Wait()
	for i, c := range cases {
		fmt.Printf("%s %016x\n", c.Name, hashes[i])
	}
}
