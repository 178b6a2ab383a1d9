package config_test

import (
	"reflect"
	"strings"
	"testing"

	"deckd/actors/deck"
)

func TestPricesKeepTheirModelsIDs(t *testing.T) {
	got, err := load(t, `
[[prices]]
model = "ollama/qwen3.5:32b"
input = 0
output = 0
tier = "standard"

[[prices]]
model = "gpt-5.5"
tier = "flex"
from = 2026-06-01
input = 2.5
output = 15

[[prices]]
model = "gpt-5.5"
tier = "flex"
from = "2026-06-01"
above = 272_000
input = 5
output = 22.5
cache_read = 0
`, nil)
	want := []deck.Price{
		{Model: "ollama/qwen3.5:32b"},
		{Model: "gpt-5.5", Tier: "flex", From: "2026-06-01", Input: 2.5, Output: 15},
		{Model: "gpt-5.5", Tier: "flex", From: "2026-06-01", Above: 272_000, Input: 5, Output: 22.5, CacheRead: new(0.0)},
	}
	if err != nil || !reflect.DeepEqual(got.Prices, want) {
		t.Fatalf("got %+v, %v", got.Prices, err)
	}
}

func TestABadPriceIsNamedWithItsCause(t *testing.T) {
	const sound = "[[prices]]\nmodel = 'a.b'\ninput = 1\noutput = 2\n"
	for text, cause := range map[string]string{
		"[prices.'a.b']\ninput = 1":            "under a line [[prices]]",
		"prices = [1]":                         "price 1: it needs model",
		"[[prices]]\nmodel = 'a.b'\ninput = 1": `price 1, of "a.b": it needs input and output`,
		sound + "cache_read = -1":              `cache_read is "-1"; use a number`,
		sound + "cache_read = nan":             `cache_read is "NaN"`,
		sound + "cache_read = inf":             `cache_read is "+Inf"`,
		sound + "cache_write = '$3'":           `cache_write is "$3"`,
		sound + "cached = 1":                   `unknown key "cached"`,
		sound + "tier = 'turbo'":               "use one of standard, fast",
		sound + "from = '2026-02-30'":          "use a day",
		sound + "from = 2026-02-01T10:00:00Z":  "use a day",
		sound + "above = '200k'":               "whole number",
		sound + "above = 200000":               "shorter prompts need a price too",
		sound + sound:                          `price 2, of "a.b": it repeats price 1`,
	} {
		if _, err := load(t, text, nil); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "config.toml") {
			t.Errorf("%q gave %v, want %q", text, err, cause)
		}
	}
}
