package alert

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"deckd/actors/deck"
)

func sessionOf(id, name, prompted, code string) deck.SessionDetail {
	return deck.SessionDetail{
		Session: deck.Session{
			ID: id, Agent: "claude", Machine: name, Project: name, Title: prompted, Branch: prompted, Watchdog: deck.Looping,
			Reason: code, LastReply: code, BudgetNote: code, WatchdogNote: code, ToolSummary: code,
		},
		OpenRequests: []deck.Request{{ID: "r1", Kind: deck.PermissionRequest, Tool: name, Summary: code, Danger: true}},
	}
}

func TestTextHoldsOnlyWhatTheSettingAllows(t *testing.T) {
	for kind := range verbs {
		for _, policy := range []deck.AlertPolicy{{}, {Titles: true}, {Titles: true, Details: true}} {
			got := compose([]item{{kind, sessionOf("s", "shop", "PROMPT", "CODE"), nil}}, policy)
			text := fmt.Sprintf("%+v", got)
			if strings.Contains(text, "PROMPT") != policy.Titles || strings.Contains(text, "CODE") != policy.Details || strings.Contains(got.Body, " .") {
				t.Errorf("%+v gives %s", policy, text)
			}
		}
	}
	session := sessionOf("s", "sh\x1b\u202eop\n", "", "")
	got := compose([]item{{deck.AlertBudget, session, nil}, {deck.AlertNeedsYou, session, nil}}, deck.AlertPolicy{})
	if got.Title != "sh op needs you" || got.Body != "claude on sh op asks to use sh op, flagged as dangerous." || got.Sessions != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestTheLongestAlertFitsAPush(t *testing.T) {
	long := strings.Repeat(`"`, 1<<16)
	var items []item
	for i := range 1000 {
		items = append(items, item{deck.AlertNeedsYou, sessionOf(fmt.Sprintf("%0128d", i), long[:512], long[:512], long), nil})
	}
	for _, count := range []int{1, len(items)} {
		if encoded, _ := json.Marshal(compose(items[:count], deck.AlertPolicy{Titles: true, Details: true})); len(encoded) > 3500 {
			t.Errorf("%d sessions take %d bytes", count, len(encoded))
		}
	}
}
