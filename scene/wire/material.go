package wire

import (
	"bytes"
	"image"
	_ "image/jpeg" // for the header of a picture
	"image/png"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// stagePixels bounds a stage's pictures together.
const stagePixels = 1 << 25

// encodeMaterials gives a stage each material and picture of its meshes, once.
func encodeMaterials(meshes []view.Mesh, out *pb.Stage) {
	materials, pictures := map[*view.Material]uint32{nil: 0}, map[*view.Picture]uint32{nil: 0}
	for i := range meshes {
		m := meshes[i].Material
		if _, known := materials[m]; !known {
			if _, known := pictures[m.Picture]; !known {
				out.Pictures = append(out.Pictures, fileOf(m.Picture))
				pictures[m.Picture] = uint32(len(out.Pictures))
			}
			out.Materials = append(out.Materials, &pb.Material{
				Picture: pictures[m.Picture], WrapU: uint32(m.Wrap[0]), WrapV: uint32(m.Wrap[1]),
				Opacity: uint32(m.Opacity), Blend: m.Blend, Cutoff: m.Cutoff, TwoSided: m.TwoSided,
			})
			materials[m] = uint32(len(out.Materials))
		}
		out.Meshes[i].Material = materials[m]
	}
}

func fileOf(p *view.Picture) []byte {
	if p.Pixels == nil {
		return p.File
	}
	var file bytes.Buffer
	_ = png.Encode(&file, p.Pixels) // Only an empty picture fails, and its reader refuses that.
	return file.Bytes()
}

// materials returns a stage's, by their numbers. The first is nil.
func (c *checker) materials(in *pb.Stage) []*view.Material {
	pictures, pixels := []*view.Picture{nil}, 0
	for _, file := range in.GetPictures() {
		header, _, err := image.DecodeConfig(bytes.NewReader(file))
		w, h := header.Width, header.Height
		c.require(err == nil && min(w, h) >= 1 && max(w, h) <= view.MaxPictureSide, "the format or size of a picture")
		pixels += w * h
		if c.require(pixels <= stagePixels, "the size of all its pictures"); c.err != nil {
			break
		}
		pictures = append(pictures, &view.Picture{Width: w, Height: h, File: file})
	}
	materials := []*view.Material{nil}
	for _, m := range in.GetMaterials() {
		wrap := func(n uint32) view.Wrap { return view.Wrap(c.choice(n, uint8(view.Mirror), "a way to wrap")) }
		materials = append(materials, &view.Material{
			Picture: pick(c, pictures, m.GetPicture(), "a material's picture"), Wrap: [2]view.Wrap{wrap(m.GetWrapU()), wrap(m.GetWrapV())},
			Opacity: c.choice(m.GetOpacity(), 255, "an opacity"), Blend: m.GetBlend(), Cutoff: c.number(m.GetCutoff()), TwoSided: m.GetTwoSided(),
		})
	}
	return materials
}

func pick[T any](c *checker, list []*T, n uint32, what string) *T {
	if c.require(uint64(n) < uint64(len(list)), what); c.err != nil {
		return nil
	}
	return list[n]
}
