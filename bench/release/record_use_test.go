package release

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"deckd/actors/deck"
	"deckd/actors/judge/grade/gradetest"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
)

const publicURL = "https://deck.example.com"

// useEverything has a hub and its worker fill each of the hub's tables. It returns an admin's token, and how to read it all back.
func useEverything(hub, rack *lab.Lab) (token string, readings []reading) {
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	hub.T.Cleanup(outside.Close)
	hub.Env = append(hub.Env, "DECKD_MACHINE=desk", "DECKD_PUBLIC_URL="+publicURL, "DECKD_WEATHER_URL="+outside.URL, "DECKD_ALERTS_GRACE=0s")
	rack.Env = append(rack.Env, "DECKD_MACHINE=rack", "DECKD_ALERTS_GRACE=0s")
	claude, racksClaude := hub.Claude(lab.CurrentClaude), rack.Claude(lab.CurrentClaude)
	claude.Judge(func(prompt, _ string, _ bool) model.Action { return model.Say(gradetest.Verdict(prompt, "yes")) })
	hub.Repo()
	rack.Repo()
	rack.Write(rack.Paths.ConfigFile(), fmt.Sprintf("[repos.%q]\nagent = \"claude\"\n", rack.Work))
	hub.Write(hub.Paths.ConfigFile(), fmt.Sprintf("[judge]\nagent = \"claude\"\nmodel = \"sonnet\"\nprojects = [%q]\n", hub.Work))
	address := hub.Deckd().URL
	rack.Deckd()

	for _, line := range []string{
		"budget|set|500|--day", "rules|add|deny|git push --force|--everywhere", "hat|wizard", "macro|add|Tests|make test",
		"memory|add|Deploys need a ticket", "scheduler|set|--daily-spawns|7", "alerts|add|webhook|" + outside.URL + "|--name|chat|--always",
		"weather|set|--lat|59.9|--lon|10.7|--contact|ops@example.com", "grants|on",
	} {
		hub.Deckctl(strings.Split(line, "|")...)
	}
	lab.Call(hub, ops.SetPassword, ops.NewPassword{Password: password})
	lab.Call(hub, ops.AddCron, deck.NewCron{Name: "report", Schedule: "@daily", Zone: "UTC", Disabled: true, Task: deck.NewTask{Prompt: "Report", Workspace: deck.InScratch}})
	token = lab.Call(hub, ops.CreateToken, ops.NewToken{Name: "script", Scope: deck.ScopeAdmin}).Token
	grant := connectAssistant(hub, address)
	hub.Write(hub.Dir+"/plan.md", "Ship on Friday")
	note := lab.JSON[deck.GrantNote](hub, "grants", "share", grant, "-f", hub.Dir+"/plan.md", "--json")

	rack.Join(hub, "rack", deck.RelayTerms{URL: address, Allow: deck.ScopeAct})
	lab.Await(rack, "the hub's channel", ops.GetRelay, ops.None{}, func(s deck.RelayStatus) bool { return len(s.Alerts) > 0 })
	own, ownRequest := askAndEnd(hub)
	relayed, relayedRequest := askAndEnd(rack)
	live := finishTurn(hub)
	finishTurn(rack) // Its alert goes to the hub.
	rack.Deckctl("scheduler", "on")
	placed := client.WithKey(client.OnMachine(hub.T.Context(), "rack"), "once")
	_, err := client.Call(placed, hub.Client, ops.AddTask, answerTask(rack, racksClaude))
	hub.Must(err)

	task := hub.StartTask(answerTask(hub, claude))
	hub.AddTask(deck.NewTask{Title: "Afterwards", BlockedBy: []string{task.ID}})
	hub.AwaitTaskStatus(task.ID, deck.TaskDone)
	rack.AwaitTaskStatus("1", deck.TaskDone)
	episode := lab.Await(hub, "the task's episode", ops.ListEpisodes, ops.EpisodeFilter{Task: task.ID}, func(list []deck.Episode) bool { return len(list) > 0 })[0]
	hub.Deckctl("eval", "judge", episode.ID)
	hub.Deckctl("eval", "reference", "--run", "--agent", "claude")
	hub.Deckctl("eval", "label", episode.ID, "up")
	hub.Deckctl("tag", episode.Session, "urgent")
	orchestrator := lab.Call(hub, ops.StartOrchestrator, deck.Casting{Agent: "claude", Model: "sonnet"})
	hub.AwaitState(orchestrator.Session, deck.Idle)
	hub.Deckctl("history", "answer") // It waits for the index.
	lab.Await(hub, "the worker's episode", ops.ListEpisodes, ops.EpisodeFilter{Task: "rack/1"}, func(list []deck.Episode) bool { return len(list) > 0 })

	const (
		offered = "can resume_command send_caveat "
		moving  = offered + "state activity reason since updated_at unseen hat evidence messages"
		priced  = "cost_usd " // A later price list may reach the past.
		tidied  = priced + "events worktree updated_at needs needs_at outlook "
	)
	lastAudit, lastEvent := lab.Call(hub, ops.ListAudit, ops.AuditPage{Limit: 1})[0], lab.Call(hub, ops.ListTaskEvents, ops.TaskEventPage{Limit: 1})[0]
	return token, []reading{
		{"/v1/sessions/" + own, "Brücke 橋", offered},
		{"/v1/sessions/" + own + "/events", "touch made.txt", ""},
		{"/v1/sessions/" + relayed, "rack", offered},
		{"/v1/sessions/" + relayed + "/events", "touch made.txt", ""},
		{"/v1/sessions/" + live, "Still here.", moving},
		{"/v1/requests/" + ownRequest, "allow", ""},
		{"/v1/requests/" + relayedRequest, "allow", ""},
		{"/v1/chats/" + orchestrator.Session, "sonnet", moving},
		{"/v1/chats?tag=urgent&wait=true", episode.Session, priced + offered + "scanning projects"},
		{"/v1/devices", "script", "last_seen address"},
		{"/v1/audit?before=" + lastAudit.ID, "setPassword", ""},
		{"/v1/budgets", "500", "resets_at spent_usd"},
		{"/v1/rules", "git push --force", ""},
		{"/v1/hats", "wizard", "names"},
		{"/v1/macros", "make test", ""},
		{"/v1/digest?since=2020-01-01", own, priced + "until tasks"},
		{"/v1/tasks/1", "grep -q right", tidied},
		{"/v1/tasks/2", "Afterwards", tidied},
		{"/v1/events?before=" + lastEvent.ID, "verify.passed", ""},
		{"/v1/scheduler", "daily_spawns:7", "cost_today_usd spawns_today holding"},
		{"/v1/crons", "@daily", ""},
		{"/v1/memories/search?q=ticket", "Deploys", ""},
		{"/v1/machines", "rack", "version sessions"},
		{"/v1/episodes?task=rack/1", "Answer", ""},
		{"/v1/episodes/" + episode.ID, "A scripted verdict", priced + "evidence evidence_score exchanges"},
		{"/v1/usage?by=machine", "rack", priced},
		{"/v1/history?q=written", episode.Session, priced},
		{"/v1/history/" + episode.Session, "Written.", priced},
		{"/v1/grants/" + grant, "Dot", "state"},
		{"/v1/grants/" + grant + "/notes/" + note.ID, "Ship on Friday", ""},
		{"/v1/assistant", "true", ""},
	}
}

