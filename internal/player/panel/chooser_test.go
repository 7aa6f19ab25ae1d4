package panel

import (
	"bytes"
	"image"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func TestARoomIsToldOnlyOfALookThatWasChosenAndUntilItShowsIt(t *testing.T) {
	var sent []view.Appearance
	given, now := view.Appearance{Skin: 3, Hair: 4}, time.Unix(100, 0)
	v := &view.View{Players: []view.Player{{ID: 1, Appearance: given}}}
	pages := Pages{Room: Room{View: v, Me: 1, Status: &client.Status{Connected: true}}, Send: func(in *pb.Input) { sent = append(sent, wire.DecodeAppearance(in.GetAppearance())) }}
	c := NewChooser("damaged")
	after := func(wait time.Duration, what string, want int) {
		t.Helper()
		now = now.Add(wait)
		if c.Follow(now, pages); len(sent) != want {
			t.Fatalf("%s, it has sent %v", what, sent)
		}
	}
	if after(0, "with no choice", 0); c.Kept() != "" {
		t.Errorf("it keeps %q", c.Kept())
	}
	traits, _, _ := c.Rows()
	traits[view.Glasses].Number().Set(2)
	after(0, "on a choice", 1)
	after(time.Second, "while that is on its way", 1)
	after(resendPeriod, "once it is lost", 2)
	v.Players[0].Appearance = sent[1]
	after(time.Minute, "once it shows", 2)

	c, v.Players[0].Appearance = NewChooser(c.Kept()), view.Appearance{}
	if after(0, "in another run", 3); sent[2] != (view.Appearance{Skin: 3, Hair: 4, Glasses: 2}) {
		t.Errorf("the choice came back as %+v", sent[2])
	}
}

func TestThePreviewShowsEachTrait(t *testing.T) {
	c, size := NewChooser("0 0 0 0 0 0"), image.Pt(60, 80)
	traits, _, _ := c.Rows()
	for _, trait := range traits {
		before := c.Portrait(view.RGB(0x45B7FF), size)
		if c.Portrait(view.RGB(0x45B7FF), size) != before {
			t.Error("it was painted again with no change")
		}
		if trait.Set(2); bytes.Equal(c.Portrait(view.RGB(0x45B7FF), size).Pix, before.Pix) {
			t.Errorf("a change of %s does not show", trait.Name)
		}
	}
	picture := c.Portrait(view.RGB(0x45B7FF), size)
	if cheek, sleeve := picture.NRGBAAt(30, 35), picture.NRGBAAt(18, 65); cheek.R < cheek.B+40 || sleeve.B < sleeve.R+40 || picture.NRGBAAt(0, 0).A != 0 {
		t.Errorf("the face is %v and the clothes are %v", cheek, sleeve)
	}
}
