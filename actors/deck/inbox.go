package deck

import "time"

// NoticeKind says why a session that has no open request is in the inbox.
type NoticeKind string

// The kinds of notice.
const (
	DoneNotice     NoticeKind = "done"
	ErrorNotice    NoticeKind = "error"
	WaitingNotice  NoticeKind = "waiting" // on a dialog that only its terminal can answer
	BudgetNotice   NoticeKind = "budget"
	WatchdogNotice NoticeKind = "watchdog"
)

// Values lists every kind of notice.
func (NoticeKind) Values() []NoticeKind {
	return []NoticeKind{DoneNotice, ErrorNotice, WaitingNotice, BudgetNotice, WatchdogNotice}
}

// Notice is a finished turn, an error or an alert of a budget or the watchdog that nobody has seen, or a dialog in a terminal.
type Notice struct {
	ID      string     `json:"id" doc:"The session's id: a session has at most one notice."`
	Session string     `json:"session"`
	Kind    NoticeKind `json:"kind"`
	Summary string     `json:"summary" doc:"The last reply, the error, the alert's note, or what the terminal waits for."`
	At      time.Time  `json:"at"`
}

// Inbox is everything that needs a person, oldest first.
type Inbox struct {
	Requests []Request `json:"requests"`
	Notices  []Notice  `json:"notices"`
}

// Notice returns the session's notice, if it has one. Marking it seen brings up the next.
func (d SessionDetail) Notice() (Notice, bool) {
	notice := Notice{ID: d.ID, Session: d.ID, Summary: d.Reason, At: d.Since}
	switch {
	case d.State == Waiting && d.Requests == 0:
		notice.Kind = WaitingNotice
	case d.State == Errored && d.Unseen:
		notice.Kind = ErrorNotice
	case d.BudgetUnseen:
		notice.Kind, notice.Summary = BudgetNotice, d.BudgetNote
	case d.WatchdogUnseen:
		notice.Kind, notice.Summary = WatchdogNotice, d.WatchdogNote
	case d.State == Idle && d.Unseen:
		notice.Kind, notice.Summary = DoneNotice, d.Reply
	default:
		return Notice{}, false
	}
	return notice, true
}
