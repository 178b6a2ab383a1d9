package episode

import (
	"context"
	"time"

	"deckd/actors/deck"
	"deckd/actors/ledger"
	"deckd/actors/session/fold"
	"deckd/actors/task"
)

// Store keeps episodes, beside the sessions and tasks that they are of.
type Store interface {
	// Episodes gives those that a filter chooses, the latest first and without their readings.
	Episodes(ctx context.Context, filter Filter, each func(*Record)) error
	CountEpisodes(ctx context.Context, filter Filter) (int, error)
	EpisodeMarks(ctx context.Context, filter Filter, each func(Mark)) error
	// Episode returns a deck.NotFound error for an unknown id.
	Episode(ctx context.Context, id string) (Record, error)
	// EpisodeNames lists up to limit ids of episodes, and as many of their sessions, that start with a prefix, in order.
	EpisodeNames(ctx context.Context, prefix string, limit int) (episodes, sessions []string, err error)
	SaveEpisodes(ctx context.Context, change Change) error

	// FollowedProjects lists those that have episodes which are not settled.
	FollowedProjects(ctx context.Context) ([]string, error)
	// FollowedEpisodes lists the ids of a project's episodes that are at least so far from settled, the oldest first.
	FollowedEpisodes(ctx context.Context, project string, least Following) ([]string, error)
	EpisodeReading(ctx context.Context, id string) ([]byte, error)

	EpisodeBookmarks(ctx context.Context) (map[string]Bookmark, error)
	// EpisodeBookmark is zero for a session that was never read.
	EpisodeBookmark(ctx context.Context, session string) (Bookmark, error)
	// SessionStamps gives a stamp, without the edition, for each session that deckd has seen.
	SessionStamps(ctx context.Context) (map[string]Stamp, error)
	// DutyEvent returns the one of DutyEvents that names a session, or the zero value.
	DutyEvent(ctx context.Context, session string) (deck.TaskEvent, error)

	Session(ctx context.Context, id string) (fold.State, error)
	Events(ctx context.Context, session string, after, before int64, limit int) ([]deck.Event, error)
	Task(ctx context.Context, id string) (task.Record, error)
	TaskEvents(ctx context.Context, task, before string, limit int) ([]deck.TaskEvent, error)
}

// Change is stored whole or not at all.
type Change struct {
	Gone      []string
	Records   []*Record
	Bookmarks map[string]Bookmark // by session
}

// StillLive stands for the end of a session that has none.
const StillLive = -1

// Stamp changes with a session's record, except with the events of a live one.
type Stamp struct {
	ledger.Edition
	EndedAt   int64  `json:"ended_at,omitempty"` // Unix milliseconds
	TaskEvent string `json:"task_event,omitempty"`
}

// Bookmark says how a session stood when it was last read.
type Bookmark struct {
	Stamp Stamp `json:"stamp"`
	// Version is the evidence's. It is Unread after a reading that failed, and zero before the first.
	Version int `json:"version"`
	// From is the start of its last episode, before which nothing changes any more.
	From time.Time `json:"from,omitzero"`
	Open bool      `json:"open,omitempty"`
}

// Unread is the version of a bookmark whose session is to be read again from its start.
const Unread = -1
