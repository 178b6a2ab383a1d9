package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"deckd/api/ops"
	"deckd/bench/lab"
)

// readRounds is how often each route and command is timed.
const readRounds = 5

// fill puts the store's own names into a route, a command or a page's address.
func (a *aged) fill(text string) string {
	return strings.NewReplacer("SESSION", a.recent().ID, "LIVE", a.live[0].ID, "LONG", a.Long, "OLDEST", a.Sessions[0].ID[:13],
		"REQUEST", a.Request, "TASK", a.Task, "PROJECT", a.recent().Dir).Replace(text)
}

// subjects name what stands for the {id} that follows the start of a path.
var subjects = map[string]string{"sessions": "SESSION", "chats": "SESSION", "history": "SESSION", "episodes": "SESSION", "requests": "REQUEST", "tasks": "TASK"}

// refusable are the operations whose subject these stores lack, such as a board or a pane. Their refusal is timed.
var refusable = []*ops.Spec{
	ops.WatchPairing.Spec, ops.GetApplicant.Spec, ops.GetMedia.Spec, ops.GetGrantRequest.Spec, ops.GetGrant.Spec, ops.ReadGrantNote.Spec,
	ops.GetAvatar.Spec, ops.PreviewHardware.Spec, ops.GetBoardUpdate.Spec, ops.GetRun.Spec, ops.PeekSession.Spec, ops.GetMyTask.Spec, ops.DiffMyTask.Spec,
	ops.MyAlerts.Spec, ops.ChatMenu.Spec, ops.SearchMemories.Spec, ops.PullFeed.Spec, ops.PullPicture.Spec, ops.DiffTask.Spec,
}

// The variants add to each operation's plain call those that take another way through the store.
var (
	routeVariants = []string{
		"/v1/sessions/LIVE", "/v1/sessions/OLDEST", "/v1/sessions/LIVE/events", "/v1/sessions/LONG/events", "/v1/sessions/LONG/events?before=2000",
		"/v1/history?q=importer", "/v1/history?q=importer+tests+pass", "/v1/history?q=nowhere", "/v1/history?project=PROJECT",
		"/v1/chats?q=importer", "/v1/chats?per_project=5", "/v1/memories/search?q=importer",
		"/v1/usage?since=30d", "/v1/usage?since=30d&by=session", "/v1/usage?since=30d&split=project", "/v1/usage?session=SESSION", "/v1/digest?since=7d",
		"/v1/episodes?project=PROJECT", "/v1/episodes?task=TASK", "/v1/episodes?band=fail", "/v1/episodes?agent=codex", "/v1/eval/scorecard?since=30d",
		"/v1/tasks?open=true", "/v1/tasks?limit=200", "/v1/events?task=TASK",
	}
	wholeRoutes = []string{
		"/v1/sessions?all=true", "/v1/tasks", "/v1/usage", "/v1/usage?by=session", "/v1/usage?by=project", "/v1/usage?by=month&split=model",
		"/v1/eval/scorecard", "/v1/eval/recommendation", "/v1/eval/reference", "/v1/rules/suggestions",
	}
)

// timeRoutes calls every operation of the table that reads, and takes in its whole answer.
func (b *bench) timeRoutes(pair [2]*aged) error {
	probes := []probe{{"the stream's snapshot", answerLimit, clocked(func(a *aged) error {
		ctx, leave := context.WithCancel(b.ctx)
		defer leave()
		stream, err := a.Client.Stream(ctx, ops.StreamOptions{Passive: true})
		if err == nil {
			_, err = stream.Next(ctx)
		}
		return err
	})}}
	add := func(path string, limit time.Duration, mayRefuse bool) {
		probes = append(probes, probe{path, limit, clocked(func(a *aged) error { return b.get(a, a.fill(path), mayRefuse) })})
	}
	parameter := regexp.MustCompile(`\{\w+\}`)
	for _, op := range ops.All() {
		path := parameter.ReplaceAllString(op.Path, "NONE")
		if subject, known := subjects[strings.Split(path, "/")[2]]; known {
			path = strings.Replace(path, "NONE", subject, 1)
		}
		if op.Method == http.MethodGet && !op.WebSocket && !slices.Contains(wholeRoutes, path) {
			add(path, answerLimit, slices.Contains(refusable, op))
		}
	}
	for _, path := range routeVariants {
		add(path, answerLimit, false)
	}
	for _, path := range wholeRoutes {
		add(path, wholeLimit, false)
	}
	return b.compare("Routes", pair, readRounds, probes...)
}

func (b *bench) get(a *aged, path string, mayRefuse bool) error {
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", a.Home.Paths.Socket())
	}}
	request, err := http.NewRequestWithContext(b.ctx, http.MethodGet, "http://deckd"+path, nil)
	if err != nil {
		return err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(response.Body) // It only explains the status.
		return lab.Unless(mayRefuse && response.StatusCode < http.StatusInternalServerError, "%s: %s", response.Status, body)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

var (
	listings = []string{
		"ls", "inbox", "show SESSION", "show OLDEST", "log SESSION", "log LONG --last 200", "queue LIVE", "diff SESSION", "digest", "audit", "tree", "version",
		"daemon status", "task show TASK", "scheduler status", "cron ls", "memory ls", "memory search importer", "events", "main status",
		"chats", "chats importer", "projects", "macro ls", "server ls", "alerts show", "alerts ls", "rules ls", "pin list", "hat",
		"weather", "machines", "relay status", "usage --since 30d", "limits", "prices", "history", "history importer", "read SESSION", "budget ls",
		"eval ls -n 30", "eval show SESSION", "eval health", "eval rubric", "eval agreement", "devices", "grants ls", "password",
	}
	wholeListings = []string{"ls --all", "task ls", "usage", "usage --by session", "eval scorecard", "eval recommend", "log LONG --last 5000", "rules suggest", "prune"}
)

func (b *bench) timeCommands(pair [2]*aged) error {
	var probes []probe
	for _, line := range listings {
		probes = append(probes, command(line, answerLimit))
	}
	for _, line := range wholeListings {
		probes = append(probes, command(line, wholeLimit))
	}
	return b.compare("Commands", pair, readRounds, probes...)
}

func command(line string, limit time.Duration) probe {
	return probe{"deckctl " + line, limit, clocked(func(a *aged) error {
		output, err := a.Command("deckctl", strings.Fields(a.fill(line))...).CombinedOutput()
		return lab.Unless(err == nil, "%v: %s", err, output)
	})}
}
