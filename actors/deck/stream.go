package deck

// PatchType says what a stream message carries.
type PatchType string

// The types of stream message.
const (
	SnapshotPatch      PatchType = "snapshot"       // sessions and requests replace all that the client has
	SessionPatch       PatchType = "session"        // id and the changed fields; an ended session leaves the board
	RequestPatch       PatchType = "request"        // a new request, without its detail
	RequestClosedPatch PatchType = "request_closed" // id, session, status and by
	HeartbeatPatch     PatchType = "heartbeat"      // repeats the last seq
	AlertPatch         PatchType = "alert"          // an AlertMessage
	ChangedPatch       PatchType = "changed"        // a ChangedMessage
)

// Values lists every type of stream message.
func (PatchType) Values() []PatchType {
	return []PatchType{SnapshotPatch, SessionPatch, RequestPatch, RequestClosedPatch, HeartbeatPatch, AlertPatch, ChangedPatch}
}

// Patch is the head of every stream message. The fields that it changes stand beside these.
type Patch struct {
	Seq  int64     `json:"seq"`
	Type PatchType `json:"type"`
	ID   string    `json:"id,omitempty"`
}

// Snapshot is the whole board.
type Snapshot struct {
	Patch
	Sessions []Session `json:"sessions"`
	Requests []Request `json:"requests"`
}

// Presence is the one message that a stream client may send.
type Presence struct {
	Watching bool `json:"watching" doc:"A person is looking, so requests that block an agent are worth holding."`
	Active   bool `json:"active,omitempty" doc:"The person has just pressed a key, pointed or touched. Say so at most every 10 s."`
}
