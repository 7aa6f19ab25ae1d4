package rules

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"math"
	"strings"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Limits on the inputs for items and ink.
const (
	MaxNote, MaxTitle                 = 500, 120
	MaxParts, MaxDrawPoints, MaxSpans = 128, 64, 256
	MinSizeMM, MaxSizeMM              = 20, 100_000
	maxPages                          = 10_000
	// maxUnitUM is a kilometre, and maxPoint 10 km in the world's frame.
	maxUnitUM, maxPoint = 1_000_000_000, 1_000_000_000
)

func checkAdd(add *pb.Add) error {
	err := cmp.Or(
		checkRange("an item's kind", int64(add.GetKind()), int64(view.ModelItem), int64(view.RulerItem)),
		checkText("an item's title", add.GetTitle(), MaxTitle), checkNote(add.GetText()), checkHalf(add.GetHalf()),
		checkRange("a model's unit", int64(add.GetUnitUm()), 0, maxUnitUM),
		checkRange("a document's pages", int64(add.GetPages()), 0, maxPages),
		checkRange("an item's size", int64(cmp.Or(add.GetSizeMm(), MinSizeMM)), MinSizeMM, MaxSizeMM),
		checkRange("a note's colour", int64(add.GetColour()), 0, 0xFFFFFF), checkTurn("an item's rotation", add.GetRotation()),
		checkPoint("a spot", add.GetAt().GetPoint(), maxPoint), checkPoint("a spot", add.GetTo().GetPoint(), maxPoint))
	switch kind := view.ItemKind(add.GetKind()); {
	case err != nil:
		return err
	case kind <= view.DocumentItem && len(add.GetFile()) != sha256.Size:
		return errors.New("a model, a picture or a document needs the SHA-256 of its file")
	case kind > view.DocumentItem && len(add.GetFile()) > 0:
		return errors.New("a note or a ruler has no file")
	case kind == view.RulerItem && (add.GetAt() == nil || add.GetTo() == nil):
		return errors.New("a ruler needs both of its ends")
	}
	return nil
}

func checkEdit(edit *pb.Edit) error {
	switch change := edit.GetChange().(type) {
	case *pb.Edit_Turn:
		return checkTurn("an item's turn", change.Turn)
	case *pb.Edit_SizeMm:
		return checkRange("an item's size", int64(change.SizeMm), MinSizeMM, MaxSizeMM)
	case *pb.Edit_UnitUm:
		return checkRange("a model's unit", int64(change.UnitUm), 1, maxUnitUM)
	case *pb.Edit_Text:
		return checkNote(change.Text)
	case *pb.Edit_Apart:
		err := checkRange("the number of a model's parts", int64(len(change.Apart.GetParts())), 0, MaxParts)
		for _, part := range change.Apart.GetParts() {
			err = cmp.Or(err, checkText("a part's name", part.GetName(), MaxTitle), checkPoint("a part's centre", part.GetCentre(), view.PointScale), checkHalf(part.GetHalf()))
		}
		return err
	}
	return nil
}

func checkDraw(draw *pb.Draw, mostPoints int) error {
	if len(draw.GetPoints())%3 != 0 {
		return errors.New("a stroke needs three numbers for each point")
	}
	err := cmp.Or(
		checkRange("the number of a stroke's points", int64(len(draw.GetPoints())/3), 1, int64(mostPoints)),
		checkRange("a stroke's colour", int64(draw.GetColour()), 0, 0xFFFFFF),
		checkRange("a stroke's width", int64(draw.GetWidth()), 1, view.PointScale/2),
		checkRange("a stroke's page", int64(draw.GetPage()), 0, maxPages))
	var at [3]int64
	for i, step := range draw.GetPoints() {
		at[i%3] += int64(step)
		err = cmp.Or(err, checkRange("a stroke's point", at[i%3], -maxPoint, maxPoint))
	}
	return err
}

func checkSpans(spans []*pb.Span, most int) error {
	err := checkRange("the number of spans", int64(len(spans)), 0, int64(most))
	for _, span := range spans {
		err = cmp.Or(err, checkRange("a span's first id", int64(span.GetFirst()), 1, int64(span.GetLast())), checkRange("a span's last id", int64(span.GetLast()), 1, math.MaxInt32))
	}
	return err
}

func checkArchived(a *pb.Archived) error {
	if len(a.GetFile()) != sha256.Size || (a.GetStrokes() == nil) == (a.GetLines() == nil) {
		return errors.New("an archive needs the SHA-256 of its file, and either strokes or lines")
	}
	return checkSpans([]*pb.Span{cmp.Or(a.GetStrokes(), a.GetLines())}, 1)
}

func checkNote(text string) error {
	return checkText("a note", strings.ReplaceAll(text, "\n", " "), MaxNote)
}

func checkHalf(half *pb.Point) error {
	return cmp.Or(checkPoint("an item's box", half, view.PointScale), checkRange("an item's box", int64(min(half.GetX(), half.GetY(), half.GetZ())), 0, view.PointScale))
}

func checkPoint(what string, p *pb.Point, most int64) error {
	return checkMillis(what, &pb.Millis{X: p.GetX(), Y: p.GetY(), Z: p.GetZ()}, most)
}
