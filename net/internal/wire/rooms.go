package wire

import "time"

// The JSON of RoomsPath. A request proves itself with the headers below, which
// hold an invite's parts, escaped as in a URL's query.
const (
	RoomHeader    = "Tandem-Room"
	KeyHeader     = "Tandem-Key"
	HostKeyHeader = "Tandem-Host-Key"
)

// Directory answers a GET.
type Directory struct {
	// Site is the relay that answered.
	Site  string `json:"site"`
	Sites []Site `json:"sites"`
	Rooms []Room `json:"rooms"`
	// Worlds are built in. They are listed, and rooms can be made, only with the key of "main".
	Worlds  []string `json:"worlds,omitempty"`
	MaxSize int      `json:"max_size"`
}

// Site is a relay that is taking players.
type Site struct {
	Name      string   `json:"name"`
	Addresses []string `json:"addresses"`
	// OneWayUs is the measured path to each other site.
	OneWayUs map[string]int64 `json:"one_way_us,omitempty"`
}

// Room is one room of a Directory, and also answers a POST.
type Room struct {
	Name  string `json:"name"`
	World string `json:"world"`
	Model string `json:"model"`
	// DelayUs is the delay now, and SetDelayUs what the room was given: 0 is auto.
	DelayUs    int64    `json:"delay_us"`
	SetDelayUs int64    `json:"set_delay_us"`
	Pinned     bool     `json:"pinned,omitempty"`
	Size       int      `json:"size"`
	Taken      int      `json:"taken"`
	Arbiter    string   `json:"arbiter,omitempty"`
	Players    []Player `json:"players,omitempty"`
	// Observers listen without a seat. They have no colour, and may have no name.
	Observers []Player `json:"observers,omitempty"`
	// Key is given for the caller's own room and for open ones. Players and observers are listed with it.
	Key string `json:"key,omitempty"`
	// HostKey is given to the room's maker, and listed for the host of "main".
	HostKey string `json:"host_key,omitempty"`
	// Arranged answers a POST that had an arrangement. Earlier releases ignore one.
	Arranged bool `json:"arranged,omitempty"`
	// Used is when the room was made or last had somebody in it, to within an hour. "main" has none.
	Used time.Time `json:"used,omitzero"`
}

// Player is someone who is present in a room.
type Player struct {
	Name   string `json:"name"`
	Site   string `json:"site"`
	Colour uint32 `json:"colour"`
}

// NewRoom is the body of a POST.
type NewRoom struct {
	Name string `json:"name"`
	// World is built in. WorldData, if given, is a world's own bytes instead.
	World     string `json:"world,omitempty"`
	WorldData []byte `json:"world_data,omitempty"`
	// Arrangement, if given, is an encoded Arrangement from which the room starts.
	Arrangement []byte `json:"arrangement,omitempty"`
	Model       string `json:"model,omitempty"`
	// DelayUs of 0 is the default, and of -1 is auto.
	DelayUs int64  `json:"delay_us,omitempty"`
	Pinned  bool   `json:"pinned,omitempty"`
	Size    int    `json:"size,omitempty"`
	Key     string `json:"key,omitempty"`
	Open    bool   `json:"open,omitempty"`
}
