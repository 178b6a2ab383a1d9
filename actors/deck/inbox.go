package deck

import "time"

// NoticeKind says why a task, or a session that has no open request, is in the inbox.
type NoticeKind string

// The kinds of notice.
const (
	DoneNotice     NoticeKind = "done"
	ErrorNotice    NoticeKind = "error"
	WaitingNotice  NoticeKind = "waiting" // on a dialog that only its terminal can answer
	BudgetNotice   NoticeKind = "budget"
	WatchdogNotice NoticeKind = "watchdog"
	TaskNotice     NoticeKind = "task"
)

// Values lists every kind of notice.
func (NoticeKind) Values() []NoticeKind {
	return []NoticeKind{DoneNotice, ErrorNotice, WaitingNotice, BudgetNotice, WatchdogNotice, TaskNotice}
}

// Notice is a finished turn, an error or an alert of a budget or the watchdog that nobody has seen, a dialog in a terminal, or what a task needs.
type Notice struct {
	ID      string     `json:"id" doc:"The session's id, or task-ID: each has at most one notice."`
	Session string     `json:"session" doc:"Empty for a task."`
	Kind    NoticeKind `json:"kind"`
	Summary string     `json:"summary" doc:"The last reply, the error, the alert's note, what the terminal waits for, or what the task needs."`
	At      time.Time  `json:"at"`
	Task    string     `json:"task,omitempty" doc:"Of a task, as are title, status and project. markTaskSeen takes it out."`
	Title   string     `json:"title,omitempty"`
	Status  TaskStatus `json:"status,omitempty"`
	Project string     `json:"project,omitempty"`

	Machine string `json:"machine,omitempty" doc:"Of a task that is a worker's."`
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

// ShowsTurn reports whether marking the session seen would take its last turn out of the inbox, and not an alert.
func (d SessionDetail) ShowsTurn() bool {
	notice, _ := d.Notice()
	return notice.Kind == DoneNotice || notice.Kind == ErrorNotice
}

// Notice returns the task's notice, if it has one. It belongs in the inbox from its time on.
func (t *Task) Notice() (Notice, bool) {
	notice := Notice{ID: "task-" + t.ID, Kind: TaskNotice, Summary: t.Needs, At: t.NeedsAt, Task: t.ID, Title: t.Title, Status: t.Status}
	if t.Repo != "" {
		notice.Project = FolderName(t.Repo)
	}
	return notice, t.Needs != ""
}
