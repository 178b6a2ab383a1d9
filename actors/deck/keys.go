package deck

// KeyRole is what a person placed a key for.
type KeyRole string

// The roles of a key.
const (
	SessionKey KeyRole = "session"
	RequestKey KeyRole = "request"
	ApproveKey KeyRole = "approve"
	DenyKey    KeyRole = "deny"
	OptionKey  KeyRole = "option"
	StopKey    KeyRole = "stop"
	UsageKey   KeyRole = "usage"
)

// Values lists every role of a key.
func (KeyRole) Values() []KeyRole {
	return []KeyRole{SessionKey, RequestKey, ApproveKey, DenyKey, OptionKey, StopKey, UsageKey}
}

// PlacedKey is a key, or a dial with its part of the strip, that a vendor's app now shows.
type PlacedKey struct {
	ID     string  `json:"id"`
	Role   KeyRole `json:"role"`
	Pad    string  `json:"pad,omitempty" doc:"Which of the app's devices it is on."`
	Column int     `json:"column"`
	Row    int     `json:"row"`
	Dial   bool    `json:"dial,omitempty"`
}

// KeyChange is what a KeyEvent reports.
type KeyChange string

// What a plugin reports.
const (
	KeysPlaced KeyChange = "placed" // with every key, each of which needs its picture again
	KeysDrawn  KeyChange = "drawn"  // the app has the last frame's pictures
	KeyDown    KeyChange = "down"
	KeyUp      KeyChange = "up"
	KeyTurned  KeyChange = "turned"
)

// KeyEvent is a message from a plugin to deckd.
type KeyEvent struct {
	Change KeyChange   `json:"change"`
	Keys   []PlacedKey `json:"keys,omitempty"`
	Key    string      `json:"key,omitempty"`
	Ticks  int         `json:"ticks,omitempty"`
}

// KeyFrame is a message from deckd to a plugin.
type KeyFrame struct {
	Pictures map[string]string `json:"pictures,omitempty" doc:"A data URL for each key that changed. No more follow until the plugin says drawn."`
	Refused  string            `json:"refused,omitempty" doc:"A key whose press did nothing."`
}
