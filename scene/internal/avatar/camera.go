package avatar

import "github.com/tandem-vr/tandem/scene/view"

// Head is the middle of a player's skull, which faces -z.
func Head(p *view.Player) view.Pose { return newFigure(Canvas{}, p).head }

// overCamera is how much higher a name and an emblem float, in metres, to clear the picture of a camera above the head.
func overCamera(p *view.Player) float32 {
	if p.Camera == view.CameraAbove {
		return 0.5
	}
	return 0
}
