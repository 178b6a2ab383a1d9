// Package redact takes credentials out of a text that is to leave the machine. It goes by their shapes.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// Mark stands in for a credential.
const Mark = "[redacted]"

// shortestSecret keeps a stand-in for a key, such as "ollama", from blotting out a word.
const shortestSecret = 8

// A shape hides its group named secret, or else all that it matches.
type shape struct {
	*regexp.Regexp
	// harmless, if set, spares a match.
	harmless func(match string) bool
}

const (
	keyKind    = `[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----`
	quote      = `\\{0,3}["']`
	secretName = `(?i:(?:secret|passw(?:or)?d|passphrase|credential|token|(?:api|access|private|account)[_-]?key)[\w.-]{0,40}|[_.-](?:key|pwd|pass|pat|auth|dsn|jwt)(?:_?\d+)?|\b(?:pwd|auth))` +
		`|[a-z]Key|KEY(?:_\w{1,40})?|PASS`
	value = `(?P<secret>\\"(?:[^\\\n]|\\[^"\n])*(?:\\")?|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|[^\s=]\S*)`
)

var shapes = sync.OnceValue(func() []shape {
	re := regexp.MustCompile
	return []shape{
		{Regexp: re(`(?s)-----BEGIN ` + keyKind + `.*?-----END ` + keyKind)},
		// What is left of a key whose other end was cut off, in a diff, in JSON or beside line numbers.
		{Regexp: re(`-----BEGIN ` + keyKind + `(?:(?:\\[rn]|[\s\d→+-]){1,16}[A-Za-z0-9+/=]{8,})+`)},
		{Regexp: re(`[A-Za-z0-9+/=]+(?:\\[rn]|[\s\d→+-]){0,16}-----END ` + keyKind)},
		{re(`[A-Za-z0-9+/]{60,}={0,2}`), func(match string) bool { return !looksRandom(match) }},
		{Regexp: re(`eyJ[\w-]{8,}\.[\w-]+(?:\.[\w-]*)*`)},
		{Regexp: re(`(?:\b|_|\\[nrt]|%[0-9A-F]{2})(?P<secret>(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza|GOCSPX-|gsk_|xai-|pypi-AgE|tskey-|dop_v1_|shpat_|lin_api_|AGE-SECRET-KEY-)[\w-]{16,}` +
			`|(?:npm|hf|r8)_[A-Za-z0-9]{20,}|(?:ya29|hvs)\.[\w.-]{20,}|SG\.[\w-]{16,}\.[\w-]+|A[KS]IA[A-Z0-9]{16})`)},
		{Regexp: re(`deck_[A-Z2-7]{26}`)},
		{Regexp: re(`#(?:/?\w+/)?(?:login|pair|code)=(?P<secret>[\w-]{6,})`)},
		{Regexp: re(`(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]+)`)},
		{Regexp: re(`(?i)(?:authorization|cookie)(?:` + quote + `)?\]?[ \t]*(?:[:=][ \t]*(?:` + quote + `)?|,[ \t]*` + quote + `)(?P<secret>[^\s"'\\](?:[^\n"'\\]|="[^"\n]*")*)`)},
		{Regexp: re(`(?i)\bbearer[ \t]+(?P<secret>[\w.~+/=-]{16,})`)},
		{Regexp: re(`://[^\s/:"']*:(?P<secret>[^\s/"']+|[^\s\d"'@][^\s"'@]{0,200})@`)},
		{Regexp: re(`://(?P<secret>[\w-]{20,})@`)},
		{Regexp: re(`\bcurl\b[^\n]{0,400}? (?:-u ?|--user[ =])["']?[^\s:]+:(?P<secret>[^\s"']+)`)},
		{Regexp: re(`\b(?:(?:mysql\w*|mariadb)\b[^\n|;&]{0,200}? -p|(?:sshpass|docker login\b[^\n|;&]{0,200}?) -p ?|redis-cli\b[^\n|;&]{0,200}? -a )` + value)},
		{re(`(?i)\b(?:password|passphrase|api key|token|secret) is:? (?P<secret>\S{6,})`), func(match string) bool { return !strings.ContainsAny(match, "0123456789") }},
		{re(`--[\w-]{0,20}(?:password|passphrase|secret|token|api-key)[ \t]+` + value), isNoValue},
		{re(`(?:` + secretName + `)(?:` + quote + `)?\]?[ \t]*(?::=|=>|[:=])[ \t]*` + value), isNoValue},
	}
})

// looksRandom tells base64 from a path or a hash in hex.
func looksRandom(text string) bool {
	capitals := 0
	for _, c := range []byte(text) {
		if c >= 'A' && c <= 'Z' {
			capitals++
		}
	}
	return capitals > len(text)/6 && text != strings.ToUpper(text)
}

// noValue knows code that only names a secret, a count of tokens, and the lines of a test run.
var noValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:tokens["']?\s*[:=]\s*\d|tokeniz)|^PASS: |[:=>] [A-Za-z_][\w.]*[(\[]\S*$|[:= ](?:["']?\$(?:[A-Z_]+|\{\w+\}|\(\w+)["']?|""|''|--\S+|[{\[]|(?i:true|false|null|nil|none|str|string))[,;)]*$`)
})

func isNoValue(match string) bool { return noValue().MatchString(match) }

// Text returns a text without its credentials, and how many there were. secrets are hidden whatever their shape.
func Text(text string, secrets ...string) (string, int) {
	before := strings.Count(text, Mark)
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, Mark)
		}
	}
	text = widenCuts(text)
	for _, s := range shapes() {
		text = s.hide(text)
	}
	return text, max(0, strings.Count(text, Mark)-before)
}

func (s shape) hide(text string) string {
	group := 2 * max(0, s.SubexpIndex("secret"))
	var out strings.Builder
	done := 0
	for _, at := range s.FindAllStringSubmatchIndex(text, -1) {
		if s.harmless == nil || !s.harmless(text[at[0]:at[1]]) {
			out.WriteString(text[done:at[group]] + Mark)
			done = at[group+1]
		}
	}
	return out.String() + text[done:]
}

// cuts finds where deckd or an agent has clipped a text, with the word before and the rest of the line after.
// Half of a secret has no shape to know it by, and its name may have gone with the cut.
var cuts = sync.OnceValues(func() (middle, end *regexp.Regexp) {
	return regexp.MustCompile(`\S*(?:\n…\n|…\d+ (?:tokens|chars) truncated…|\n*\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.\n*)[^\n]{0,200}\S*`),
		regexp.MustCompile(`(?m)\S*[\d_:/=-]\S*…$`)
})

func widenCuts(text string) string {
	middle, end := cuts()
	return end.ReplaceAllString(middle.ReplaceAllString(text, "\n…\n"), "…")
}
