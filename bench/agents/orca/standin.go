// Package orca stands in for the Orca app. It speaks its socket's protocol, and keeps its panes in tmux.
package orca

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"deckd/bench/lab"
	"deckd/config/need"
	"deckd/drivers/process"
)

// Fields is a JSON object.
type Fields = map[string]any

// App has one worktree, the lab's.
type App struct {
	lab               *lab.Lab
	dir, tmux, socket string
	listener          net.Listener

	mu      sync.Mutex
	runs    int
	agents  map[string]Fields
	left    map[string]bool
	calls   map[string]int
	sent    string
	focused string
	blind   bool
}

// Install makes Orca's folder, and the server that holds its terminals. It does not listen yet.
func Install(l *lab.Lab) *App {
	a := &App{
		lab: l, dir: filepath.Join(l.Dir, "data"), tmux: need.Program(l.T, "tmux"), socket: filepath.Join(l.Dir, "orca-terminals"),
		agents: map[string]Fields{}, left: map[string]bool{}, calls: map[string]int{},
	}
	l.Must(os.Mkdir(a.dir, 0o700))
	l.Setenv("ORCA_USER_DATA_PATH", a.dir)
	server := l.Start(l.Command(a.tmux, "-D", "-f", os.DevNull, "-S", a.socket))
	l.T.Cleanup(func() { process.Reap(l.T.Context(), server.PID, nil) })
	l.Eventually(func() error { _, err := a.run("set", "-g", "status", "off"); return err })
	return a
}

func (a *App) run(args ...string) (string, error) {
	output, err := a.lab.Command(a.tmux, append([]string{"-N", "-u", "-S", a.socket}, args...)...).Output()
	return string(output), err
}

// Open runs a program in a new tab.
func (a *App) Open(tab string, command ...string) {
	_, err := a.run(append([]string{"new", "-d", "-x120", "-y50", "-s", tab, "env", "-uTMUX", "-uTMUX_PANE", "ORCA_PANE_KEY=" + tab + ":leaf"}, command...)...)
	a.lab.Must(err)
}

// Type enters text in a tab, as its user would.
func (a *App) Type(tab, text string) {
	_, err := a.run("send-keys", "-t", tab, "-l", text)
	a.lab.Must(err)
}

func (a *App) with(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
}

// Hear sets what an agent's hooks have told Orca.
func (a *App) Hear(tab, agent, state string, more Fields) {
	a.with(func() {
		row := Fields{"paneKey": tab + ":leaf", "agentType": agent, "state": state, "prompt": "", "toolName": nil, "lastAssistantMessage": nil}
		maps.Copy(row, more)
		a.agents[tab] = row
	})
}

// Leave has an agent give its pane back to the shell, while Orca still lists it.
func (a *App) Leave(tab string) { a.with(func() { a.left[tab] = true }) }

// Blind says whether reads fall back on the stream of output.
func (a *App) Blind(blind bool) { a.with(func() { a.blind = blind }) }

// Seen returns all keys that were sent, and the tab that was last focused.
func (a *App) Seen() (sent, focused string) {
	a.with(func() { sent, focused = a.sent, a.focused })
	return sent, focused
}

// AwaitPolls waits until the agents have been listed that many times more.
func (a *App) AwaitPolls(count int) {
	polls := func() (n int) { a.with(func() { n = a.calls["worktree.ps"] }); return n }
	count += polls()
	a.lab.Eventually(func() error { return lab.Unless(polls() >= count, "deckd does not ask Orca") })
}

// Start listens on a new socket, with a new token and new handles.
func (a *App) Start() {
	a.runs++
	run := fmt.Sprint("run", a.runs)
	listener, err := net.Listen("unix", filepath.Join(a.dir, run+".sock"))
	a.lab.Must(err)
	a.listener = listener
	a.lab.T.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go a.serve(conn, run)
		}
	}()
	text, err := json.Marshal(Fields{"runtimeId": run, "authToken": run, "transports": []Fields{{"kind": "unix", "endpoint": listener.Addr().String()}}})
	a.lab.Must(err)
	a.lab.Write(filepath.Join(a.dir, "orca-runtime.json"), string(text))
}

