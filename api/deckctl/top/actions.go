package top

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/sessions"
	"deckd/api/deckctl/terminals"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

func (m *model) ref() ops.SessionRef { return ops.SessionRef{ID: m.selected.ID} }

func (m *model) compose(steer bool) {
	s := m.selected
	title := "Send to "
	if steer {
		title = "Steer "
	} else if s.State == deck.Working || s.State == deck.Waiting {
		title = "Queue for "
	}
	m.Prompt = &tui.Prompt{
		Title: title + cli.Label(s), Editor: tui.NewEditor(m.drafts[s.ID]),
		Note: func() string {
			if detail := m.detail(); detail != nil {
				return detail.SendCaveat
			}
			return ""
		},
		Cancel: func(p *tui.Prompt) { m.drafts[s.ID] = p.Typed() },
		Submit: func(p *tui.Prompt) error { return m.send(s, p.Typed(), steer) },
	}
}

func (m *model) send(s deck.Session, text string, steer bool) error {
	if err := deck.CheckText(text); err != nil {
		return err
	}
	delete(m.drafts, s.ID)
	m.Say("Sending…")
	m.Cmds = append(m.Cmds, func() tea.Msg {
		message, err := cli.Call(m.Ctx, m.Env, ops.SendMessage, ops.NewMessage{SessionRef: ops.SessionRef{ID: s.ID}, Text: text, Steer: steer})
		return func() {
			status, detail := sessions.SendOutcome(message)
			outcome := cli.JoinSet(" ", "Message", status.Text, detail)
			if err == nil && message.Status.Settled() && message.Status != deck.MessageDelivered {
				err = errors.New(outcome)
			}
			if m.read.touchSession(s.ID); err == nil {
				m.Say("%s", outcome)
				return
			}
			m.drafts[s.ID] = cli.JoinSet("\n", text, m.drafts[s.ID])
			m.Fail(errors.New(err.Error() + ". Its text is kept as a draft."))
		}
	})
	return nil
}

func (m *model) stop() {
	ref := m.ref()
	m.Confirm("Stop the turn of "+cli.Label(m.selected)+"?", func() {
		tui.Do(&m.Base, ops.StopSession, ref, func(s deck.Session) { m.Say("%s: %s", sessions.StopOutcome(s), cli.Label(s)) })
	})
}

func (m *model) kill() {
	ref := m.ref()
	m.Confirm("End the agent of "+cli.Label(m.selected)+", with all its processes?", func() {
		tui.Do(&m.Base, ops.KillSession, ref, func(s deck.Session) { m.Say("Killed: %s", cli.Label(s)) })
	})
}

func (m *model) markSeen() {
	tui.Do(&m.Base, ops.MarkSeen, ops.Seen{SessionRef: m.ref(), Since: m.selected.Since}, func(s deck.Session) { m.Say("Seen: %s", cli.Label(s)) })
}

func (m *model) focus() {
	label := cli.Label(m.selected)
	tui.Do(&m.Base, ops.FocusSession, m.ref(), func(f deck.Focused) { m.Say("%s", cmp.Or(f.Note, "Focused: "+label)) })
}

func (m *model) attach() {
	tui.Do(&m.Base, ops.GetSession, m.ref(), func(session deck.SessionDetail) {
		if err := terminals.CheckAttach(session); err != nil {
			m.Fail(err)
			return
		}
		m.leave(tea.Exec(tui.Excursion(func() error { return terminals.Attach(m.Ctx, m.Env, session) }), func(err error) tea.Msg {
			return func() {
				if m.comeBack(); err != nil {
					m.Fail(err)
				}
			}
		}))
	})
}

// leave gives the terminal away. Meanwhile nobody watches, so deckd must hold no agent for the dashboard.
func (m *model) leave(cmd tea.Cmd) {
	if !m.left {
		m.left = true
		m.link.Pause()
		m.Cmds = append(m.Cmds, cmd)
	}
}

func (m *model) start() {
	here, _ := os.Getwd() // Without one, the person types a folder.
	dir := cmp.Or(m.selected.Cwd, here)
	if m.selected.Relayed {
		dir = here
	}
	m.Menu("Start an agent", terminals.Agents, 0, func(i int) error {
		m.askFolder(terminals.Agents[i], dir)
		return nil
	})
}

