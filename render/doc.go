// Package render draws a view of a world with Ebitengine.
//
//	pacer := render.NewPacer() // before ebiten.RunGame
//	r, err := render.New(stage)
//	...
//	func (g *game) Draw(screen *ebiten.Image) {
//		r.Scale = pacer.Pace(screen.Bounds().Dy())
//		r.Draw(screen, &g.view, render.Camera{Pose: g.head})
//	}
//
// It draws no text, and knows nothing of the network or of any one world.
package render
