package avatar

import "github.com/tandem-vr/tandem/scene/view"

// Head is the middle of a player's skull, which faces -z.
func Head(p *view.Player) view.Pose { return newFigure(nil, p).head }