func (m *model) askFolder(agent, dir string) {
	m.Prompt = &tui.Prompt{Title: "Start " + agent + " in this folder", Editor: tui.NewEditor(dir), Submit: func(p *tui.Prompt) error {
		dir := cli.ExpandTilde(strings.TrimSpace(p.Typed()))
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return errors.New("there is no folder " + strconv.Quote(dir))
		}
		dir, err := terminals.Folder(dir)
		if err != nil {
			return err
		}
		m.Say("Starting %s…", agent)
		order := ops.NewSession{Agent: agent, Dir: dir, Surroundings: ops.Surroundings{Env: os.Environ(), Columns: m.Width, Rows: m.Height}}
		tui.Do(&m.Base, ops.StartSession, order, func(s deck.SessionDetail) {
			m.Say("Started %s in %s.", s.Agent, s.Cwd)
			m.awaited = s.ID
			m.reselect()
		})
		return nil
	}}
}

func (m *model) restore() {
	m.Say("Restoring…")
	tui.Do(&m.Base, ops.RestoreTerminals, ops.Surroundings{Env: os.Environ()}, func(outcomes []deck.Restored) {
		var failures []error
		for _, outcome := range outcomes {
			if outcome.Error != "" {
				failures = append(failures, errors.New(cmp.Or(outcome.Title, cli.ProjectName(outcome.Dir))+": "+outcome.Error+"."))
			}
		}
		m.read.lost = query[[]deck.Terminal]{busy: m.read.lost.busy}
		if m.Say("Restored %s.", deck.Count(len(outcomes), "agent")); len(failures) > 0 {
			m.Fail(errors.Join(failures...))
		}
	})
}

func (m *model) moveTo(ref ops.SessionRef, position int) {
	tui.Do(&m.Base, ops.MoveSession, ops.NewPosition{SessionRef: ref, Position: position}, func([]deck.Session) {})
}

func (m *model) askPosition() {
	ref := m.ref()
	m.Prompt = &tui.Prompt{Title: "Move " + cli.Label(m.selected) + " to position", Editor: &tui.Editor{}, Submit: func(p *tui.Prompt) error {
		position, err := strconv.Atoi(strings.TrimSpace(p.Typed()))
		if err != nil || position < 1 {
			return errors.New("a position is a number from 1")
		}
		m.moveTo(ref, position)
		return nil
	}}
}

func (m *model) nextHat() {
	art, s := critter.Load(), m.selected
	names := art.HatNames()
	next := names[(slices.Index(names, art.Hat(s.Project, s.Hat).Name)+1)%len(names)]
	tui.Do(&m.Base, ops.SetHat, deck.ProjectHat{Project: s.Project, Hat: next}, func(deck.ProjectHat) { m.Say("Hat of %s: %s", s.Project, next) })
}

func (m *model) askMode() {
	ref, label := m.ref(), cli.Label(m.selected)
	tui.Do(&m.Base, ops.ListModes, ref, func(modes deck.Modes) {
		if m.Prompt != nil || len(modes.Modes) == 0 {
			return
		}
		var labels []string
		for _, mode := range modes.Modes {
			labels = append(labels, mode.Name+": "+mode.Label)
		}
		current := slices.IndexFunc(modes.Modes, func(mode deck.Mode) bool { return mode.Name == modes.Current })
		m.Menu("Permission mode of "+label, labels, current, func(i int) error {
			tui.Do(&m.Base, ops.SetMode, ops.NewMode{SessionRef: ref, Mode: modes.Modes[i].Name}, func(now deck.Modes) { m.Say("Mode: %s", now.Current) })
			return nil
		})
	})
}

func (m *model) askFilter() {
	m.show(boardView)
	m.Prompt = &tui.Prompt{Title: "Show only sessions with these words", Editor: tui.NewEditor(m.filter), Submit: func(p *tui.Prompt) error {
		m.setFilter(strings.TrimSpace(p.Typed()))
		return nil
	}}
}
