package claude

import (
	"os"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

// maxHeard bounds the windows whose last figures are remembered: two for each session.
const maxHeard = 4096

// A plan's windows, in minutes.
const fiveHours, sevenDays = 5 * 60, 7 * 24 * 60

// statusLines takes what Claude Code gives its status line, which the relay passes on.
type statusLines struct {
	limits agent.Limits

	mu    sync.Mutex
	heard map[sessionWindow]figures
}

type sessionWindow struct {
	session string
	minutes int
}

// figures stay the same until a session has had another response.
type figures struct {
	apiMillis, used, resetsAt float64
}

type statusLine struct {
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cost       struct {
		USD       float64 `json:"total_cost_usd"`
		APIMillis float64 `json:"total_api_duration_ms"`
	} `json:"cost"`
	ContextWindow struct {
		Size int `json:"context_window_size"`
	} `json:"context_window"`
	Limits struct {
		FiveHour statusWindow `json:"five_hour"`
		SevenDay statusWindow `json:"seven_day"`
	} `json:"rate_limits"`
}

type statusWindow struct {
	Used     *float64 `json:"used_percentage"`
	ResetsAt float64  `json:"resets_at"`
}

// translate gives only facts, and from a source that neither creates a session nor counts as a sign of life.
func (s *statusLines) translate(hook deck.Hook) (deck.Report, error) {
	const maxUSD = 1e6
	var line statusLine
	if jsonl.Tolerant(hook.Payload, &line) != nil || !deck.ValidID(line.Session) {
		return deck.Report{}, deck.Errorf(deck.Invalid, "a status line's payload must be a JSON object with a session_id")
	}
	if s != nil {
		s.record(hook, &line, fiveHours, line.Limits.FiveHour)
		s.record(hook, &line, sevenDays, line.Limits.SevenDay)
	}
	facts := deck.Facts{ContextWindow: max(line.ContextWindow.Size, 0)}
	if line.Cost.USD > 0 && line.Cost.USD < maxUSD {
		facts.AgentCost = deck.Dollars(line.Cost.USD)
	}
	return deck.Report{Session: line.Session, Events: []deck.Event{{Kind: deck.KindFacts, At: hook.At, Source: deck.FromStatus, Facts: facts}}}, nil
}

// record leaves out repeats: an idle session redraws its line with figures that another session has since overtaken.
func (s *statusLines) record(hook deck.Hook, line *statusLine, minutes int, window statusWindow) {
	key, now := sessionWindow{line.Session, minutes}, figures{apiMillis: line.Cost.APIMillis}
	if window.Used != nil {
		now.used, now.resetsAt = *window.Used, window.ResetsAt
	}
	s.mu.Lock()
	before, known := s.heard[key]
	if s.heard == nil || !known && len(s.heard) >= maxHeard {
		s.heard = map[sessionWindow]figures{}
	}
	s.heard[key] = now
	s.mu.Unlock()
	if window.Used == nil || known && before == now {
		return
	}
	at := hook.At
	// The first figures from a session may be hours old. They came with a response, so no later than its last write.
	if !known && hook.Local {
		if info, err := os.Stat(watch.LocalPath(line.Transcript)); err == nil && info.ModTime().Before(at) {
			at = info.ModTime()
		}
	}
	s.limits.Record(deck.LimitReading{Agent: Name, Minutes: minutes, UsedPercent: now.used, ResetsAt: time.Unix(int64(now.resetsAt), 0), ReadAt: at})
}
