package wire

import (
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// EncodeAppearance returns the input with which a player takes on an appearance.
func EncodeAppearance(a view.Appearance) *pb.Input {
	return &pb.Input{Action: &pb.Input_Appearance{Appearance: &pb.Appearance{
		Skin: uint32(a.Skin), Hair: uint32(a.Hair), HairColour: uint32(a.HairColour), Glasses: uint32(a.Glasses), Build: uint32(a.Build), Clothes: uint32(a.Clothes),
	}}}
}

// DecodeAppearance returns one that can be drawn, whatever it is given.
func DecodeAppearance(a *pb.Appearance) view.Appearance {
	return view.Indices{uint8(a.GetSkin()), uint8(a.GetHair()), uint8(a.GetHairColour()), uint8(a.GetGlasses()), uint8(a.GetBuild()), uint8(a.GetClothes())}.Appearance()
}

func encodeLooks(out *pb.Player, p *view.Player) {
	indices := p.Appearance.Indices()
	out.Appearance, out.Reaction, out.HandRaised = indices[:], uint32(p.Reaction), p.HandRaised
}

// decodeLooks makes up an appearance for a player of the first release, who has none, and leaves out a reaction of a later one.
func decodeLooks(p *view.Player, in *pb.Player) {
	if indices := in.GetAppearance(); len(indices) >= len(view.Traits) {
		p.Appearance = view.Indices(indices).Appearance()
	} else {
		p.Appearance = view.Unlike(nil, in.GetId())
	}
	if p.HandRaised = in.GetHandRaised(); in.GetReaction() <= uint32(view.Puzzled) {
		p.Reaction = view.Reaction(in.GetReaction())
	}
}
