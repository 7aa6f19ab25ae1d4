package rules

import (
	"cmp"
	"hash/crc32"
	"math"
	"strings"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// looks is what others see of a player, and nothing else in the rules depends on.
type looks struct {
	appearance view.Appearance
	reaction   view.Reaction
	// reactedAt is a tick.
	reactedAt  uint64
	handRaised bool
}

// newLooks differ from those of everyone who is here. Where there is a choice, the same name gets the same.
func (rm *room) newLooks(name string) looks {
	others := make([]view.Appearance, len(rm.players))
	for i, p := range rm.players {
		others[i] = p.looks.appearance
	}
	return looks{appearance: view.Unlike(others, crc32.ChecksumIEEE([]byte(name)))}
}

// apply says whether the input was one about looks.
func (l *looks) apply(input *pb.Input, tick uint64) bool {
	switch action := input.GetAction().(type) {
	case *pb.Input_Appearance:
		l.appearance = wire.DecodeAppearance(action.Appearance)
	case *pb.Input_React:
		l.reaction, l.reactedAt = view.Reaction(min(action.React.GetReaction(), uint32(view.Puzzled))), tick
	case *pb.Input_RaiseHand:
		l.handRaised = action.RaiseHand.GetUp()
	default:
		return false
	}
	return true
}

func (l *looks) show(p *view.Player, tick uint64) {
	if p.Appearance, p.HandRaised = l.appearance, l.handRaised; tick-l.reactedAt < view.ReactionTicks {
		p.Reaction = l.reaction
	}
}

func checkAppearance(a *pb.Appearance) (err error) {
	for i, index := range [...]uint32{a.GetSkin(), a.GetHair(), a.GetHairColour(), a.GetGlasses(), a.GetBuild(), a.GetClothes()} {
		trait := &view.Traits[i]
		err = cmp.Or(err, checkRange("an appearance's "+strings.ToLower(trait.Name), int64(index), 0, int64(len(trait.Options)-1)))
	}
	return err
}

// listLooks is their part of a snapshot, which follows the players.
func listLooks(f fields, players []*player) {
	small := func(v *uint8, most int) {
		wide := int(*v)
		if upTo(f, &wide, min(most, math.MaxUint8)); f.r != nil {
			*v = uint8(wide)
		}
	}
	for _, p := range players {
		l := &p.looks
		indices := l.appearance.Indices()
		for i := range indices {
			small(&indices[i], len(view.Traits[i].Options)-1)
		}
		if f.r != nil {
			l.appearance = indices.Appearance()
		}
		small((*uint8)(&l.reaction), int(view.Puzzled))
		f.count(&l.reactedAt)
		f.flag(&l.handRaised)
	}
}
