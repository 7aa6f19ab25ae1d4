package view

// Appearance is how a player looks, beside their colour. Each field is an index into a list of choices.
type Appearance struct{ Skin, Hair, HairColour, Glasses, Build, Clothes uint8 }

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
