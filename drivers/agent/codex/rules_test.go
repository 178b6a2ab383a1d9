package codex

import (
	"slices"
	"testing"

	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/jsonl"
)

func TestARequestForMoreThanItsCommandIsBeyondRules(t *testing.T) {
	for more, beyond := range map[string]bool{
		`"environmentId":"local"`: false, `"environmentId":"far"`: true, `"approvalId":"a"`: true,
		`"additionalPermissions":{"network":{"enabled":true}}`: true, `"networkApprovalContext":{"host":"a.test"}`: true,
	} {
		var r appserver.Request
		if err := jsonl.Tolerant([]byte(`{"command":"/bin/bash -lc 'go test'","cwd":"/app/sub",`+more+`}`), &r); err != nil {
			t.Fatal(err)
		}
		if use := proposeCommand(&r, r.Cwd).use; (use.Beyond != "") != beyond || use.Workdir != "/app/sub" || !slices.Equal(use.Targets, []string{"go test"}) {
			t.Errorf("%s gives %+v", more, use)
		}
	}
}
