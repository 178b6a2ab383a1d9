package cli

import (
	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
)

// NoticeStyle is the colour of a notice wherever the inbox is shown.
func NoticeStyle(notice deck.Notice) screen.Style {
	switch {
	case notice.Kind == deck.DoneNotice || notice.Status == deck.TaskDone:
		return screen.Green
	case notice.Kind == deck.ErrorNotice || notice.Status == deck.TaskFailed:
		return screen.Red
	}
	return screen.Yellow
}
