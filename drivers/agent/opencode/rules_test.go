package opencode

import (
	"slices"
	"testing"
)

func TestARequestForMoreThanItsCommandIsBeyondRules(t *testing.T) {
	for permission, beyond := range map[string]bool{"bash": false, "external_directory": true, "doom_loop": true} {
		use := translate(t, `"type":"asked","call":{"tool":"bash","input":{"command":"ls","workdir":"/etc"}},`+
			`"request":{"id":"per_1","directory":"/app","command":"ls -l","permission":"`+permission+`"}`)[0].Use
		if (use.Beyond != "") != beyond || use.Folder != "/app" || use.Workdir != "/etc" || !slices.Equal(use.Targets, []string{"ls -l"}) {
			t.Errorf("%s gives %+v", permission, use)
		}
	}
}