func answerTask(l *lab.Lab, claude *lab.Claude) deck.NewTask {
	work := claude.Script(model.Write{Path: "answer.txt", Text: "right\n"}, model.Say("Written."))
	task := deck.NewTask{Title: "Answer", Prompt: work.Cue, Repo: l.Work}
	task.Verify, task.NoReview = "grep -q right answer.txt", true
	return task
}

func finishTurn(l *lab.Lab) (session string) {
	s := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(s.Prompt("Stay"))
	l.Hook(s.Stop("Still here."))
	return l.AwaitDone(s.ID, "Still here.").ID
}

// askAndEnd plays a session that reports its plan's limits and is allowed one command.
func askAndEnd(l *lab.Lab) (session, request string) {
	s := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(s.Prompt("Mend the Brücke 橋"))
	call := s.Shell("touch made.txt")
	l.Hook(call.Pre())
	hook := l.StartHook(call.Ask())
	request = l.AwaitRequest().ID
	l.Deckctl("approve", request)
	l.Wait(hook)
	l.Hook(call.Post(""))
	l.Eventually(func() error { // A status line that deckd does not take at once is dropped.
		line := l.HookCommand(fmt.Appendf(nil, `{"session_id":%q,"rate_limits":{"five_hour":{"used_percentage":41,"resets_at":%d}}}`, s.ID, time.Now().Add(time.Hour).Unix()))
		line.Args = append(line.Args, "--status-line")
		l.Wait(l.Start(line))
		return lab.Unless(len(lab.Call(l, ops.ListLimits, ops.None{})) > 0, "no limit is known")
	})
	l.Hook(s.Stop("Mended."))
	l.AwaitDone(s.ID, "Mended.")
	l.Hook(s.End())
	l.AwaitState(s.ID, deck.Ended)
	return s.ID, request
}

// connectAssistant plays an outside assistant behind deckd's proxy, and returns its grant.
func connectAssistant(l *lab.Lab, address string) string {
	call := func(method, path, kind, body string) (text string, next *url.URL) {
		request, err := http.NewRequest(method, address+path, strings.NewReader(body))
		l.Must(err)
		request.Host = strings.TrimPrefix(publicURL, "https://")
		request.Header = http.Header{"Content-Type": {kind}, "X-Forwarded-For": {"198.51.100.7"}, "X-Forwarded-Proto": {"https"}}
		response, err := http.DefaultTransport.RoundTrip(request)
		l.Must(err)
		defer response.Body.Close()
		read, err := io.ReadAll(response.Body)
		if l.Must(err); response.StatusCode >= http.StatusBadRequest {
			l.T.Fatalf("%s: %s %s", path, response.Status, read)
		}
		next, _ = response.Location() // Only a redirect has one.
		return string(read), next
	}
	find := func(pattern, text string) string { return regexp.MustCompile(pattern).FindStringSubmatch(text)[1] }
	const back = "https://assistant.test/callback"
	registered, _ := call(http.MethodPost, "/oauth/register", "application/json", `{"client_name":"Dot","redirect_uris":["`+back+`"],"token_endpoint_auth_method":"none"}`)
	config := oauth2.Config{ClientID: find(`"client_id":"(.*?)"`, registered), RedirectURL: back, Endpoint: oauth2.Endpoint{AuthURL: "/oauth/authorize"}}
	verifier := oauth2.GenerateVerifier()
	_, wait := call(http.MethodGet, config.AuthCodeURL("state", oauth2.S256ChallengeOption(verifier)), "", "")
	page, _ := call(http.MethodGet, wait.RequestURI(), "", "")
	grant := lab.Call(l, ops.ApproveGrant, ops.GrantCode{Code: find(`id="code">(.*?)<`, page)})
	_, granted := call(http.MethodGet, wait.RequestURI()+"&hold=1", "", "")
	call(http.MethodPost, "/oauth/token", "application/x-www-form-urlencoded", url.Values{
		"grant_type": {"authorization_code"}, "code": {granted.Query().Get("code")}, "code_verifier": {verifier}, "client_id": {config.ClientID}, "redirect_uri": {back},
	}.Encode())
	return grant.ID
}
