package wire

import pb "github.com/tandem-vr/tandem/proto/tandem/v1"

// Speaks says whether a mute covers an input: chat, the writing of a note, and an invitation to look.
func Speaks(input *pb.Input) bool {
	_, rewrites := input.GetEdit().GetChange().(*pb.Edit_Text)
	return rewrites || input.GetChat() != nil || input.GetSpotlight() != nil || input.GetAdd().GetKind() == pb.ItemKind_ITEM_KIND_NOTE
}

// ChangesAdditions says whether an input adds or changes items or ink, which only the ordered models have.
func ChangesAdditions(input *pb.Input) bool {
	switch input.GetAction().(type) {
	case *pb.Input_Add, *pb.Input_Edit, *pb.Input_Draw, *pb.Input_Erase, *pb.Input_Undo:
		return true
	}
	return false
}
