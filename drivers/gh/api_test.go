package gh

import (
	"strings"
	"testing"
)

func TestRemotesAreReadInEachOfGitsForms(t *testing.T) {
	for address, want := range map[string]string{
		"https://github.com/acme/app.git":         "github.com acme app",
		"https://pat:token@GitHub.com/acme/a.js/": "github.com acme a.js",
		"git@github.com:acme/app.git":             "github.com acme app ssh",
		"work:acme/app":                           "work acme app ssh",
		"ssh://git@ssh.github.com:443/acme/app":   "ssh.github.com acme app ssh",
		"/srv/acme/app.git":                       "",
		"file:///acme/app":                        "",
		"-oProxyCommand:acme/app":                 "",
		"https://example.com/group/team/app":      "",
		"https://github.com/../app":               "",
		"https://github.com/acme/a%3Fb":           "",
	} {
		got := ""
		if r, overSSH, ok := parseRemote(address); ok {
			if got = r.host + " " + r.owner + " " + r.name; overSSH {
				got += " ssh"
			}
		}
		if got != want {
			t.Errorf("%s is %q, want %q", address, got, want)
		}
	}
}

func TestAMissingGhIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := (&repo{ctx: t.Context()}).pull(1); err == nil || !strings.Contains(err.Error(), "install it") {
		t.Fatal(err)
	}
}
