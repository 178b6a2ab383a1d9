package tasks_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

func TestATaskThatNeedsAPersonIsInTheInboxAndAlertsOnce(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	var mu sync.Mutex
	var alerts []string
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var alert deck.Alert
		_ = json.NewDecoder(r.Body).Decode(&alert)
		mu.Lock()
		defer mu.Unlock()
		alerts = append(alerts, alert.Title+": "+alert.Body+" "+alert.Link)
	}))
	defer hook.Close()
	awaitAlerts := func(want ...string) {
		t.Helper()
		l.Eventually(func() error {
			mu.Lock()
			defer mu.Unlock()
			return lab.Unless(slices.Equal(alerts, want), "the alerts are %q, want %q", alerts, want)
		})
	}
	l.Setenv("DECKD_ALERTS_GRACE", "0s")
	daemon := l.Deckd()
	lab.Call(l, ops.AddChannel, deck.NewChannel{Kind: deck.WebhookChannel, URL: hook.URL, Always: true})

	l.AddTask(deck.NewTask{Title: "Secret plan", Workspace: deck.InPortfolio})
	first := "task 1 of app needs you: Task 1 waits for a decision. #/tasks/1"
	awaitAlerts(first)
	l.Must(daemon.Stop())
	l.Deckd()
	if shown := l.Deckctl("inbox"); !strings.Contains(shown, "task-1  queued  app: Secret plan") || !strings.Contains(shown, "it waits to be split") {
		t.Errorf("the inbox shows:\n%s", shown)
	}

	top := l.Terminal("deckctl", "top", "--calm")
	top.AwaitScreen("Inbox 1")
	l.AddTask(deck.NewTask{Title: "Second", Workspace: deck.InPortfolio})
	awaitAlerts(first, "task 2 of app needs you: Task 2 waits for a decision. #/tasks/2")
	top.AwaitScreen("Inbox 2")
	top.Press("Tab")
	top.AwaitScreen("deckctl task show 1")
	top.Press("s")
	top.AwaitScreen("deckctl task show 2")
	if notices := lab.JSON[[]deck.Notice](l, "inbox", "--json", "--all"); len(notices) != 1 || notices[0].Task != "2" {
		t.Errorf("the notices are %+v", notices)
	}
	l.Deckctl("seen", "task-2")
	top.AwaitScreen("Nothing needs you.")
}