// Quit leaves the runtime file behind.
func (a *App) Quit() { a.lab.Must(a.listener.Close()) }

type request struct {
	ID, AuthToken, Method string
	Params                struct {
		PaneKey, Terminal, Text string
		Screen                  bool
	}
}

func (a *App) serve(conn net.Conn, run string) {
	defer conn.Close()
	var r request
	if json.NewDecoder(conn).Decode(&r) != nil {
		return
	}
	result, err := a.answer(r, run)
	reply := Fields{"id": r.ID, "ok": true, "result": result}
	if err != nil {
		reply = Fields{"id": r.ID, "ok": false, "error": Fields{"code": "runtime_error", "message": err.Error()}}
	}
	out := json.NewEncoder(conn)
	_ = errors.Join(out.Encode(Fields{"_keepalive": true}), out.Encode(reply)) // deckd may have stopped.
}

func (a *App) answer(r request, run string) (Fields, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.calls[r.Method]++
	tab, current := strings.CutPrefix(r.Params.Terminal, run+"_")
	switch {
	case r.ID == "" || r.AuthToken != run:
		return nil, errors.New("unauthorized")
	case r.Method == "worktree.ps":
		worktree := Fields{"path": a.lab.Work, "branch": "refs/heads/trunk", "displayName": "Fix login", "agents": slices.Collect(maps.Values(a.agents))}
		return Fields{"worktrees": []Fields{worktree}}, nil
	case r.Method == "terminal.resolvePane":
		tab = strings.TrimSuffix(r.Params.PaneKey, ":leaf")
		if _, err := a.run("has", "-t", "="+tab); err != nil {
			return nil, errors.New("terminal_not_found")
		}
		return Fields{"terminal": Fields{"handle": run + "_" + tab}}, nil
	case !current:
		return nil, errors.New("terminal_handle_stale")
	}
	switch r.Method {
	case "terminal.isRunningAgent":
		return Fields{"isRunningAgent": !a.left[tab]}, nil
	case "terminal.show":
		title, err := a.run("display", "-p", "-t", tab, "#{pane_title}")
		return Fields{"terminal": Fields{"title": strings.TrimSpace(title)}}, err
	case "terminal.read":
		text, err := a.run("capture-pane", "-p", "-t", tab)
		read := project(text)
		if a.blind || !r.Params.Screen {
			read["source"] = "screen-unavailable"
		}
		return Fields{"terminal": read}, err
	case "terminal.send":
		a.sent += r.Params.Text
		_, err := a.run(append([]string{"send-keys", "-t", tab, "-H"}, strings.Fields(fmt.Sprintf("% x", r.Params.Text))...)...)
		return Fields{"send": Fields{"accepted": true}}, err
	case "terminal.focus":
		a.focused = tab
		return Fields{"focus": Fields{"tabId": tab}}, nil
	}
	return nil, errors.New("method_not_found")
}

// project drops blank rows, and moves a draft out of its box.
func project(screen string) Fields {
	var rows, draft []string
	inBox := false
	for line := range strings.Lines(screen) {
		row := strings.TrimSpace(line)
		typed, marked := strings.CutPrefix(line, "❯")
		inBox = inBox && !strings.HasPrefix(row, "──")
		switch typed = strings.TrimSpace(typed); {
		case marked && len(rows) > 0 && strings.HasPrefix(rows[len(rows)-1], "──") && typed != "" && !strings.HasPrefix(typed, `Try "`):
			rows, draft, inBox = append(rows, "❯"), []string{typed}, true
		case inBox:
			draft = append(draft, row)
		case row != "":
			rows = append(rows, strings.TrimRight(line, " \u00a0\n"))
		}
	}
	return Fields{"source": "screen", "tail": rows, "draft": strings.Join(draft, "\n")}
}
