package refusal_test

import (
	"testing"
	"time"

	"deckd/drivers/agent/refusal"
)

func TestAnErrorNamesItsReset(t *testing.T) {
	at := time.Date(2026, 12, 30, 22, 10, 30, 0, time.UTC)
	local := at.Add(48 * time.Hour).Local()
	for text, want := range map[string]string{
		"rate_limit: You've hit your 5-hour limit · resets 11:17pm (UTC)":                     "2026-12-30 23:17",
		"rate_limit: You've hit your 5-hour limit · resets 12am (UTC)":                        "2026-12-31 00:00",
		"rate_limit: You've hit your 5-hour limit · resets 10:09pm (UTC)":                     "2026-12-30 22:09",
		"rate_limit: You've hit your limit · resets 3am (Europe/Berlin)":                      "2026-12-31 02:00",
		"rate_limit: You've hit your weekly limit · resets Jan 2, 3pm (UTC)":                  "2027-01-02 15:00",
		"rate_limit: You've hit your weekly limit · resets Jan 2 at 3pm (UTC)":                "2027-01-02 15:00",
		"You've hit your weekly limit · resets Jan 2, 2027, 3:05pm (Asia/Tokyo)":              "2027-01-02 06:05",
		"You’ve hit your usage limit. Try again at " + local.Format("Jan 2st, 2006 3:04 PM."): "2027-01-01 22:10",
		"You’ve hit your usage limit. Try again later.":                                       "unknown",
		"rate_limit: You've hit your limit · resets 3am (Nowhere/Else)":                       "unknown",
		"rate_limit: You've hit your limit · resets 13pm (UTC)":                               "unknown",
		"HTTP 429: Slow down":                       "unknown",
		"server_error: the server resets 3pm (UTC)": "no limit",
		"The prompt is over the context limit":      "no limit",
	} {
		read, limited := refusal.Read("codex", text, at)
		got := read.Minute.UTC().Format("2006-01-02 15:04")
		if !limited {
			got = "no limit"
		} else if read.Minute.IsZero() {
			got = "unknown"
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
