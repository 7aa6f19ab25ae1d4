package experiment

import "slices"

// Orders is how many groups it takes to balance the conditions.
func (p *Plan) Orders() int {
	n := len(p.Conditions)
	if n%2 == 1 && n > 1 {
		return 2 * n
	}
	return n
}

// Order returns one row of a Williams design, counting from 1: over all of its rows, each
// condition comes equally often in each place, and equally often straight after each other one.
func (p *Plan) Order(row int) []Condition {
	n := len(p.Conditions)
	row = (row - 1 + p.Orders()) % p.Orders()
	order := make([]Condition, n)
	for place := range order {
		// The first row is 0, 1, n-1, 2, n-2 and so on.
		first := (place + 1) / 2
		if place%2 == 0 {
			first = n - place/2
		}
		order[place] = p.Conditions[(first+row)%n]
	}
	if row >= n {
		slices.Reverse(order)
	}
	return order
}
