package command

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"deckd/actors/deck"
)

// ofGit would point git at the repository that deckd was started from, or may hold a credential helper's token.
var ofGit = []string{"GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE=", "GIT_CONFIG_COUNT=", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "GIT_CONFIG_PARAMETERS="}

var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^DECKD_|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|WEBHOOK|^OP_SESSION|^BW_SESSION|_PWD$|CUSTOM_HEADERS|OTLP_.*HEADERS|` +
		`(TOKEN|KEY|AUTH|AUTHORIZATION)(_|$)|(^|_)(TOKENS|KEYS|PASS|PAT|DSN|JWT|COOKIE|BEARER|CREDS)(_|$)`)
})

// secretValue knows a password in a URL or a connection string, a private key, and the tokens of the large providers.
var secretValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`://[^/\s@]*:[^\s@]+@|(?i:\b(password|pwd|accountkey|api_?key|token)=)|PRIVATE KEY-----|` +
		`(^|[\s=:/])(sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abps]-|npm_|hf_|AKIA|AIza|eyJ)[\w.-]{16,}`)
})

// WithoutSecrets returns an environment for code that an agent has written. keep names exceptions, and may use *.
func WithoutSecrets(env, keep []string) []string {
	return slices.DeleteFunc(append([]string{}, env...), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		kept := slices.ContainsFunc(keep, func(pattern string) bool {
			matches, _ := path.Match(pattern, name) // The config has checked it.
			return matches
		})
		// These are folders, whose names can look like anything.
		if kept || name == "PATH" || name == "HOME" || name == "TMPDIR" {
			return false
		}
		return deck.Among(ofGit)(variable) || secretName().MatchString(strings.ToUpper(name)) || secretValue().MatchString(value)
	})
}
