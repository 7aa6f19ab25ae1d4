package gallery

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/raycast"
	"github.com/tandem-vr/tandem/scene/view"
)

// Hit is where a ray meets an item, in the world. The normal is on the ray's side.
type Hit struct {
	Thing            view.ThingID
	Distance         float32
	Position, Normal mgl32.Vec3
}

// Cast finds the nearest item along a ray, within a limit: a model's true surface, or its box until that has come,
// and the box of anything else. It passes through rulers.
func (g *Gallery) Cast(v *view.View, ray raycast.Ray, limit float32) (hit Hit, found bool) {
	for i := range v.Items {
		e, placed := place(v, &v.Items[i], ray.From)
		if !placed || e.Kind == view.RulerItem || ray.At(mgl32.Clamp(e.box.Position.Sub(ray.From).Dot(ray.Along), 0, limit)).Sub(e.box.Position).Len() > 1.01*e.Half.Len()*e.Size {
			continue
		}
		local, within := raycast.Ray{From: e.frame.Local(ray.From), Along: e.frame.Rotation.Conjugate().Rotate(ray.Along)}, limit/e.Size
		var distance float32
		var normal mgl32.Vec3
		if model := g.modelOf(&e); model != nil {
			distance, normal = local.Model(model, within)
		} else {
			distance, normal = raycast.Ray{From: local.From.Sub(e.Centre), Along: local.Along}.Box(e.Half, within)
		}
		if distance < within {
			limit = distance * e.Size
			hit, found = Hit{e.ID, limit, ray.At(limit), e.frame.Rotation.Rotate(normal)}, true
		}
	}
	return hit, found
}

// modelOf also has the model fetched, for a player who draws nothing.
func (g *Gallery) modelOf(e *exhibit) (model *view.Model) {
	if e.Kind != view.ModelItem {
		return nil
	}
	g.lock()
	defer g.unlock()
	if file, _ := g.cache.file(e.File, e.distance); file != nil && !g.crowdedOut[e.ID] {
		model, _ = g.cache.model(e.Item, file, e.distance)
	}
	return model
}
