package view

import (
	"image/color"
	"slices"
)

// Appearance is how a player looks, beside their colour. Each field is an index into the options of one of [Traits].
type Appearance struct{ Skin, Hair, HairColour, Glasses, Build, Clothes uint8 }

// Trait is one thing that a player chooses about their looks.
type Trait struct {
	Name    string
	Options []string
	// Colours, unless nil, are those of the options.
	Colours []color.NRGBA
	// usual is how many options, from the first, a player may be given unasked.
	usual int
}

// The places in [Traits], which are in the order of an appearance's fields.
const (
	Skin = iota
	Hair
	HairColour
	Glasses
	Build
	Clothes
)

// Traits are all that can be chosen. Indices are stored and sent, so a new option goes at the end of its list.
var Traits = [...]Trait{
	Skin: {
		"Skin", []string{"Very light", "Light", "Light tan", "Tan", "Light brown", "Brown", "Dark brown", "Very dark"},
		colours(0xFBDCC8, 0xF3C6A6, 0xE6B48C, 0xD49C70, 0xB97F55, 0x9C6542, 0x7D4E33, 0x603C2A), 8,
	},
	Hair: {
		"Hair", []string{"Short", "Bob", "Curls", "Ponytail", "Cropped", "Long", "Quiff", "Bun", "Braids", "Beard", "Bald, with a beard", "Bald", "Headscarf"}, nil, 9,
	},
	HairColour: {
		"Hair colour", []string{"Black", "Dark brown", "Brown", "Auburn", "Ginger", "Blond", "Grey", "White", "Pink", "Blue"},
		colours(0x2B2629, 0x48322A, 0x744C30, 0x8E3F26, 0xCC7032, 0xE2BC6E, 0x9C9B9E, 0xE9E6E0, 0xE87FAE, 0x4A7BD0), 7,
	},
	Glasses: {"Glasses", []string{"None", "Round", "Square", "Red frames", "Sunglasses"}, nil, 4},
	Build:   {"Build", []string{"Medium", "Slim", "Broad", "Full"}, nil, 4},
	Clothes: {"Clothes", []string{"T-shirt", "Hoodie", "Jacket", "Jumper", "Shirt", "Stripes", "Dungarees"}, nil, 7},
}

func colours(all ...uint32) (list []color.NRGBA) {
	for _, rgb := range all {
		list = append(list, RGB(rgb))
	}
	return list
}

// Indices are an appearance's fields, in the order of [Traits].
type Indices [len(Traits)]uint8

// Indices lists the fields.
func (a Appearance) Indices() Indices {
	return Indices{a.Skin, a.Hair, a.HairColour, a.Glasses, a.Build, a.Clothes}
}

// Appearance takes an index that is beyond its options, as a later release might send, round to the start.
func (x Indices) Appearance() Appearance {
	for i := range x {
		x[i] %= uint8(len(Traits[i].Options))
	}
	return Appearance{x[Skin], x[Hair], x[HairColour], x[Glasses], x[Build], x[Clothes]}
}

// Unlike gives an appearance that none of some others has: of each trait, the option that the fewest of them have.
// The seed decides between equals. The rules use it, so its results are part of them.
func Unlike(others []Appearance, seed uint32) Appearance {
	const darkSkins, darkHairs, tries = 4, 3, 64
	var x Indices
	random := func(n int) int {
		seed = (seed^seed>>15)*2654435761 + 12345
		return int(seed>>16) % n
	}
	for i, trait := range Traits {
		n := trait.usual
		if i == HairColour && x[Skin] >= darkSkins {
			n = darkHairs
		}
		var used [256]int
		for _, other := range others {
			used[other.Indices()[i]]++
		}
		first := random(n)
		if i == Glasses {
			// Most people wear none.
			used[0], first = used[0]/4, first*random(2)
		}
		x[i] = uint8(first)
		for j := range n {
			if option := uint8((first + j) % n); used[option] < used[x[i]] {
				x[i] = option
			}
		}
	}
	for try := 0; try < tries && slices.Contains(others, x.Appearance()); try++ {
		x[Hair], x[Clothes] = uint8(random(Traits[Hair].usual)), uint8(random(Traits[Clothes].usual))
	}
	return x.Appearance()
}

// Reaction is shown over a player for a few seconds.
type Reaction uint8

// The reactions.
const (
	NoReaction Reaction = iota
	ThumbsUp
	Clap
	Laugh
	Heart
	Puzzled
)

// ReactionTicks is how long a reaction is shown.
const ReactionTicks = 400
