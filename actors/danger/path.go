package danger

import (
	"path"
	"regexp"
	"strings"
)

// A rule's pattern sees a clean, lowercase path with forward slashes.
var sensitive = []struct {
	reason  string
	pattern *regexp.Regexp
}{
	{"changes SSH keys or settings", regexp.MustCompile(`(^|/)(\.ssh(/|$)|(authorized_keys|id_(rsa|dsa|ecdsa|ed25519))$)`)},
	{"changes credentials", regexp.MustCompile(
		`(^|/)(\.(aws|gnupg|kube|azure|config/(gh|gcloud))(/|$)|(\.(netrc|git-credentials|pgpass|pypirc)|\.docker/config\.json)$)`)},
	{"changes a shell profile", regexp.MustCompile(
		`(^|/)(\.(profile|bashrc|bash_(profile|login|logout|aliases)|z(shrc|shenv|profile|login|logout)|t?cshrc|kshrc|envrc)$|\.config/fish/)`)},
	{"changes system files", regexp.MustCompile(
		`^((/private)?/etc|/usr|/s?bin|/lib(32|64)?|/boot|/sys|/proc/(sys|sysrq-trigger)|/system|/library|[a-z]:/windows)(/|$)`)},
	{"changes git hooks or settings", regexp.MustCompile(
		`(^|/)(\.git/((modules|worktrees)/.+/)?(hooks(/|$)|config$)|\.gitconfig$|\.config/git/config$)`)},
	{"changes what starts by itself", regexp.MustCompile(
		`(^|/)(\.config/(systemd|autostart)|library/launch(agents|daemons)|var/spool/cron|start menu/programs/startup)/`)},
	{"changes an agent's settings", regexp.MustCompile(
		`(^|/)(\.claude/(settings[^/]*\.json$|\.credentials\.json$|hooks/|plugins/)|\.(claude|mcp)\.json$|managed-settings\.json$|` +
			`\.codex/(config\.toml$|hooks\.json$|auth\.json$|rules/)|opencode\.jsonc?$|(\.|\.config/)opencode/plugins?/|` +
			`\.gemini/((settings|trustedfolders|oauth_creds)\.json$|policies/|extensions/)|\.(config|local/state|local/share)/deckd(/|$))`)},
}

// sourceFolder is where containers and some systems keep ordinary projects and homes.
var sourceFolder = regexp.MustCompile(`^/usr/((local/)?src|home)/`)

// Path returns short reasons to be careful with a change to a file. It judges the name alone and follows no link.
func Path(file string) []string {
	file = path.Clean(strings.ToLower(strings.ReplaceAll(file, `\`, "/")))
	file = sourceFolder.ReplaceAllString(file, "/src/")
	file = strings.Replace(file, ".local/share/deckd/worktrees/", "src/", 1) // They hold projects, and nothing of deckd's own.
	var reasons []string
	for _, rule := range sensitive {
		if rule.pattern.MatchString(file) {
			reasons = append(reasons, rule.reason)
		}
	}
	return reasons
}
