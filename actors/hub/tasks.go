package hub

import (
	"strconv"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// dressTasks makes a worker's news the hub's, so that it can speak of no other machine's tasks. Too many changes become one of any.
func dressTasks(m *deck.Machine, told *wire.Tasks) *wire.Tasks {
	if told == nil {
		return nil
	}
	news := new(wire.Tasks)
	if len(told.Changed) > wire.MaxNotices {
		told.Changed = []string{""}
	}
	for _, id := range told.Changed {
		news.Changed = append(news.Changed, deck.TaskRefOn(m.Name, deck.Line(id, deck.NameLimit)))
	}
	if told.Notices == nil {
		return news
	}
	notices := []deck.Notice{}
	for _, n := range *told.Notices {
		at := n.At.Add(-time.Duration(m.SkewMillis) * time.Millisecond).UTC()
		if _, err := strconv.ParseUint(n.Task, 10, 63); err != nil || len(notices) == wire.MaxNotices || at.Year() < 1 || at.Year() > 9999 {
			continue
		}
		notices = append(notices, deck.Notice{
			ID: "task-" + deck.TaskRefOn(m.Name, n.Task), Kind: deck.TaskNotice, Task: n.Task, Machine: m.Name, At: at,
			Status: deck.TaskStatus(deck.Line(string(n.Status), deck.NameLimit)), Summary: deck.Clip(n.Summary, deck.TextLimit),
			Title: deck.Line(n.Title, deck.SummaryLimit), Project: deck.Line(n.Project, deck.NameLimit),
		})
	}
	news.Notices = &notices
	return news
}

func (h *Hub) applyTasks(news News) {
	switch {
	case news.Tasks != nil:
		h.Board.RelayTasks(news.Machine, news.Tasks.Notices, news.Tasks.Changed)
	case news.State != nil && !h.Admitted(news.State.Device):
		h.dropTasks(news.Machine)
	}
}

func (h *Hub) dropTasks(machine string) {
	if len(h.Board.RelayedTasks(machine)) > 0 {
		h.Board.RelayTasks(machine, new([]deck.Notice), []string{""})
	}
}

// tasksOf is all that another replica needs to know of a machine's tasks.
func (h *Hub) tasksOf(m *deck.Machine) *wire.Tasks {
	return &wire.Tasks{Changed: []string{deck.TaskRefOn(m.Name, "")}, Notices: new(append([]deck.Notice{}, h.Board.RelayedTasks(m.ID)...))}
}
