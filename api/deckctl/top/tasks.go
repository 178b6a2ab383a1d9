package top

import (
	"slices"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

// takeTasks brings the inbox up to the last reading of what tasks need, which the stream does not carry.
func (m *model) takeTasks() {
	want(m, &m.read.inbox, "", sessionGap, 0, ops.Inbox, ops.None{})
	if read := m.read.inbox.value; read != m.tasksFrom {
		m.tasksFrom, m.tasks = read, slices.DeleteFunc(slices.Clone(read.Notices), func(n deck.Notice) bool { return n.Task == "" })
		m.arrange()
		m.reselect()
	}
}

// task returns the notice with an id, if it is a task's.
func (b *board) task(id string) (deck.Notice, bool) {
	if i := slices.IndexFunc(b.tasks, func(n deck.Notice) bool { return n.ID == id }); i >= 0 {
		return b.tasks[i], true
	}
	return deck.Notice{}, false
}

func (m *model) showsTask() bool {
	_, isTask := m.task(m.selected.ID)
	return isTask && m.view == inboxView
}

func (m *model) taskLines(notice deck.Notice, width, height int) []tui.Line {
	body := slices.Concat(m.Prose(tui.Plain(notice.Summary), width-1), []tui.Line{nil, {screen.Cyan.Of(cli.TaskCommand(notice))}})
	title := cli.JoinSet(": ", "Task "+notice.Task, cli.Label(cli.TaskAsSession(notice)))
	rule := m.Rule(tui.Line{screen.Bold.Of(title)}, tui.Line{cli.NoticeStyle(notice).Of(string(notice.Status))}, width)
	return append([]tui.Line{rule}, m.Scrolled(tui.Indent(body), height-1)...)
}

func (m *model) markTaskSeen() {
	notice, _ := m.task(m.selected.ID)
	tui.DoOn(&m.Base, notice.Machine, ops.MarkTaskSeen, ops.TaskRef{ID: notice.Task}, func(task deck.TaskDetail) { m.Say("Seen: task %s", task.ID) })
}
