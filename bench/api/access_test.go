package api_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/config/need"
)

func TestMain(m *testing.M) { lab.Main(m) }

func token(l *lab.Lab, name string, scope deck.Scope) string {
	return lab.Call(l, ops.CreateToken, ops.NewToken{Name: name, Scope: scope}).Token
}

// fetch sends a request whose headers are pairs of name and value.
func fetch(l *lab.Lab, method, url, body string, headers ...string) (status int, text string, header http.Header) {
	l.T.Helper()
	return send(l, http.DefaultClient, method, url, body, headers...)
}

func send(l *lab.Lab, by *http.Client, method, url, body string, headers ...string) (status int, text string, header http.Header) {
	l.T.Helper()
	request, err := http.NewRequestWithContext(l.T.Context(), method, url, strings.NewReader(body))
	l.Must(err)
	for pair := range slices.Chunk(headers, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	request.Close = true
	response, err := by.Do(request)
	l.Must(err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	l.Must(err)
	return response.StatusCode, string(read), response.Header
}

// Who may call an operation. An agent is a process on the Unix socket that descends from a session's.
const (
	strangers = "none view answer act admin ingest relay"
	read      = "view answer act admin agent"
	view      = "view answer act admin"
	answer    = "answer act admin"
	act       = "act admin"
	admin     = "admin"
)

// allowed has a row for every operation. It is written by hand, so that it is a second opinion on api/ops.
var allowed = map[string]string{
	"health": strangers + " agent", "hook": "ingest admin agent",
	"redeemLogin": strangers, "pair": strangers, "apply": strangers, "awaitAdmission": strangers, "redeemPassword": strangers,

	"openapi": read, "status": read, "tree": read, "stream": read, "me": read, "getReach": read, "digest": read,
	"chatOptions": act, "newChatMenu": act, "startChat": act, "getChat": read, "readThread": read, "followChat": read, "chatMenu": act,
	"sendChat": act, "sendNow": act, "setChat": act, "forkChat": act, "switchChat": act,
	"startUpload": act, "sendUpload": act, "mediaTicket": view, "getMedia": read, "exportMarkdown": read,

	"addHardware": admin, "scanHardware": admin, "setHardware": admin, "admitHardware": admin, "testHardware": admin, "releaseHardware": admin,
	"previewHardware": admin, "plugKeys": admin,
	"setBoardWifi": admin, "adoptBoard": admin, "startBoardUpdate": admin, "sendBoardUpdate": admin, "getBoardUpdate": admin, "cancelBoardUpdate": admin,

	"pullFeed": view, "pullPicture": view, "getWeather": admin, "setWeather": admin, "clearWeather": admin,

	"listCrons": read, "addCron": act, "enableCron": act, "disableCron": act, "runCron": act, "removeCron": act, "setUpDream": act,
	"listMemories": read, "searchMemories": read, "addMemory": act, "removeMemory": act,
	"listTasks": read, "getTask": read, "diffTask": read, "getScheduler": read, "listTaskEvents": read, "markTaskSeen": answer,
	"addTask": act + " agent", "offerTask": act, "updateTask": act, "claimTask": act, "startTask": act, "requeueTask": act, "reviewTask": act,
	"publishTask": act, "cancelTask": act, "resumeTask": act, "reportBlocked": "worker", "setScheduler": act,
	"getOrchestrator": read, "startOrchestrator": act, "stopOrchestrator": act, "listRepositories": act,
	"messageWorker": "main", "escalateTask": "main", "getMyTask": "worker reviewer", "diffMyTask": "worker reviewer",

	"ready": strangers + " agent", "metrics": read,

	"listMachines": read, "getRelay": read, "setRelay": admin, "clearRelay": admin, "relayLink": "relay",
	"listEpisodes": read, "getEpisode": read, "exportEpisodes": read, "evalHealth": read, "getScorecard": read, "recommend": read, "listRubrics": read,
	"labelEpisode": answer, "tagEpisode": answer, "reclassify": act, "judgeEpisode": act,
	"planReference": admin, "askReference": admin, "getAgreement": read,

	"listChats": read, "tagChat": act, "listProjects": act, "projectIndex": act, "listOffers": act, "closeOffer": act, "restart": act,
	"listMacros": admin, "saveMacro": admin, "removeMacro": admin, "runMacro": admin, "getRun": act, "stopRun": act,
	"listServers": view, "saveServer": admin, "removeServer": admin, "restartServer": act,

	"listSessions": read, "getSession": read, "listEvents": read, "inbox": read, "listRequests": read, "getRequest": read,
	"usage": read, "index": read, "searchHistory": read, "readConversation": read, "listPrices": read, "listLimits": read,
	"listTerminals": read, "peekSession": read, "attachSession": read, "listModes": read,
	"listBudgets": read, "listPins": read, "listHats": read, "getAlerts": read,
	"listRules": read, "testRules": read, "suggestRules": read, "listRuleProjects": read,

	"getChanges": view, "signOut": view, "createTicket": view, "getApplicant": view, "admitDevice": view,
	"myAlerts": view, "muteMe": view, "pushKey": view, "subscribePush": view, "unsubscribePush": view, "testPush": view,

	"focusSession": answer, "stopSession": answer, "markSeen": answer, "answerRequest": answer, "snoozeAlerts": answer,

	"launchOptions": act, "startSession": act, "resumeSession": act, "restoreTerminals": act, "killSession": act,
	"renameSession": act, "removeSession": act, "setMode": act, "sendMessage": act, "cancelMessage": act, "sendReview": act,
	"startSim": act, "stopSim": act, "pinSession": act, "moveSession": act, "setHat": act,

	"setBudget": admin, "removeBudget": admin, "prune": admin, "backup": admin, "shutdown": admin, "listAudit": admin,
	"createLogin": admin, "createToken": admin, "rotateToken": admin, "listDevices": admin, "revokeDevice": admin, "setDeviceScope": admin,
	"openPairing": admin, "watchPairing": admin, "closePairing": admin, "getPassword": admin, "setPassword": admin, "removePassword": admin,
	"addRule": admin, "removeRule": admin,
	"expose": admin, "createPanel": admin,
	"getAssistantEndpoint": admin, "setAssistantEndpoint": admin, "getGrantRequest": admin, "approveGrant": admin, "denyGrant": admin,
	"listGrants": admin, "getGrant": admin, "revokeGrant": admin, "shareBriefing": admin, "readGrantNote": admin, "removeGrantNote": admin,
	"getAvatar": admin, "setAvatar": admin, "resetAvatar": admin,
	"setQuietHours": admin, "listChannels": admin, "addChannel": admin, "removeChannel": admin, "testChannel": admin, "muteDevice": admin,
}

func TestEveryOperationAgainstEveryCaller(t *testing.T) {
	l := lab.New(t)
	daemon := l.Deckd()
	table := slices.Clone(ops.All())
	for name := range allowed {
		if !slices.ContainsFunc(table, func(op *ops.Spec) bool { return op.Name == name }) {
			t.Errorf("the row %s has no operation", name)
		}
	}
	// These two go last, since they end a token and deckd.
	table = slices.DeleteFunc(table, func(op *ops.Spec) bool { return op == ops.SignOut.Spec || op == ops.Shutdown.Spec })
	table = append(table, ops.Shutdown.Spec, ops.SignOut.Spec)

	type caller struct {
		name, url, token string
		refusal          int
		client           *http.Client
	}
	socket := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", l.Paths.Socket())
	}}}
	callers := []caller{
		{"agent", "http://deckd", token(l, "stolen", deck.ScopeAdmin), http.StatusForbidden, socket},
		{"none", daemon.URL, "", http.StatusUnauthorized, http.DefaultClient},
		{"none", daemon.URL, "wrong", http.StatusUnauthorized, http.DefaultClient},
	}
	for _, scope := range deck.ScopeView.Values() {
		callers = append(callers, caller{string(scope), daemon.URL, token(l, string(scope), scope), http.StatusForbidden, http.DefaultClient})
	}
	// From here on this test is itself the process of an agent.
	session := payload.NewSession(l.Work, l.ClaudeDir)
	send(l, socket, "POST", "http://deckd/v1/hooks/claude", string(session.Prompt("hi")), deck.AgentPIDHeader, fmt.Sprint(os.Getpid()))
	l.AwaitSession(session.ID, "in this process", func(s deck.SessionDetail) bool { return s.PID == os.Getpid() })

	placeholder := regexp.MustCompile(`{\w+}`)
	for _, op := range table {
		if allowed[op.Name] == "" {
			t.Errorf("%s has no row", op.Name)
			continue
		}
		path := placeholder.ReplaceAllString(strings.Replace(op.Path, "{agent}", "claude", 1), "x")
		for _, c := range callers {
			want := slices.Contains(strings.Fields(allowed[op.Name]), c.name)
			if op == ops.Shutdown.Spec && want {
				continue
			}
			var headers []string
			if c.token != "" {
				headers = []string{"Authorization", "Bearer " + c.token}
			}
			// The body is malformed, so that nothing much happens past the check.
			status, text, _ := send(l, c.client, op.Method, c.url+path, "[", headers...)
			refused := status == http.StatusUnauthorized || status == http.StatusForbidden
			if want && refused || !want && status != c.refusal || status >= 500 || strings.Contains(text, "no such operation") {
				t.Errorf("%s by %s: %d %s", op.Name, c.name, status, text)
			}
		}
	}
}

