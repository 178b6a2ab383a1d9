package opencode

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/refusal"
)

const aborted = "MessageAbortedError"

// fault is an error as opencode stores it or replies with it.
type fault struct {
	Name, Message string
	Data          struct {
		Message, Path   string
		StatusCode      int
		ResponseHeaders struct {
			RetryAfter string `json:"retry-after"`
		}
	}
}

// keyLike is wide, since deckd does not know the keys that a provider may quote.
var keyLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bbearer \S+|\bsk-[\w*-]+|[\w-]{32,}`) })

// quoted is a provider's message without its stack or a key.
func quoted(text string) string {
	text, _, _ = strings.Cut(text, "\n    at ")
	return strings.TrimRight(deck.Line(keyLike().ReplaceAllString(text, "[hidden]"), 4*deck.SummaryLimit), ".")
}

func clock(t time.Time) string { return t.Local().Format("Jan 2, 15:04 MST") }

func (f *fault) cause() string {
	return cmp.Or(quoted(cmp.Or(f.Data.Message, f.Message)), strings.TrimSpace(f.Name+" "+f.Data.Path))
}

func (f *fault) loggedOut() bool {
	return f.Name == "ProviderAuthError" || f.Data.StatusCode == http.StatusUnauthorized
}

func (f *fault) lacksModel() bool { return strings.Contains(f.Data.Message, "Model not found") }

// explain gives the cause of a turn's failure at some time, and its fix.
func (f *fault) explain(at time.Time) string {
	_, limited := refusal.Read(Name, f.Data.Message, at)
	switch cause := f.cause(); {
	case f.loggedOut(): // Its own message is the likeliest to quote the key.
		return "The provider has refused opencode's login, or it has none; " + loginFix + "."
	case limited || f.Data.StatusCode == http.StatusTooManyRequests:
		wait := "Wait for it to reset"
		if seconds, err := time.ParseDuration(f.Data.ResponseHeaders.RetryAfter + "s"); err == nil {
			wait = "Wait until it resets at " + clock(at.Add(seconds))
		}
		return fmt.Sprintf("The provider's usage limit is reached: %s. %s, choose another model or switch agent.", cause, wait)
	case f.lacksModel():
		return strings.TrimSuffix(cause, "?") + ". Choose another model, or " + loginFix + "."
	case f.Name == "ContextOverflowError":
		return cause + ". Send /compact, or start a new chat."
	case f.Data.StatusCode != 0:
		return fmt.Sprintf("HTTP %d: %s.", f.Data.StatusCode, cause)
	default:
		return cause + "."
	}
}
