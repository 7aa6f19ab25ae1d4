package scene

import (
	"github.com/tandem-vr/tandem/scene/internal/avatar"
	"github.com/tandem-vr/tandem/scene/view"
)

// Head is where the middle of a player's avatar's skull is in the world. It faces -z.
func Head(p *view.Player) view.Pose { return avatar.Head(p) }
