package wire

// A room's stored files are at FilesPath, a slash and their SHA-256 in hex. A POST to PagesPath and the same renders one as a PDF.
const (
	FilesPath = "/files"
	PagesPath = "/pages"
)

// SecretHeader holds, in hex, the secret of a client that is in the room at this relay. Files need it beside the key.
const SecretHeader = "Tandem-Secret"

// Limits on stored files. A converted model can be larger than the file that it came from.
const (
	// MaxFile and MaxPiece, which one request sends, are in bytes.
	MaxFile  = 400 << 20
	MaxPiece = 1 << 20
	// MaxOffered is how many files one offer may list.
	MaxOffered = 4096
)

// Offer is the JSON of a POST to FilesPath: all that a client means to store. It is
// refused whole if that would not fit. The answer lists those that the room still lacks.
type Offer struct {
	Files []File `json:"files"`
	// Local, in the answer, says that the client is on the relay's machine, and need not pace what it sends.
	Local bool `json:"local,omitempty"`
}

// File is one stored file.
type File struct {
	Digest string `json:"digest"`
	Size   int64  `json:"size"`
	// From is how many of its first bytes this client has sent already. If that is all, the relay is still storing it.
	From int64 `json:"from,omitempty"`
}

// Rendering answers a POST to PagesPath. Ask again until it has Pages, which are then stored in the room.
type Rendering struct {
	// Done of Total pages are rendered. Total is 0 while other documents have their turn.
	Done  int    `json:"done"`
	Total int    `json:"total"`
	Pages []File `json:"pages,omitempty"`
	// Warnings say what the pages lack.
	Warnings []string `json:"warnings,omitempty"`
}
