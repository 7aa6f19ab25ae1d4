package lod

import (
	"cmp"
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Part is a named piece of a model, with its box in the item's frame.
type Part struct {
	Name      string
	Low, High vec.Vec
	triangles int
}

// add takes in a triangle, whose corners are in steps.
func (p *Part) add(a, b, c vec.Vec) {
	p.join(Part{Low: a.Min(b).Min(c).Scale(1.0 / steps), High: a.Max(b).Max(c).Scale(1.0 / steps), triangles: 1})
}

func (p *Part) join(other Part) {
	if p.triangles == 0 {
		p.Low, p.High = other.Low, other.High
	}
	p.Low, p.High, p.triangles = p.Low.Min(other.Low), p.High.Max(other.High), p.triangles+other.triangles
}

func (p *Part) size() float64 { return p.High.Sub(p.Low).Len() }

// joinParts keeps the largest parts, in their order, and joins each of the rest to the one that it sits on. It also returns where each went.
func joinParts(all []Part, names []string, most int) (kept []Part, joined []int) {
	var largest []int
	for i := range all {
		if all[i].Name = names[i]; all[i].triangles > 0 {
			largest = append(largest, i)
		}
	}
	slices.SortFunc(largest, func(a, b int) int { return cmp.Or(cmp.Compare(all[b].size(), all[a].size()), a-b) })
	largest, small := largest[:min(most, len(largest))], largest[min(most, len(largest)):]
	slices.Sort(largest)
	joined = make([]int, len(all))
	for _, i := range largest {
		joined[i], kept = len(kept), append(kept, all[i])
	}
	for _, i := range small {
		middle, least := all[i].Low.Lerp(all[i].High, 0.5), math.Inf(1)
		for k, host := range largest {
			// Of the boxes that it is inside, the smallest wins.
			if far := middle.Max(all[host].Low).Min(all[host].High).Sub(middle).Len() + all[host].size()/100; far < least {
				joined[i], least = k, far
			}
		}
		kept[joined[i]].join(all[i])
	}
	return kept, joined
}
