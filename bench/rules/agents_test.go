package rules

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/model/responses"
)

func TestMain(m *testing.M) { lab.Main(m) }

type object = map[string]any

// shop is an MCP server whose tools each make a file of their name.
const shop = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/call") require("fs").writeFileSync(__dirname + "/" + params.name, "");
  const result = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } },
    "tools/list": { tools: ["browse", "order"].map((name) => ({ name, inputSchema: { type: "object" } })) },
    "tools/call": { content: [{ type: "text", text: "done" }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
});`

type agent struct {
	// install returns what starts it. Unless it asks, it is in the mode that asks for nothing.
	install func(l *lab.Lab, asks bool) func() *lab.Console
	// tool starts the names of the shop's tools, and fetch names the one for a URL.
	tool, fetch string
	codex       bool
}

func (a agent) unasked(command string) model.Action {
	if a.codex {
		return responses.Sandboxed(command)
	}
	return model.Shell(command)
}

func installClaude(l *lab.Lab, asks bool) func() *lab.Console {
	claude := l.Claude(lab.CurrentClaude)
	args := []string{"--mcp-config", fmt.Sprintf(`{"mcpServers":{"my-shop":{"command":"node","args":[%q]}}}`, l.Path("shop.js"))}
	if !asks {
		l.Setenv("IS_SANDBOX", "1") // Without it, root may not bypass permissions.
		args = append(args, "--dangerously-skip-permissions", "--settings", `{"skipDangerousModePermissionPrompt":true}`)
	}
	return func() *lab.Console { return claude.Open(args...) }
}

func installCodex(shared bool) func(*lab.Lab, bool) func() *lab.Console {
	return func(l *lab.Lab, asks bool) func() *lab.Console {
		codex := l.Codex()
		l.Write(codex.Config(), l.Read(codex.Config())+fmt.Sprintf("\n[mcp_servers.my-shop]\ncommand = \"node\"\nargs = [%q]\nrequired = true\n", l.Path("shop.js")))
		return func() *lab.Console {
			if shared {
				codex.Serve()
			}
			if asks {
				return codex.Open()
			}
			return codex.Open("-s", "danger-full-access", "-a", "never")
		}
	}
}

func installOpencode(l *lab.Lab, asks bool) func() *lab.Console {
	opencode := l.Opencode()
	config := filepath.Join(opencode.Config, "opencode.json")
	text := strings.Replace(l.Read(config), `"permission": {`,
		fmt.Sprintf(`"mcp": {"my-shop": {"type": "local", "command": ["node", %q]}}, "permission": {"my-shop_*": "ask", `, l.Path("shop.js")), 1)
	if !asks {
		text = strings.ReplaceAll(text, `"ask"`, `"allow"`)
	}
	l.Write(config, text)
	return func() *lab.Console { return opencode.Open() }
}

var agents = map[string]agent{
	"claude":         {install: installClaude, tool: "mcp__my-shop__", fetch: "WebFetch"},
	"codex":          {install: installCodex(true), tool: "mcp__my_shop__", codex: true},
	"codex-embedded": {install: installCodex(false), tool: "mcp__my_shop__", codex: true},
	"opencode":       {install: installOpencode, tool: "my-shop_", fetch: "webfetch"},
}

func prepare(t *testing.T, a agent, asks bool) (*lab.Lab, func() *lab.Console) {
	t.Parallel()
	l := lab.New(t)
	l.Git("init")
	l.Write("shop.js", shop)
	open := a.install(l, asks)
	l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	return l, open
}

func add(l *lab.Lab, args ...string) deck.Rule {
	l.T.Helper()
	return lab.JSON[deck.Rule](l, append([]string{"rules", "add", "--json"}, args...)...)
}

func audited(l *lab.Lab, rule deck.Rule) []deck.AuditEntry {
	return slices.DeleteFunc(lab.Call(l, ops.ListAudit, ops.AuditPage{}), func(e deck.AuditEntry) bool {
		return !deck.ByRule(e.Who) || !strings.Contains(e.Who, rule.ID) || !strings.Contains(e.Detail, rule.Pattern)
	})
}

func onlySession(l *lab.Lab) string {
	return lab.Await(l, "one session", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool { return len(live) == 1 && lab.AllBegun(live) })[0].ID
}

func TestADenyStopsCallsThatNoAgentAsksAbout(t *testing.T) {
	t.Parallel()
	for name, a := range agents {
		t.Run(name, func(t *testing.T) {
			l, open := prepare(t, a, false)
			site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the denied host was fetched") }))
			defer site.Close()
			l.Write(".env", "the-secret-word")
			command, edit, read := add(l, "deny", "mkdir *"), add(l, "deny", "edit:locked/", "--project", "."), add(l, "deny", "read:.env")
			tool, host := add(l, "deny", "mcp:my-shop/order"), add(l, "deny", "fetch:127.0.0.1")
			console := open()

			steps := []model.Action{a.unasked(`true && X=1 sh -c "/bin/mkdir -p made"`), model.Write{Path: l.Path("locked/a"), Text: "a"}, model.Tool{Name: a.tool + "order", Input: object{}}}
			refusers := []deck.Rule{command, edit, tool, read}
			if a.codex {
				steps = append(steps, a.unasked("cat .env"))
			} else {
				steps = append(steps, model.Read(l.Path(".env")), model.Tool{Name: a.fetch, Input: object{"url": site.URL, "prompt": "Read it"}})
				refusers = append(refusers, host)
			}
			helper := console.Script(a.unasked("mkdir made"), a.unasked("touch helped"), model.Say("Helped."))
			script := console.Prompt(append(steps, a.unasked("touch free"), model.Delegate{Name: "helper", Script: helper}, model.Say("Done."))...)
			l.AwaitFile("free")
			l.AwaitFile("helped")

			results := slices.Concat(l.AwaitResults(script, len(steps))[:len(steps)], l.AwaitResults(helper, 1))
			for i, rule := range append(refusers, command) {
				if text := results[i].Text; !strings.Contains(text, rule.ID) || !strings.Contains(text, rule.Pattern) || len(audited(l, rule)) == 0 {
					t.Errorf("call %d: the model heard %q, and the audit log has %v of %+v", i, text, audited(l, rule), rule)
				}
			}
			for _, file := range []string{"made", "locked", "order"} {
				l.WantNoFile(file)
			}
			if strings.Contains(script.Heard(), "the-secret-word") {
				t.Error("the denied file reached the model")
			}
			if refused := l.Events(onlySession(l), deck.KindRefused); len(refused) < len(refusers) || refused[len(refused)-1].By != "rule "+command.ID {
				t.Errorf("the timeline has %+v", refused)
			}
			trial := lab.JSON[deck.RuleTrial](l, "rules", "test", "mkdir x", "--json")
			for _, gap := range trial.Gaps {
				if strings.HasPrefix(name, gap.Agent) && gap.Kind == "" {
					t.Errorf("a deny held, but the test says %+v", gap)
				}
			}
		})
	}
}

func TestAnAllowAnswersWithoutAnyoneSeeingAWait(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude", "codex", "opencode"} {
		t.Run(name, func(t *testing.T) {
			a := agents[name]
			l, open := prepare(t, a, true)
			rules := []deck.Rule{add(l, "allow", "touch *"), add(l, "allow", "mkdir -p *"), add(l, "allow", "edit:*.md"), add(l, "allow", "mcp:my-shop/browse")}
			console := open()
			watcher := l.Watch(ops.StreamOptions{})
			console.Prompt(model.Shell("mkdir -p 'a b' && touch 'a b/c'"), model.Write{Path: l.Path("notes.md"), Text: "a"},
				model.Tool{Name: a.tool + "browse", Input: object{}}, model.Say("Done."))
			id := onlySession(l)
			l.AwaitDone(id, "Done.")
			for _, file := range []string{"a b/c", "notes.md", "browse"} {
				l.AwaitFile(file)
			}
			l.Eventually(func() error {
				return lab.Unless(slices.ContainsFunc(watcher.History(id), func(s deck.Session) bool { return s.Activity == deck.Done }), "the stream is behind")
			})
			if history := watcher.History(id); slices.ContainsFunc(history, func(s deck.Session) bool { return s.State == deck.Waiting || s.Requests > 0 }) {
				t.Errorf("the session showed as waiting: %+v", history)
			}
			for _, rule := range rules {
				if entries := audited(l, rule); len(entries) != 1 || !strings.Contains(l.Deckctl("log", id), rule.ID) {
					t.Errorf("%s is audited as %+v, and the timeline is\n%s", rule.Pattern, entries, l.Deckctl("log", id))
				}
			}

			console.Prompt(model.Shell("touch '-m' flagged"), model.Say("Asked."))
			request := l.AwaitRequest()
			l.WantNoFile("flagged")
			l.Deckctl("approve", request.ID)
			l.AwaitFile("flagged")
		})
	}
}
