package view

// leap is the distance between two views, in metres, beyond which something was
// put there and did not travel.
const leap = 8

// Set makes v a copy of from. It has lists of its own, but shares what their
// items point to, so whoever fills a view replaces those and never edits them.
// Archives and Erased, which seldom change, are shared whole.
func (v *View) Set(from *View) {
	kept := *v
	*v = *from
	v.Instances = refill(kept.Instances, from.Instances)
	v.Players = refill(kept.Players, from.Players)
	v.Things = refill(kept.Things, from.Things)
	v.Labels = refill(kept.Labels, from.Labels)
	v.Items = refill(kept.Items, from.Items)
	v.Strokes = refill(kept.Strokes, from.Strokes)
	v.Chat = refill(kept.Chat, from.Chat)
	v.Board.Rows = refill(kept.Board.Rows, from.Board.Rows)
	v.Board.Goals = refill(kept.Board.Goals, from.Board.Goals)
	v.Settings = refill(kept.Settings, from.Settings)
	v.Commands = refill(kept.Commands, from.Commands)
	v.Gauges = refill(kept.Gauges, from.Gauges)
}

func refill[T any](list, from []T) []T {
	return append(list[:0], from...)
}

// Blend makes v the view a fraction t of the way between two others. Whatever
// cannot be blended is as in to.
func (v *View) Blend(from, to *View, t float32) {
	v.Set(to)
	if t >= 1 {
		return
	}
	old := from.Instances
	for i := range v.Instances {
		now := &v.Instances[i]
		for len(old) > 0 && old[0].ID < now.ID {
			old = old[1:]
		}
		if len(old) > 0 && now.ID != 0 && old[0].ID == now.ID && old[0].Position.Sub(now.Position).LenSqr() < leap*leap {
			now.Pose = old[0].Blend(now.Pose, t)
		}
	}
	players := from.Players
	for i := range v.Players {
		now := &v.Players[i]
		for len(players) > 0 && players[0].ID < now.ID {
			players = players[1:]
		}
		if len(players) > 0 && players[0].ID == now.ID && players[0].Position.Sub(now.Position).LenSqr() < leap*leap {
			now.Position = lerp(players[0].Position, now.Position, t)
		}
	}
}
