package hub_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func awaitTaskNotices(hub *lab.Lab, want ...string) {
	hub.T.Helper()
	lab.Await(hub, "the notices "+strings.Join(want, " "), ops.Inbox, ops.None{}, func(inbox deck.Inbox) bool {
		var ids []string
		for _, notice := range inbox.Notices {
			if notice.Task != "" {
				ids = append(ids, notice.ID)
			}
		}
		return slices.Equal(ids, want)
	})
}

func TestATaskIsDispatchedToTheMachineThatCanTakeIt(t *testing.T) {
	t.Parallel()
	hub, rack, shy := lab.New(t), lab.New(t), lab.New(t)
	claude := rack.Claude(lab.CurrentClaude)
	rack.Repo()
	hub.Git("clone", "--quiet", rack.Work, ".")
	secret := filepath.Join(rack.Dir, "secret")
	rack.GitIn(rack.Dir, "clone", "--quiet", rack.Work, secret)
	url := hub.Deckd().URL
	rack.Deckd()
	shy.Deckd()
	rack.AddTask(deck.NewTask{Title: "Hidden", Repo: secret, Workspace: deck.InPortfolio})
	rack.Join(hub, "rack", deck.RelayTerms{URL: url, Allow: deck.ScopeAct, Projects: []string{rack.Work}})
	shy.Join(hub, "shy", deck.RelayTerms{URL: url})

	// A loaded worker may miss the deadline of an offer, and a refusal adds nothing.
	hub.Eventually(func() error {
		refused := hub.Run("deckctl", "task", "add", "Early", "--machine", "any")
		return lab.Unless(strings.Contains(refused.Stderr, "rack: the scheduler is off") && strings.Contains(refused.Stderr, "shy: this needs scope act"), "%s", refused)
	})
	rack.Deckctl("scheduler", "on")
	work := claude.Script(model.Write{Path: "answer.txt", Text: "right\n"}, model.Say("Written."))
	hub.Eventually(func() error {
		added := hub.Run("deckctl", "task", "add", "Answer", "-p", work.Cue, "--machine", "any", "--no-review", "--verify", "grep -q right answer.txt")
		return lab.Unless(added.Stdout == "rack/2\n", "%s", added)
	})
	if said := hub.Deckctl("task", "wait", "rack/2"); !strings.Contains(said, "Task rack/2 is done") {
		t.Error(said)
	}
	if patch := hub.Deckctl("task", "diff", "2", "--machine", "rack"); !strings.Contains(patch, "+right") {
		t.Error(patch)
	}
	awaitTaskNotices(hub, "task-rack/2")
	hub.Deckctl("seen", "task-rack/2")
	awaitTaskNotices(hub)

	rack.Deckctl("scheduler", "off")
	rack.AddTask(deck.NewTask{Title: "Hidden too", Repo: secret, BlockedBy: []string{"2"}})
	hub.WantRefused("shares no such thing", "task", "show", "rack/3")
	hub.WantRefused("shares no such thing", "task", "cancel", "rack/1")
	hub.WantRefused("shares no such thing", "events", "--task", "rack/3")
	hub.WantRefused("shares no such thing", "task", "add", "After", "--blocked-by", "rack/3")
	hub.WantRefused("shares no such thing", "task", "update", "rack/2", "--blocked-by", "3")
	hub.WantRefused("name a task", "events", "--machine", "rack")
	hub.WantRefused("shares no repository", "task", "add", "There", "--machine", "rack", "--repo", secret)
	hub.WantRefused("only tasks in their repositories", "task", "add", "Loose", "--machine", "rack", "-w", "scratch")

	again := client.WithKey(client.OnMachine(t.Context(), "rack"), "once")
	for range 2 {
		added, err := client.Call(again, hub.Client, ops.AddTask, deck.NewTask{Title: "By name", Repo: filepath.Base(rack.Work)})
		if err != nil || added.ID != "4" || added.Machine != "rack" || added.Repo != rack.Work {
			t.Fatalf("got %+v, %v", added.Task, err)
		}
	}
	shy.AddTask(deck.NewTask{Title: "Its own", Workspace: deck.InScratch})
	var listed []string
	for _, task := range lab.JSON[[]deck.Task](hub, "task", "ls", "--machine", "all", "--json") {
		listed = append(listed, task.Machine+" "+task.ID)
	}
	if !slices.Equal(listed, []string{"rack 2", "rack 4", "shy 1"}) {
		t.Errorf("the hub lists %q", listed)
	}
	if said := hub.Deckctl("scheduler", "--machine", "shy"); !strings.Contains(said, "`deckctl scheduler on --machine shy`") {
		t.Error(said)
	}
}
