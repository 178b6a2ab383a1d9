package config_test

import (
	"strings"
	"testing"

	"deckd/config"
	"deckd/config/paths"
)

func TestPublicURLIsSpeltAsAnOrigin(t *testing.T) {
	for given, want := range map[string]string{
		"HTTPS://Deck.Example.com:443/": "https://deck.example.com",
		"https://deck.example.com:8443": "https://deck.example.com:8443",
		"https://[FD00:0::1]":           "https://[fd00::1]",
		"http://deck.localhost:80":      "http://deck.localhost",
	} {
		if got, err := config.Load(paths.In(t.TempDir()), map[string]string{"public_url": given}); err != nil || got.PublicURL != want {
			t.Errorf("%s gives %q, %v", given, got.PublicURL, err)
		}
	}
}

func TestBadReachSettingsSayWhy(t *testing.T) {
	for _, c := range []struct{ key, value, why string }{
		{"public_url", "https://example.com/deckd", "under a path"},
		{"public_url", "http://deck.example.com", "unencrypted"},
		{"public_url", "deck.example.com", "such as https://"},
		{"public_url", "https://me:hunter2@example.com", "without a user"},
		{"public_url", "https://bücher.example", "xn--"},
		{"public_url", "https://example.com:70000", "not valid"},
		{"tls.address", "0.0.0.0", "one address"},
		{"tls.name", "dev", "full host name"},
		{"tls.name", "10.0.0.1", "full host name"},
		{"tls.panel_port", "7421", "of their own"},
		{"tls.key", "key.pem", "without tls.cert"},
	} {
		_, err := config.Load(paths.In(t.TempDir()), map[string]string{c.key: c.value})
		if err == nil || !strings.Contains(err.Error(), c.why) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s = %s: %v", c.key, c.value, err)
		}
	}
}