func TestOtherSitesCannotUseABrowserAgainstDeckd(t *testing.T) {
	l := lab.New(t)
	url := l.Deckd().URL
	bearer := "Bearer " + token(l, "t", deck.ScopeAdmin)
	for want, headers := range map[int][][]string{
		http.StatusOK: {{"Origin", url}, {"Host", "localhost:9000", "Origin", "http://localhost:9000"}, {"Host", "[::1]:7420"}},
		http.StatusForbidden: {
			{"Host", "evil.example"}, {"Host", "localhost.evil.example"}, {"Host", "127.0.0.1.evil.example:7420"},
			{"Origin", "http://evil.example"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"},
		},
	} {
		for _, pairs := range headers {
			status, _, header := fetch(l, "GET", url+"/v1/sessions", "", append(pairs, "Authorization", bearer)...)
			policy := header.Get("Content-Security-Policy")
			if status != want || !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") ||
				header.Get("Access-Control-Allow-Origin")+header.Get("Set-Cookie") != "" {
				t.Errorf("%v: %d with %v", pairs, status, header)
			}
		}
	}
}

func TestALoginWorksOnceAndRevokingEndsItsStream(t *testing.T) {
	l := lab.New(t)
	ctx, daemon := t.Context(), l.Deckd()
	stranger := client.Remote(daemon.URL, "")
	_, code, _ := strings.Cut(lab.Call(l, ops.CreateLogin, ops.NewLogin{}).URL, "/#login=")
	browser, err := client.Call(ctx, stranger, ops.RedeemLogin, ops.LoginCode{Code: code})
	l.Must(err)
	if _, err := client.Call(ctx, stranger, ops.RedeemLogin, ops.LoginCode{Code: code}); deck.CodeOf(err) != deck.Unauthorized {
		t.Errorf("the link worked twice: %v", err)
	}
	ticket, err := client.Call(ctx, client.Remote(daemon.URL, browser.Token), ops.CreateTicket, ops.None{})
	l.Must(err)
	stream, err := stranger.Stream(ctx, ops.StreamOptions{Ticket: ticket.Ticket})
	l.Must(err)
	defer stream.Close()
	_, err = stream.Next(ctx)
	l.Must(err)
	if _, err := stranger.Stream(ctx, ops.StreamOptions{Ticket: ticket.Ticket}); deck.CodeOf(err) != deck.Unauthorized {
		t.Errorf("the ticket worked twice: %v", err)
	}
	kept := token(l, "kept", deck.ScopeView)
	lab.Call(l, ops.RevokeDevice, ops.Revocation{DeviceRef: ops.DeviceRef{ID: browser.Name}})
	if _, err := stream.Next(ctx); err == nil || !strings.Contains(err.Error(), "revoked") {
		t.Errorf("the stream went on: %v", err)
	}

	l.Must(daemon.Stop())
	l.Must(filepath.WalkDir(l.Paths.State, func(path string, entry fs.DirEntry, err error) error {
		for _, secret := range []string{code, browser.Token, ticket.Ticket, kept} {
			if err == nil && entry.Type().IsRegular() && strings.Contains(l.Read(path), secret) {
				t.Errorf("%s holds a secret", path)
			}
		}
		return err
	}))
	url := l.Deckd().URL
	for bearer, want := range map[string]int{kept: http.StatusOK, browser.Token: http.StatusUnauthorized} {
		if status, _, _ := fetch(l, "GET", url+"/v1/me", "", "Authorization", "Bearer "+bearer); status != want {
			t.Errorf("after a restart: %d, want %d", status, want)
		}
	}
}

func TestActionsAndRefusalsAreAuditedWithWhoDidThem(t *testing.T) {
	l := lab.New(t)
	url := l.Deckd().URL
	hook := l.StartHook(payload.NewSession(l.Work, l.ClaudeDir).Shell("make").Ask())
	route := url + "/v1/requests/" + l.AwaitRequest().ID + "/answer"
	viewer, panel := "Bearer "+token(l, "viewer", deck.ScopeView), "Bearer "+token(l, "panel", deck.ScopeAnswer)
	for _, c := range []struct {
		bearer, body string
		want         int
	}{
		{viewer, `{"decision":"allow"}`, http.StatusForbidden},
		{panel, `{"decision":"allow","command":"id"}`, http.StatusForbidden},
		{panel, `{"decision":"allow","cmd":"id"}`, http.StatusBadRequest},
		{panel, `{"decision":"deny"}`, http.StatusOK},
		{panel, `{"decision":"allow"}`, http.StatusConflict},
	} {
		if status, text, _ := fetch(l, "POST", route, c.body, "Authorization", c.bearer); status != c.want {
			t.Errorf("%s: %d %s", c.body, status, text)
		}
	}
	var got []string
	for _, entry := range lab.Call(l, ops.ListAudit, ops.AuditPage{})[2:] {
		got = append(got, fmt.Sprint(entry.Who, " ", entry.Outcome == "ok"))
	}
	if want := []string{"viewer false", "panel false", "panel false", "panel true", "panel false"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if out := l.Wait(hook).Stdout; !strings.Contains(out, `"deny"`) {
		t.Errorf("the agent got %s", out)
	}
}

func TestPathsAndProcessesFromTCPAreNotTrusted(t *testing.T) {
	l := lab.New(t)
	url := l.Deckd().URL
	session := payload.NewSession(l.Work, l.ClaudeDir)
	status, text, _ := fetch(l, "POST", url+"/v1/hooks/claude", string(session.Prompt("hi")),
		"Authorization", "Bearer "+token(l, "ci", deck.ScopeIngest), deck.AgentPIDHeader, fmt.Sprint(os.Getpid()))
	got := lab.Call(l, ops.GetSession, ops.SessionRef{ID: session.ID})
	if status != http.StatusOK || text != "{}" || got.State != deck.Working || got.Cwd != l.Work || got.PID != 0 || got.Transcript != "" {
		t.Fatalf("%d %s: %+v", status, text, got)
	}
}

func TestBadCallsGetTheirCause(t *testing.T) {
	l := lab.New(t)
	url := l.Deckd().URL
	bearer := "Bearer " + token(l, "t", deck.ScopeAdmin)
	for _, c := range []struct{ route, body, want string }{
		{"GET /v1/sessions?all=maybe", "", "400 all: use true or false"},
		{"GET /v1/sessions/x/events?limit=1001", "", "400 limit is at most"},
		{"GET /v1/sessions/x/events?before=-1", "", "400 before: use a whole number"},
		{"GET /v1/sessions/a%2Fb%00", "", "404 no session"},
		{"GET /v1/nothing", "", "404 no such operation"},
		{"GET /../../etc/passwd", "", "404 no such operation"},
		{"POST /v1/hooks/emacs", "{}", "404 unknown agent"},
		{"POST /v1/tokens", `{"name":"owner","scope":"view"}`, "400 a device's name"},
		{"POST /v1/tokens", `{"name":"t","scope":"view"}`, "409 a device named"},
		{"POST /v1/tokens", `{"name":"u","scope":"root"}`, "400 scope must be"},
		{"POST /v1/tokens", strings.Repeat(" ", 4<<20), "413 the body is too large"},
		{"POST /v1/sim", `{"sessions":5000}`, "400 sessions must be"},
		{"POST /v1/sim", "\ufeff{\r\n\t\"sessions\" : 5000}\r\n", "400 sessions must be"},
		{"POST /v1/sim", `{"count":5}`, `400 the body is not the JSON that`},
		{"POST /v1/hooks/claude", `{"tool_input":` + strings.Repeat("[", 10_001), "400 the payload is not a JSON object: invalid character '[' exceeded max depth"},
		{"GET /v1/sessions?all=" + strings.Repeat("x", 9<<10), "", "413 the URL and headers are over 8 KiB"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		status, text, _ := fetch(l, method, url+path, c.body, "Authorization", bearer)
		if _, message, _ := strings.Cut(text, `"error":"`); !strings.HasPrefix(fmt.Sprint(status, " ", message), c.want) {
			t.Errorf("%s: %d %s", c.route, status, text)
		}
	}
	for authorization, want := range map[string]int{bearer: http.StatusBadRequest, "Bearer wrong": http.StatusRequestEntityTooLarge} {
		if status, text, _ := fetch(l, "POST", url+"/v1/hooks/claude", strings.Repeat("[", 64<<10), "Authorization", authorization); status != want {
			t.Errorf("a large body got %d %s, want %d", status, text, want)
		}
	}
}

func TestALinkFromTheProcessListIsOfNoUseToAnotherUser(t *testing.T) {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		t.Skip("only root on Linux can call as another user")
	}
	l := lab.New(t)
	url := l.Deckd().URL
	redeem := func(sameUser bool, user string) string {
		_, code, _ := strings.Cut(lab.Call(l, ops.CreateLogin, ops.NewLogin{SameUser: sameUser}).URL, "#login=")
		command := exec.Command(need.Program(t, "runuser"), "-u", user, "--", need.Program(t, "curl"),
			"-qsS", "--noproxy", "*", "-d", `{"code":"`+code+`"}`, url+"/v1/logins/redeem")
		return l.Wait(l.Start(command)).Stdout
	}
	if own, other, printed := redeem(true, "root"), redeem(true, "nobody"), redeem(false, "nobody"); !strings.Contains(own, `"token"`) ||
		!strings.Contains(other, "for the user who runs deckd") || !strings.Contains(printed, `"token"`) {
		t.Fatalf("got %s, %s and %s", own, other, printed)
	}
}
