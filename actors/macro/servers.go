package macro

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/projects"
)

const (
	maxServers = 100
	// A server that is starting is looked at this often, for this long.
	lookEvery, startPatience = 200 * time.Millisecond, 2 * time.Minute
)

// address spells a URL or a port as a URL, and finds its port.
func address(text string) (spelt, port string, err error) {
	text = strings.TrimSpace(text)
	if _, err := strconv.Atoi(text); err == nil {
		text = "localhost:" + text
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	if parsed, err := url.Parse(text); err == nil && parsed.User == nil && parsed.Hostname() != "" && len(text) <= deck.PathLimit {
		usual := map[string]string{"http": "80", "https": "443"}[parsed.Scheme]
		port = cmp.Or(parsed.Port(), usual)
		if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 && usual != "" {
			return parsed.String(), port, nil
		}
	}
	return "", "", deck.Errorf(deck.Invalid, "give a port such as 5173, or an http or https URL without a password")
}

// SaveServer sets a project's dev server.
func (m *Macros) SaveServer(ctx context.Context, server deck.DevServer) (_ deck.DevServer, err error) {
	server.Command = strings.TrimSpace(server.Command)
	if server.URL, _, err = address(server.URL); err == nil && server.Command != "" {
		err = checkCommand(server.Command)
	}
	if err != nil {
		return server, err
	}
	return server, editList(ctx, m, deck.ServersTopic, m.Store.Servers, m.Store.SetServers, func(servers []deck.DevServer) ([]deck.DevServer, error) {
		if at, err := serverOf(servers, server.Project); err == nil {
			return slices.Replace(servers, at, at+1, server), nil
		}
		if len(servers) >= maxServers {
			return nil, deck.Errorf(deck.TooLarge, "there are %d dev servers already; remove one first", maxServers)
		}
		return append(servers, server), nil
	})
}

func serverOf(servers []deck.DevServer, project string) (int, error) {
	at := slices.IndexFunc(servers, func(s deck.DevServer) bool { return s.Project == project })
	if at < 0 {
		return at, deck.Errorf(deck.NotFound, "no dev server is set for %s", deck.Line(project, deck.PathLimit))
	}
	return at, nil
}

// RemoveServer forgets a project's dev server.
func (m *Macros) RemoveServer(ctx context.Context, project string) error {
	return editList(ctx, m, deck.ServersTopic, m.Store.Servers, m.Store.SetServers, func(servers []deck.DevServer) ([]deck.DevServer, error) {
		at, err := serverOf(servers, project)
		if err != nil {
			return nil, err
		}
		return slices.Delete(servers, at, at+1), nil
	})
}

// Servers probes every dev server, or that of the nearest project that holds a folder.
func (m *Macros) Servers(ctx context.Context, by deck.Scope, dir string) ([]deck.ProbedServer, error) {
	servers, err := m.Store.Servers(ctx)
	slices.SortFunc(servers, func(a, b deck.DevServer) int { return strings.Compare(a.Project, b.Project) })
	if dir != "" {
		servers = slices.DeleteFunc(servers, func(s deck.DevServer) bool { return !projects.Holds(s.Project, dir) })
		servers = servers[max(0, len(servers)-1):]
	}
	probed := make([]deck.ProbedServer, len(servers))
	var probes sync.WaitGroup
	for i, server := range servers {
		if probed[i] = (deck.ProbedServer{DevServer: server, Restartable: server.Command != ""}); !by.Includes(deck.ScopeAdmin) {
			probed[i].Command = "" // It may hold a secret.
		}
		probes.Go(func() { probed[i].Running = m.answers(ctx, server) })
	}
	probes.Wait()
	return probed, err
}

func (m *Macros) answers(ctx context.Context, server deck.DevServer) bool {
	_, port, err := address(server.URL)
	return err == nil && m.Shell.Listens(ctx, port)
}

// RestartServer runs the command of a project's dev server.
func (m *Macros) RestartServer(ctx context.Context, command deck.Command, project string) (deck.Run, error) {
	servers, err := m.Store.Servers(ctx)
	at, missing := serverOf(servers, project)
	if err = cmp.Or(err, missing); err != nil {
		return deck.Run{}, err
	}
	server := servers[at]
	if server.Command == "" {
		return deck.Run{}, deck.Errorf(deck.Conflict, "the dev server of %s has no command; give it one", project)
	}
	r := &run{Run: deck.Run{Label: "Dev server of " + deck.FolderName(project), Dir: project}, scope: deck.ScopeAct}
	r.lasting.Store(true)
	return m.start(command, r, func(ctx context.Context, r *run) {
		r.finish(m.relaunch(ctx, server, r))
		m.Changed(deck.ServersTopic, "")
	})
}

// relaunch follows a command until its server answers. The command may be the server itself, or may start one and exit.
func (m *Macros) relaunch(ctx context.Context, server deck.DevServer, output io.Writer) (_ deck.RunState, code *int, note string) {
	m.Shell.End(server.Project)
	wasDown := !m.answers(ctx, server) // Until it has been, what answers may be a server that someone else started.
	launched, err := m.Shell.Launch(server.Project, server.Command)
	if err != nil {
		return deck.RunFailed, nil, err.Error()
	}
	defer launched.Output.Close()
	show := func() { _, _ = io.Copy(output, launched.Output) } // The server runs without its output too.
	defer show()
	for patience := time.After(startPatience); ; show() {
		select {
		case exit := <-launched.Exited:
			if code = &exit; exit != 0 {
				return deck.RunFailed, code, ""
			}
		case <-time.After(lookEvery):
		case <-patience:
			return deck.RunFailed, code, "no new server has answered within " + startPatience.String() + "; what the command started goes on"
		case <-ctx.Done():
			if !errors.Is(context.Cause(ctx), errLeaving) {
				m.Shell.End(server.Project)
			}
			return deck.RunStopped, nil, ""
		}
		if !m.answers(ctx, server) {
			wasDown = true
		} else if wasDown || code != nil {
			return deck.RunSucceeded, code, "the server is running"
		}
	}
}
