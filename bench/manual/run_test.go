package manual

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
)

// Every sixth simulated agent plays the same turn. The first asks to run tests, and the last finishes soonest.
const (
	firstAsk     = "go test ./payments/... -run TestRetry -race"
	soonestTitle = "Why is the nightly job slow?"
)

func TestTheExamplesRunOnSimulatedAgents(t *testing.T) {
	t.Parallel()
	need.Program(t, "curl")
	l := lab.New(t)
	daemon := l.Deckd()
	l.Deckctl("sim", "start", "-n", "13")
	var asked []deck.Request
	lab.Await(l, "a request for each page", ops.ListRequests, ops.None{}, func(open []deck.Request) bool {
		asked = slices.DeleteFunc(open, func(r deck.Request) bool { return r.Summary != firstAsk })
		return len(asked) == 3
	})
	runREADME(l, asked[0])
	runCommandsPage(l, asked[1])
	runAPIPage(l, daemon.URL, asked[2])
	runGoClient(l, daemon.URL)
}

// run runs examples in one shell, in which any failure is fatal, and returns what they print.
// names pairs what a reader would replace with what the lab has for it.
func run(l *lab.Lab, scripts []string, names ...string) string {
	l.T.Helper()
	script := strings.NewReplacer(names...).Replace(strings.Join(scripts, ""))
	result := l.Run(need.Program(l.T, "bash"), "-c", "set -o pipefail; trap 'exit 1' ERR\ncurl() { command curl -fsS \"$@\"; }\n"+script)
	if result.Code != 0 {
		l.T.Fatalf("%s\ngives %s", script, result)
	}
	return result.Stdout
}

func wantPrinted(l *lab.Lab, output string, wants ...string) {
	l.T.Helper()
	for _, want := range wants {
		if !strings.Contains(output, want) {
			l.T.Errorf("%q is missing from:\n%s", want, output)
		}
	}
}

func wantAllowed(l *lab.Lab, request deck.Request) {
	l.T.Helper()
	if now := lab.Call(l, ops.GetRequest, ops.RequestRef{ID: request.ID}); now.Answer == nil || now.Answer.Decision != deck.Allow {
		l.T.Errorf("the example did not allow %+v", now)
	}
}

func runREADME(l *lab.Lab, request deck.Request) {
	l.Must(os.Symlink(l.Bin, l.Path("bin")))
	// The first example builds and starts deckd, as the lab has.
	output := run(l, readPage(l.T, "README.md").scripts()[1:], " ID", " "+request.ID, "SESSION", request.Session)
	wantPrinted(l, output, "Dark mode for the docs", request.Summary, "queued")
	wantAllowed(l, request)
	l.AwaitEvents(request.Session, deck.KindStop, 1)
}

func runCommandsPage(l *lab.Lab, request deck.Request) {
	sessions := lab.Call(l, ops.ListSessions, ops.SessionFilter{})
	l.Setenv("session", sessions[slices.IndexFunc(sessions, func(s deck.Session) bool { return s.Title == soonestTitle })].ID)
	output := run(l, readPage(l.T, "docs/deckctl.md").scripts(), "approve rhn", "approve "+request.ID[:len(request.ID)-1], "3f2a", request.Session[:len(request.Session)-1])
	wantPrinted(l, output, "deckctl approve "+request.ID+" --always", "queued", "lost its index")
	wantAllowed(l, request)
}

func runAPIPage(l *lab.Lab, url string, request deck.Request) {
	output := run(l, readPage(l.T, "docs/api.md").scripts(), "~/.local/state/deckd/deckd.sock", l.Paths.Socket(), "http://127.0.0.1:7420", url, "/ID/", "/"+request.ID+"/")
	wantPrinted(l, output, `"title":"Dark mode for the docs"`, `"id":"`+request.ID+`"`)
	wantAllowed(l, request)
}

// runGoClient has the lines of the API page's example, with checks between them.
func runGoClient(l *lab.Lab, url string) {
	ctx, api := l.T.Context(), readPage(l.T, "docs/api.md")
	token := lab.Call(l, ops.CreateToken, ops.NewToken{Name: "go", Scope: deck.ScopeView}).Token
	c := client.Remote(url, token) // or client.Local(socket)
	defer c.Close()
	sessions, err := client.Call(ctx, c, ops.ListSessions, ops.SessionFilter{})
	l.Must(err)
	stream, err := c.Stream(ctx, ops.StreamOptions{Passive: true})
	l.Must(err)
	defer stream.Close()
	message, err := stream.Next(ctx)
	l.Must(err)
	var board client.Board
	err = board.Apply(message)
	if err != nil || len(sessions) == 0 || len(board.Sessions) != len(sessions) {
		l.T.Errorf("the list has %d sessions and the board %d: %v", len(sessions), len(board.Sessions), err)
	}

	inGo := api.blocks[slices.IndexFunc(api.blocks, func(b block) bool { return b.language == "go" })]
	thisFile := l.Read(lab.Root() + "/bench/manual/run_test.go")
	for line := range strings.Lines(inGo.text) {
		if !strings.Contains(thisFile, line) {
			l.T.Errorf("the page has a line of Go that this test does not run: %s", line)
		}
	}
}

func TestEveryAnswerOnTheAPIPageIsKnown(t *testing.T) {
	t.Parallel()
	count := 0
	for _, text := range code(readPage(t, "docs/api.md").prose) {
		if !strings.HasPrefix(text, `{"decision"`) {
			continue
		}
		count++
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(new(deck.Answer)); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	wantChecked(t, count, 5, "answers")
}
