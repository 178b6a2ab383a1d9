package prices

import (
	"math"
	"testing"
	"time"

	"deckd/actors/deck"
)

const unpriced = -1

func on(day string) time.Time { return time.Unix(dayStart(day), 0) }

// response has 1,000 input and 100 output tokens, and so many read from the cache.
func response(model, tier, day string, read int64) *deck.Response {
	return &deck.Response{Model: model, Tier: tier, At: on(day), Tokens: deck.Tokens{Input: 1000, Output: 100, CacheRead: read}}
}

func want(t *testing.T, table *Table, r *deck.Response, usd float64) {
	t.Helper()
	cost, known := table.Price(r)
	if known != (usd != unpriced) || known && cost != deck.Dollars(usd) {
		t.Errorf("%+v costs %v (known: %v), want %v", *r, cost.USD(), known, usd)
	}
}

func TestListedPrices(t *testing.T) {
	table := New(nil)
	for _, c := range []struct {
		model, tier, day string
		read             int64
		usd              float64
	}{
		{"claude-opus-5-6", "", "2027-01-01", 10_000, 0.008},
		{"claude-opus-5-6", "", "2027-01-01", 900_000, 0.186},
		{"claude-opus-5-6", "fast", "2027-01-01", 10_000, 0.016},
		{"claude-opus-5-6", "batch", "2027-01-01", 10_000, 0.004},
		{"claude-opus-5-6", "priority", "2027-01-01", 0, unpriced},
		{"claude-sonnet-5-6", "fast", "2027-01-01", 0, unpriced},
		{"claude-sonnet-4-5", "", "2026-01-01", 199_000, 0.0642},
		{"claude-sonnet-4-5", "", "2026-01-01", 199_001, 0.1276506},
		{"claude-opus-4-6", "", "2026-03-12", 300_000, 0.31375},
		{"claude-opus-4-6", "", "2026-03-13", 300_000, 0.1575},
		{"claude-opus-4-6", "fast", "2026-03-12", 300_000, unpriced},
		{"claude-sonnet-5-5", "", "2026-10-06", 10_000, 0.005},
		{"claude-sonnet-5-5", "", "2026-10-07", 10_000, 0.004},
		{"claude-haiku-5-5", "", "2027-01-01", 100_000, 0.00575},
		{"gpt-6.2-sol", "", "2027-01-01", 271_000, 0.0301},
		{"gpt-6.2-sol", "", "2027-01-01", 300_000, 0.0655},
		{"gpt-6.2-sol", "priority", "2027-01-01", 300_000, 0.131},
		{"gpt-6.2-sol", "ultrafast", "2027-02-28", 0, 0.009},
		{"gpt-6.2-sol", "ultrafast", "2027-03-01", 0, 0.018},
		{"gpt-6.2-sol", "scale", "2027-01-01", 0, unpriced},
		{"gpt-5.5", "fast", "2027-01-01", 0, 0.02},
		{"gpt-5.5", "fast", "2027-01-01", 300_000, unpriced},
		{"gpt-5.6-luna", "fast", "2026-07-29", 0, unpriced},
		{"gpt-5-pro", "", "2027-01-01", 0, 0.027},
		{"gpt-5-pro", "", "2027-01-01", 1, unpriced},
		{"gemini-3.8-flash", "", "2027-01-01", 0, 0.00225},
		{"claude-opus-5-6", "", "2027-01-01", math.MaxInt64 / 2, unpriced},
	} {
		want(t, table, response(c.model, c.tier, c.day, c.read), c.usd)
	}
	want(t, table, &deck.Response{Model: "claude-opus-5-6", Tokens: deck.Tokens{CacheWrite: 3000}, CacheWriteHour: 1000, WebSearches: 2}, 0.038)
}

func TestUSOnlyInferenceCostsATenthMore(t *testing.T) {
	r := response("claude-opus-5-6", "", "2027-01-01", 10_000)
	r.USOnly = true
	if cost, _ := New(nil).Price(r); cost != deck.Dollars(0.0088) {
		t.Errorf("it costs %v", cost.USD())
	}
}

