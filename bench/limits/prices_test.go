//go:build unix

package limits

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/prices"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestTheConfigsPricesReachTheCommand(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Write(l.Paths.ConfigFile(), "[[prices]]\nmodel = 'ollama/qwen3.5'\ninput = 0\noutput = 0\n")
	l.Deckd()
	for args, want := range map[string]string{
		"":                               `(?m)^claude-sonnet-5-5 +2 +10 +0.1 +2.5 +4 +10 .*\nclaude-sonnet-5-6 (.*\n)+ollama/qwen3.5( +0){6} +config`,
		"claude-sonnet-5-5-20260928[1m]": `^claude-sonnet-5-5\n.*\nstandard +2 +10 +0.2 .*\nstandard +2026-10-07 +2 +10 +0.1 `,
	} {
		if got := l.Deckctl(append([]string{"prices"}, strings.Fields(args)...)...); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("prices %s printed:\n%s", args, got)
		}
	}
	if got := lab.JSON[[]deck.Price](l, "prices", "ollama/qwen3.5", "--json"); len(got) != 1 || got[0].CacheRead == nil {
		t.Errorf("the local model has %+v", got)
	}
	l.WantRefused("has no price", "prices", "claude-opus-9")
}

func TestClaudeCodeAgreesWithTheList(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude, table := l.Claude(lab.CurrentClaude), prices.New(nil)
	for _, name := range []string{"claude-fable-5-2", "claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"} {
		script := claude.Script(model.Together{model.Context(150_000), model.Say("Done.")})
		var result struct {
			USD   float64 `json:"total_cost_usd"`
			Usage struct {
				Input  int64 `json:"input_tokens"`
				Output int64 `json:"output_tokens"`
				Write  int64 `json:"cache_creation_input_tokens"`
				Read   int64 `json:"cache_read_input_tokens"`
				Cache  struct {
					Hour int64 `json:"ephemeral_1h_input_tokens"`
				} `json:"cache_creation"`
			}
		}
		l.Must(json.Unmarshal([]byte(l.Wait(claude.Headless(script, "--model", name, "--output-format", "json")).Stdout), &result))
		u := result.Usage
		cost, _ := table.Price(&deck.Response{
			Model: name, At: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC), CacheWriteHour: u.Cache.Hour,
			Tokens: deck.Tokens{Input: u.Input, Output: u.Output, CacheWrite: u.Write, CacheRead: u.Read},
		})
		if cost == 0 || cost != deck.Dollars(result.USD) {
			t.Errorf("%s costs %v, but Claude Code says %+v", name, cost.USD(), result)
		}
	}
}
