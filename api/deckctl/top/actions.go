package top

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/sessions"
	"deckd/api/deckctl/terminals"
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
	m.prompt = &prompt{
		title: title + cli.Label(s), editor: newEditor(m.drafts[s.ID]),
		note: func() string {
			if detail := m.detail(); detail != nil {
				return detail.SendCaveat
			}
			return ""
		},
		cancel: func(p *prompt) { m.drafts[s.ID] = p.typed() },
		submit: func(p *prompt) error { return m.send(s, p.typed(), steer) },
	}
}

func (m *model) send(s deck.Session, text string, steer bool) error {
	if err := deck.CheckText(text); err != nil {
		return err
	}
	delete(m.drafts, s.ID)
	m.say("Sending…")
	m.cmds = append(m.cmds, func() tea.Msg {
		message, err := cli.Call(m.ctx, m.env, ops.SendMessage, ops.NewMessage{SessionRef: ops.SessionRef{ID: s.ID}, Text: text, Steer: steer})
		return func() {
			status, detail := sessions.SendOutcome(message)
			outcome := cli.JoinSet(" ", "Message", status.Text, detail)
			if err == nil && message.Status.Settled() && message.Status != deck.MessageDelivered {
				err = errors.New(outcome)
			}
			if m.read.touchSession(s.ID); err == nil {
				m.say("%s", outcome)
				return
			}
			m.drafts[s.ID] = cli.JoinSet("\n", text, m.drafts[s.ID])
			m.fail(errors.New(err.Error() + ". Its text is kept as a draft."))
		}
	})
	return nil
}

func (m *model) stop() {
	ref := m.ref()
	m.confirm("Stop the turn of "+cli.Label(m.selected)+"?", func() {
		do(m, ops.StopSession, ref, func(s deck.Session) { m.say("%s: %s", sessions.StopOutcome(s), cli.Label(s)) })
	})
}

func (m *model) kill() {
	ref := m.ref()
	m.confirm("End the agent of "+cli.Label(m.selected)+", with all its processes?", func() {
		do(m, ops.KillSession, ref, func(s deck.Session) { m.say("Killed: %s", cli.Label(s)) })
	})
}

func (m *model) markSeen() {
	do(m, ops.MarkSeen, ops.Seen{SessionRef: m.ref(), Since: m.selected.Since}, func(s deck.Session) { m.say("Seen: %s", cli.Label(s)) })
}

func (m *model) focus() {
	label := cli.Label(m.selected)
	do(m, ops.FocusSession, m.ref(), func(f deck.Focused) { m.say("%s", cmp.Or(f.Note, "Focused: "+label)) })
}

// excursion lends the terminal to something else.
type excursion func() error

func (e excursion) Run() error        { return e() }
func (excursion) SetStdin(io.Reader)  {}
func (excursion) SetStdout(io.Writer) {}
func (excursion) SetStderr(io.Writer) {}

func (m *model) attach() {
	do(m, ops.GetSession, m.ref(), func(session deck.SessionDetail) {
		if _, err := terminals.AttachCommand(session); err != nil {
			m.fail(err)
			return
		}
		m.leave(tea.Exec(excursion(func() error { return terminals.Attach(m.ctx, m.env, session) }), func(err error) tea.Msg {
			return func() {
				if m.comeBack(); err != nil {
					m.fail(err)
				}
			}
		}))
	})
}

// leave gives the terminal away. Meanwhile nobody watches, so deckd must hold no agent for the dashboard.
func (m *model) leave(cmd tea.Cmd) {
	if !m.left {
		m.left = true
		m.link.pause()
		m.cmds = append(m.cmds, cmd)
	}
}

func (m *model) start() {
	here, _ := os.Getwd() // Without one, the person types a folder.
	dir := cmp.Or(m.selected.Cwd, here)
	m.menu("Start an agent", terminals.Agents, 0, func(i int) error {
		m.askFolder(terminals.Agents[i], dir)
		return nil
	})
}

func (m *model) askFolder(agent, dir string) {
	m.prompt = &prompt{title: "Start " + agent + " in this folder", editor: newEditor(dir), submit: func(p *prompt) error {
		dir := strings.TrimSpace(p.typed())
		if home, err := os.UserHomeDir(); err == nil && (dir == "~" || strings.HasPrefix(dir, "~/")) {
			dir = filepath.Join(home, dir[1:])
		}
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return errors.New("there is no folder " + strconv.Quote(dir))
		}
		dir, err := terminals.Folder(dir)
		if err != nil {
			return err
		}
		m.say("Starting %s…", agent)
		order := ops.NewSession{Agent: agent, Dir: dir, Surroundings: ops.Surroundings{Env: os.Environ(), Columns: m.width, Rows: m.height}}
		do(m, ops.StartSession, order, func(s deck.SessionDetail) {
			m.say("Started %s in %s.", s.Agent, s.Cwd)
			m.awaited = s.ID
			m.reselect()
		})
		return nil
	}}
}

func (m *model) restore() {
	m.say("Restoring…")
	do(m, ops.RestoreTerminals, ops.Surroundings{Env: os.Environ()}, func(outcomes []deck.Restored) {
		var failures []error
		for _, outcome := range outcomes {
			if outcome.Error != "" {
				failures = append(failures, errors.New(cmp.Or(outcome.Title, cli.ProjectName(outcome.Dir))+": "+outcome.Error+"."))
			}
		}
		m.read.lost = query[[]deck.Terminal]{busy: m.read.lost.busy}
		if m.say("Restored %s.", deck.Count(len(outcomes), "agent")); len(failures) > 0 {
			m.fail(errors.Join(failures...))
		}
	})
}

func (m *model) moveTo(ref ops.SessionRef, position int) {
	do(m, ops.MoveSession, ops.NewPosition{SessionRef: ref, Position: position}, func([]deck.Session) {})
}

func (m *model) askPosition() {
	ref := m.ref()
	m.prompt = &prompt{title: "Move " + cli.Label(m.selected) + " to position", editor: &editor{}, submit: func(p *prompt) error {
		position, err := strconv.Atoi(strings.TrimSpace(p.typed()))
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
	do(m, ops.SetHat, deck.ProjectHat{Project: s.Project, Hat: next}, func(deck.ProjectHat) { m.say("Hat of %s: %s", s.Project, next) })
}

func (m *model) askMode() {
	ref, label := m.ref(), cli.Label(m.selected)
	do(m, ops.ListModes, ref, func(modes deck.Modes) {
		if m.prompt != nil || len(modes.Modes) == 0 {
			return
		}
		var labels []string
		for _, mode := range modes.Modes {
			labels = append(labels, mode.Name+": "+mode.Label)
		}
		current := slices.IndexFunc(modes.Modes, func(mode deck.Mode) bool { return mode.Name == modes.Current })
		m.menu("Permission mode of "+label, labels, current, func(i int) error {
			do(m, ops.SetMode, ops.NewMode{SessionRef: ref, Mode: modes.Modes[i].Name}, func(now deck.Modes) { m.say("Mode: %s", now.Current) })
			return nil
		})
	})
}

func (m *model) askFilter() {
	m.show(boardView)
	m.prompt = &prompt{title: "Show only sessions with these words", editor: newEditor(m.filter), submit: func(p *prompt) error {
		m.setFilter(strings.TrimSpace(p.typed()))
		return nil
	}}
}
