package git

import "testing"

func TestARemoteIsTheSameHoweverItIsReachedAndHasNoCredentials(t *testing.T) {
	for want, urls := range map[string][]string{
		"example.com/acme/shop": {
			"https://example.com/acme/shop", "https://me:p@ss@Example.com:8443/acme/shop.git/", "git@example.com:acme/shop.git",
			"ssh://git@example.com:22/acme/shop.git", "https://example.com/acme/shop.git?token=secret",
		},
		"": {"", "/srv/shop.git", "../shop", "file:///srv/shop", `C:\src\shop`, "https://me:secret@example.com"},
	} {
		for _, url := range urls {
			if got := plainRemote(url); got != want {
				t.Errorf("%q is %q, want %q", url, got, want)
			}
		}
	}
}
