package rules

import (
	"os"
	"path/filepath"
	"testing"

	"deckd/actors/deck"
)

func TestAccessRulesOnACall(t *testing.T) {
	r := &Rules{disk: disk{func(string) (top, project string) { return "", "" }}}
	dir, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	use := func(kind deck.UseKind, targets ...string) *deck.Use {
		return &deck.Use{Kind: kind, Targets: targets, Folder: dir}
	}
	asks := new(deck.Request)
	for _, c := range []struct {
		access  deck.Access
		use     *deck.Use
		request *deck.Request
		want    deck.Verdict
	}{
		{deck.EditAccess, use(deck.UseEdit, "new/a.go"), asks, deck.RuleAllows},
		{deck.EditAccess, use(deck.UseEdit, "a.go", filepath.Join(outside, "a.go")), asks, ""},
		{deck.EditAccess, use(deck.UseEdit, "link/a.go"), asks, ""},
		{deck.EditAccess, use(deck.UseEdit, "opencode.json"), asks, ""},
		{deck.EditAccess, use(deck.UseEdit, ".git"), asks, ""},
		{deck.EditAccess, use(deck.UseShell, "ls"), asks, ""},
		{deck.EditAccess, nil, asks, ""},
		{deck.AskAccess, use(deck.UseEdit, "a.go"), asks, ""},
		{"", use(deck.UseEdit, "a.go"), asks, ""},
		{deck.ReadAccess, use(deck.UseShell, "git log"), asks, deck.RuleAllows},
		{deck.ReadAccess, use(deck.UseShell, "git log"), &deck.Request{Danger: true}, deck.RuleDenies},
		{deck.ReadAccess, use(deck.UseShell, "git push"), nil, deck.RuleDenies},
		{deck.ReadAccess, use(deck.UseRead, "a.go"), nil, deck.RuleAllows},
		{deck.ReadAccess, use(deck.UseRead, ".env"), asks, deck.RuleDenies},
		{deck.ReadAccess, use(deck.UseEdit, "a.go"), nil, deck.RuleDenies},
		{deck.ReadAccess, use(deck.UseFetch, "https://example.com"), nil, deck.RuleDenies},
		{deck.ReadAccess, use(deck.UseMCP, "deckd/get_task"), asks, deck.RuleAllows},
		{deck.ReadAccess, use(deck.UseMCP, "mail/send"), nil, deck.RuleDenies},
		{deck.ReadAccess, nil, asks, deck.RuleDenies},
	} {
		if got := r.JudgeAccess(c.access, dir, c.use, c.request); got.Verdict != c.want {
			t.Errorf("%q on %+v with %+v: %+v, want %q", c.access, c.use, c.request, got, c.want)
		}
	}
}
