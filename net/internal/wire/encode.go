package wire

import "google.golang.org/protobuf/proto"

// Encode marshals a message whose strings are known to be UTF-8, the only thing
// that can fail. Strings that were decoded from a message always are.
func Encode(message proto.Message) []byte {
	encoded, _ := proto.Marshal(message)
	return encoded
}
