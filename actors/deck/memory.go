package deck

import "time"

// Limits on memories.
const (
	MaxMemoryBytes  = 1000
	MaxMemoryTags   = 8
	MaxMemories     = 10_000
	MaxTaskMemories = 8 // that one task's worker adds
)

// NewMemory asks to keep a lesson.
type NewMemory struct {
	Text string   `json:"text" doc:"One lasting fact that is clear by itself, in at most 1000 bytes."`
	Tags []string `json:"tags,omitempty" doc:"At most 8 words for what it is about."`
	Repo string   `json:"repo,omitempty" doc:"An absolute path in the only repository that it holds for. A worker's memory is always of its task's repository, if that has one."`
}

// Memory is a lesson for the workers of later tasks.
type Memory struct {
	ID        string    `json:"id" doc:"A number from 1, as text."`
	Text      string    `json:"text"`
	Tags      []string  `json:"tags"`
	Repo      string    `json:"repo,omitempty"`
	By        string    `json:"by"`
	Role      DutyRole  `json:"role,omitempty" doc:"Of the agent that added it; absent for a person."`
	Task      string    `json:"task,omitempty" doc:"The one whose worker added it."`
	CreatedAt time.Time `json:"created_at"`
}

// AddedMemory is a memory with those that say nearly the same.
type AddedMemory struct {
	Memory
	Known   bool     `json:"known,omitempty" doc:"The very same was there already, so nothing was added."`
	Similar []Memory `json:"similar"`
}
