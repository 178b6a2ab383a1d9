package deck

import "time"

// Pruning says which bodies expired, or in a dry run would.
type Pruning struct {
	Applied    bool      `json:"applied"`
	Before     time.Time `json:"before" doc:"Bodies from before this time go."`
	Events     int64     `json:"events"`
	Requests   int64     `json:"requests"`
	Sessions   int64     `json:"sessions" doc:"Ended sessions that lose their last reply."`
	Bytes      int64     `json:"bytes" doc:"Of the bodies."`
	StoreBytes int64     `json:"store_bytes" doc:"The size of the store beforehand, without the history."`
	FreedBytes int64     `json:"freed_bytes" doc:"Given back to the file system; 0 in a dry run."`
}
