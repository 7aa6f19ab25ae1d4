package wire

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func encodeItem(it *view.Item) *pb.Item {
	out := &pb.Item{
		Id: uint32(it.ID), Kind: pb.ItemKind(it.Kind), Title: it.Title, By: it.By, Centre: encodeVector(it.Centre), Half: encodeVector(it.Half), Size: it.Size,
		Length: it.Length, Unit: it.Unit, ZUp: it.ZUp, Page: uint32(it.Page), Pages: uint32(it.Pages), Text: it.Text, Colour: encodeColour(it.Colour),
		On: uint32(it.On), Whole: uint32(it.Whole), Part: uint32(it.Part), Pinned: it.Pinned, Locked: it.Locked,
	}
	if file := it.File; file != (view.Digest{}) {
		out.File = file[:]
	}
	return out
}

func (c *checker) item(in *pb.Item) view.Item {
	c.require(in.GetSize() > 0 && in.GetLength() >= 0 && in.GetLength() < 1e15, "an item's size")
	return view.Item{
		ID: view.ThingID(in.GetId()), Kind: view.ItemKind(in.GetKind()), Title: in.GetTitle(), By: in.GetBy(), File: view.AsDigest(in.GetFile()),
		Centre: c.vector(in.GetCentre()), Half: c.vector(in.GetHalf()), Size: c.number(in.GetSize()), Length: in.GetLength(), Unit: c.double(in.GetUnit()), ZUp: in.GetZUp(),
		Page: int(in.GetPage()), Pages: int(in.GetPages()), Text: in.GetText(), Colour: decodeColour(in.GetColour()),
		On: view.ThingID(in.GetOn()), Whole: view.ThingID(in.GetWhole()), Part: int(in.GetPart()), Pinned: in.GetPinned(), Locked: in.GetLocked(),
	}
}

// EncodeStroke returns a stroke's wire form. Its Draw is also the input that draws it, if it is short enough.
func EncodeStroke(s *view.Stroke) *pb.Stroke {
	units := func(x float32) int32 { return int32(math.Round(float64(x) * view.PointScale)) }
	draw := &pb.Draw{On: uint32(s.On), Page: uint32(s.Page), Colour: encodeColour(s.Colour) >> 8, Width: uint32(units(s.Width))}
	var last [3]int32
	for _, p := range s.Points {
		for axis, x := range p {
			draw.Points, last[axis] = append(draw.Points, units(x)-last[axis]), units(x)
		}
	}
	return &pb.Stroke{Id: s.ID, Draw: draw}
}

// DecodeStroke is the inverse of [EncodeStroke].
func DecodeStroke(in *pb.Stroke) view.Stroke {
	draw := in.GetDraw()
	s := view.Stroke{
		ID: in.GetId(), On: view.ThingID(draw.GetOn()), Page: int(draw.GetPage()), Colour: view.RGB(draw.GetColour()),
		Width: float32(float64(draw.GetWidth()) / view.PointScale), Points: make([]mgl32.Vec3, len(draw.GetPoints())/3),
	}
	var at [3]int32
	for i, step := range draw.GetPoints()[:3*len(s.Points)] {
		at[i%3] += step
		s.Points[i/3][i%3] = float32(float64(at[i%3]) / view.PointScale)
	}
	return s
}

// EncodeLine returns the wire form of a line of chat.
func EncodeLine(l *view.Line) *pb.Line {
	return &pb.Line{Id: l.ID, Name: l.Name, Colour: encodeColour(l.Colour) >> 8, Chat: &pb.Chat{Text: l.Text, UnixSeconds: l.UnixSeconds}}
}

// DecodeLine is the inverse of [EncodeLine].
func DecodeLine(in *pb.Line) view.Line {
	return view.Line{ID: in.GetId(), Name: in.GetName(), Colour: view.RGB(in.GetColour()), Text: in.GetChat().GetText(), UnixSeconds: in.GetChat().GetUnixSeconds()}
}

func encodeSpan(s view.Span) *pb.Span {
	if s == (view.Span{}) {
		return nil
	}
	return &pb.Span{First: s.First, Last: s.Last}
}

// DecodeSpan returns the span in a message.
func DecodeSpan(in *pb.Span) view.Span { return view.Span{First: in.GetFirst(), Last: in.GetLast()} }

// EncodeArchives returns the wire form of a view's archives and erased strokes.
func EncodeArchives(archives []view.Archive, erased []view.Span) *pb.Archives {
	out := new(pb.Archives)
	for _, a := range archives {
		out.Archives = append(out.Archives, &pb.Archived{File: a.File[:], Strokes: encodeSpan(a.Strokes), Lines: encodeSpan(a.Lines)})
	}
	for _, span := range erased {
		out.Erased = append(out.Erased, encodeSpan(span))
	}
	return out
}

// DecodeArchived returns the archive that a message names.
func DecodeArchived(in *pb.Archived) view.Archive {
	return view.Archive{File: view.AsDigest(in.GetFile()), Strokes: DecodeSpan(in.GetStrokes()), Lines: DecodeSpan(in.GetLines())}
}

// DecodeArchive reads the file of a [view.Archive].
func DecodeArchive(file []byte) (strokes []view.Stroke, lines []view.Line, err error) {
	archive := new(pb.Archive)
	if err := proto.Unmarshal(file, archive); err != nil {
		return nil, nil, fmt.Errorf("an archive of ink or chat is damaged: %w", err)
	}
	return convertAll(archive.GetStrokes(), DecodeStroke), convertAll(archive.GetLines(), DecodeLine), nil
}

func convertAll[From, To any](list []From, convert func(From) To) (out []To) {
	for _, item := range list {
		out = append(out, convert(item))
	}
	return out
}