func TestAnIDNeverBecomesThatOfAnotherModel(t *testing.T) {
	table := New(nil)
	for name, ids := range map[string][]string{
		"claude-sonnet-4-5": {
			"claude-sonnet-4-5-20250929", "claude-sonnet-4-5-20250929[1m]", "Claude-Sonnet-4-5[1M]", "claude-sonnet-4-5@20250929", "claude-sonnet-4-5@default",
			"us.anthropic.claude-sonnet-4-5-20250929-v1:0", "amazon-bedrock/anthropic.claude-sonnet-4-5-v1", "openrouter/anthropic/claude-sonnet-4.5",
			"arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-sonnet-4-5-20250929-v1:0",
		},
		"claude-3-5-sonnet": {"claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet-latest"},
		"gpt-4o":            {"openai/gpt-4o-2024-08-06"},
		"gpt-4o-2024-05-13": {"azure/gpt-4o-2024-05-13"},
		"": {
			"claude-sonnet-4-9", "claude-sonnet-4-5-6", "claude-sonnet-4-99999999", "claude-opus-5-6-fast", "claude-opus", "opus", "gpt-5.9", "gpt-5-turbo",
			"gpt-5-latest", "ollama/gpt-5", "my-claude-opus-5", "openai/", "<synthetic>", "claude-opus-5@x",
		},
	} {
		for _, id := range ids {
			list := table.List(id)
			_, known := table.Price(response(id, "", "2027-01-01", 0))
			if known != (name != "") || known != (len(list) > 0) || known && list[0].Model != name {
				t.Errorf("%q has the prices %+v, want those of %q", id, list, name)
			}
		}
	}
}

func TestTheListIsSound(t *testing.T) {
	list := New(nil).List("")
	for i, p := range list {
		if _, err := time.Parse(time.DateOnly, p.From); p.From != "" && err != nil || p.Source == "" || p.Checked == "" || p.Input <= 0 || p.Output < p.Input {
			t.Errorf("%+v lacks something", p)
		}
		if q := list[max(i-1, 0)]; i > 0 && q.Model == p.Model && q.Tier == p.Tier && q.From == p.From && q.Above == p.Above {
			t.Errorf("%+v is listed twice", p)
		}
		if all := spellings(p.Model); len(all) > 1 && p.Model != "gpt-4o-2024-05-13" {
			t.Errorf("%q is not in its plainest spelling", p.Model)
		}
	}
}

func TestOverrides(t *testing.T) {
	table := New([]deck.Price{
		{Model: "ollama/qwen3.5:32b"},
		{Model: "Acme/Coder-1.5", From: "2026-06-01", Input: 1, Output: 10},
		{Model: "claude-sonnet-4-5", Input: 1, Output: 10, CacheRead: new(0.1)},
		{Model: "claude-sonnet-4-5-20250929", From: "2026-09-01", Input: 2, Output: 10},
		{Model: "claude-sonnet-5-5", From: "2026-10-01", Input: 1, Output: 10, CacheRead: new(1.0)},
		{Model: "gpt-5.5", Tier: "priority", Input: 1, Output: 10, CacheRead: new(0.1)},
	})
	want(t, table, response("ollama/qwen3.5:32b", "", "2027-01-01", 500), 0)
	want(t, table, response("Acme/Coder-1.5", "", "2026-06-01", 0), 0.002)
	want(t, table, response("Acme/Coder-1.5", "", "2026-05-31", 0), unpriced)
	want(t, table, response("Acme/Coder-1.5", "", "2026-06-01", 1), unpriced)
	want(t, table, response("claude-sonnet-4-5-20250929", "", "2026-08-31", 300_000), 0.032)
	want(t, table, response("anthropic.claude-sonnet-4-5-20250929-v1:0", "", "2026-09-01", 0), 0.003)
	want(t, table, response("claude-sonnet-4-5", "", "2026-09-01", 0), 0.002)
	want(t, table, response("claude-sonnet-5-5", "", "2026-09-30", 10_000), 0.005)
	want(t, table, response("claude-sonnet-5-5", "", "2026-12-01", 10_000), 0.012)
	want(t, table, response("gpt-5.5", "fast", "2027-01-01", 300_000), 0.032)
	want(t, table, response("gpt-5.5", "", "2027-01-01", 0), 0.008)
	if first, again := New(nil).Fingerprint(), New(nil).Fingerprint(); first != again || first == table.Fingerprint() {
		t.Errorf("the fingerprints are %s, %s and, with overrides, %s", first, again, table.Fingerprint())
	}
}

func BenchmarkPrice(b *testing.B) {
	table, r := New(nil), response("claude-sonnet-4-5-20250929", "", "2026-08-01", 50_000)
	for b.Loop() {
		table.Price(r)
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		New(nil).Fingerprint()
	}
}
