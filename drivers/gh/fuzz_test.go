package gh

import (
	"regexp"
	"strings"
	"testing"
)

func FuzzARemoteNamesOnlyARepository(f *testing.F) {
	for _, seed := range []string{"git@github.com:a/b.git", "https://u:p@GitHub.com:443/a/b/", "ssh://-o/a/b", "https://h/a/%2e%2e", "/srv/a"} {
		f.Add(seed)
	}
	form := regexp.MustCompile(`^[\w.][\w.-]*/[\w.-]+/[\w.-]+$`)
	f.Fuzz(func(t *testing.T, address string) {
		r, _, ok := parseRemote(address)
		if name := r.host + "/" + r.owner + "/" + r.name; ok && (!form.MatchString(name) || strings.Contains(name+"/", "/../")) {
			t.Errorf("it names %q", name)
		}
	})
}
