package cli

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/agent/connect"
)

// squeezed drops a table's padding.
func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestUsageAsTableCSVAndJSON(t *testing.T) {
	l := lab.New(t)
	l.Git("init", "-q")
	l.Write("sub/file", "")
	shop := transcript{id: "shop-1", cwd: l.Work, at: lateInAugust}
	shop.title("=HYPERLINK(1), \"x\"").reply("a", priced, 100_000).add(payload.Fields{"type": "cost-state", "totalCostUSD": 9.5}).save(l)
	local := transcript{id: "local-1", cwd: "/gone/数据", at: lateInAugust.AddDate(0, 0, -3)}
	local.reply("b", unpriced, 7).save(l)
	l.Deckd()

	l.Setenv("TZ", "UTC")
	contains(t, squeezed(exits(l, 0, "usage")), "2026-08-27 7 0 0 0 unpriced", "2026-08-30 100000 0 0 0 $0.30", "Total 100007 0 0 0 >$0.30",
		"Unpriced models: "+unpriced, "config.toml")
	contains(t, squeezed(l.Deckctl("usage", "--by", "session")), "AGENT SAYS", "$0.30 $9.50")
	contains(t, squeezed(l.Deckctl("usage", "--by", "month", "--split", "model")), "2026-08 "+priced+" 100000")
	if only := exits(l, 0, "usage", "--project", "/gone/数据"); strings.Contains(only, "$") {
		t.Errorf("an unknown cost has a figure:\n%s", only)
	}
	contains(t, exits(l, 0, "usage", "--agent", "codex"), "No usage matches")

	records, err := csv.NewReader(strings.NewReader(l.Deckctl("usage", "--by", "session", "--csv"))).ReadAll()
	l.Must(err)
	if want := [][]string{
		{"session", "input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens", "responses", "cost_usd", "unpriced_models", "agent_cost_usd", "agent", "project", "title"},
		{"shop-1", "100000", "0", "0", "0", "1", "0.3", "", "9.5", "claude", l.Work, "'=HYPERLINK(1), \"x\""},
		{"local-1", "7", "0", "0", "0", "1", "", unpriced, "", "claude", "/gone/数据", ""},
	}; !slices.EqualFunc(records, want, slices.Equal) {
		t.Errorf("got %q", records)
	}

	l.Must(os.Symlink(l.Path("sub"), l.Path("../link")))
	for _, zone := range []string{"Asia/Seoul", ":Asia/Seoul", "/usr/share/zoneinfo/Asia/Seoul"} {
		l.Setenv("TZ", zone)
		if got := lab.JSON[deck.UsageReport](l, "usage", "--json", "--project", "../link"); len(got.Rows) != 1 || got.Rows[0].Key != "2026-08-31" {
			t.Errorf("with TZ=%s: %+v", zone, got)
		}
	}
	contains(t, l.Deckctl("usage", "--tz", "UTC", "--since", "2026-08-30", "--until", "2026-08-30"), "$0.30")
	contains(t, exits(l, 2, "usage", "--tz", "Mars/Olympus"), "Mars/Olympus")
	contains(t, exits(l, 2, "usage", "--since", "2026-02-30"), "2026-02-30")
	contains(t, exits(l, 1, "usage", "--session", "nobody"), "nobody")
}

func TestLiveCostAndContextFitEightyColumns(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	s := payload.NewSession(l.Work, l.ClaudeDir)
	spent := transcript{id: s.ID, cwd: l.Work, at: time.Now()}
	l.Write(s.Transcript, spent.reply("a", unpriced, 10).reply("b", priced, 100_000).lines.String())
	l.Hook(s.Event("SessionStart", payload.Fields{"source": "resume", "session_title": "数据库迁移 and a very long title after it"}))
	l.Hook(s.Prompt("go on"))
	l.Eventually(func() error {
		shown := l.Deckctl("show", s.ID)
		return lab.Unless(strings.Contains(shown, ">$0.30 (no price for "+unpriced+")") && strings.Contains(shown, "Context"), "got %s", shown)
	})
	terminal := inTerminal(l, "stty cols 80; deckctl ls")
	terminal.AwaitScreen("[exit 0]")
	contains(t, squeezed(terminal.Screen()), "CTX COST DOING", ">$0.30 thinking", "Unpriced models: "+unpriced)
}

func TestDoctorCountsFaultsInTranscripts(t *testing.T) {
	l := lab.New(t)
	damaged := transcript{id: "damaged-1", cwd: l.Work, at: lateInAugust}
	damaged.prompt("hello").add(payload.Fields{"type": "novelty"}).lines.WriteString("{not json}\n{\"type\":\"us")
	damaged.save(l)
	l.Deckd()
	l.Deckctl("history")
	var got []string
	for _, finding := range findings(l) {
		if strings.HasPrefix(finding.Code, "index") {
			got = append(got, string(finding.Level)+" "+finding.Code+" "+finding.Cause[strings.LastIndex(finding.Cause, " 1")+1:])
		}
	}
	if want := []string{"ok index 1 transcript", "warning index_malformed 1", "ok index_torn 1", "ok index_unknown_records 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// findings are doctor's, which fails here for lack of hooks.
func findings(l *lab.Lab) (found []connect.Finding) {
	l.Must(json.Unmarshal([]byte(l.Run("deckctl", "doctor", "--json").Stdout), &found))
	return found
}
