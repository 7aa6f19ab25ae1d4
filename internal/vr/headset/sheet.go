package headset

import (
	"image"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// Where each picture lies on the bridge's sheet. Gaps keep them from bleeding together when small.
var (
	panelArea  = image.Rect(0, 0, 1024, 704)
	wristArea  = image.Rect(1056, 0, 1696, 368)
	noticeArea = image.Rect(1056, 400, 2048, 592)
	glowArea   = image.Rect(1056, 624, 1120, 688)
	dotArea    = image.Rect(1152, 624, 1216, 688)
)

// Labels have a grid of cells below the rest.
const (
	cellTop, cellWidth, cellHeight = 736, 672, 80
	cellColumns, cellRows          = 3, 16
)

func cellArea(cell int) image.Rectangle {
	return image.Rect(0, 0, cellWidth, cellHeight).Add(image.Pt(cell%cellColumns*cellWidth, cellTop+cell/cellColumns*cellHeight))
}

// quad shows part of the sheet, at some metres to a pixel.
func quad(anchor pb.Anchor, pose view.Pose, area image.Rectangle, scale float32) *pb.Quad {
	return &pb.Quad{
		Anchor: anchor, Pose: wire.EncodePose(pose), Width: float32(area.Dx()) * scale, Height: float32(area.Dy()) * scale, OnTop: true,
		Left: uint32(area.Min.X), Top: uint32(area.Min.Y), Right: uint32(area.Max.X), Bottom: uint32(area.Max.Y),
	}
}
