// Package corpus writes Claude Code transcripts whose true totals are known. The same size and seed give the same bytes.
//
// It holds what makes readers miscount: a response spread over rows that each repeat its usage, some with a
// placeholder output count; forks that copy rows; subagents; errors with no model; tool output that quotes a
// row; lines of up to 2 MB; and torn last lines.
package corpus

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"deckd/actors/deck"
)

// Truth is what a corpus holds. A response that a fork copies belongs to the session that it was copied from.
type Truth struct {
	Total     Sum            `json:"total"`
	ByModel   map[string]Sum `json:"by_model"`
	ByDay     map[string]Sum `json:"by_day"` // in UTC
	BySession map[string]Sum `json:"by_session"`
	ByProject map[string]Sum `json:"by_project"`
	// Marks has for each session a word that is in its last prompt and nowhere else.
	Marks map[string]string `json:"marks"`

	Bytes     int64 `json:"bytes"`
	TextBytes int64 `json:"text_bytes"` // of prompts and replies, copies left out
	Files     int   `json:"files"`
	Torn      int   `json:"torn"`
	Forks     int   `json:"forks"`
	Subagents int   `json:"subagents"`
}

// Sum adds up responses.
type Sum struct {
	deck.Tokens
	CacheWriteHour int64 `json:"cache_write_hour_tokens"`
	Responses      int64 `json:"responses"`
}

func (s Sum) plus(more Sum) Sum {
	tokens := deck.Tokens{Input: s.Input + more.Input, Output: s.Output + more.Output, CacheWrite: s.CacheWrite + more.CacheWrite, CacheRead: s.CacheRead + more.CacheRead}
	return Sum{tokens, s.CacheWriteHour + more.CacheWriteHour, s.Responses + more.Responses}
}

// Start is the first of the thirty days on which sessions begin.
var Start = time.Date(2026, time.September, 1, 0, 0, 0, 0, time.UTC)

const (
	sonnet = "claude-sonnet-4-5-20250929"
	opus   = "claude-opus-4-5-20251101"
	haiku  = "claude-haiku-4-5-20251001"
)

var (
	projects = []string{
		"checkout", "admin-ui", "ops.prod", "ios_shell", "ranking", "user guide", "결제서버", "订单服务", "señales", "gateway", "cron-jobs", "labelling",
	}
	branches    = []string{"main", "main", "main", "develop", "fix/upload-retry", "feature/dark-mode"}
	notInFolder = regexp.MustCompile(`[^A-Za-z0-9]`)
)

// clockTick is more than the step of the clock that stamps new files.
const clockTick = 15 * time.Millisecond

type generator struct {
	*writer
	dir      string
	size     int64
	truth    *Truth
	openings map[string]*opening // the latest of each project
}

// Write fills dir, which stands for CLAUDE_CONFIG_DIR, with a little over size bytes.
func Write(dir string, size int64, seed uint64) (*Truth, error) {
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Mkdir(filepath.Join(dir, "projects"), 0o700)); err != nil {
		return nil, fmt.Errorf("the totals hold only for a new folder: %w", err)
	}
	g := generator{
		writer: newWriter(rand.New(rand.NewPCG(seed, 0))), dir: dir, size: size, openings: map[string]*opening{},
		truth: &Truth{ByModel: map[string]Sum{}, ByDay: map[string]Sum{}, BySession: map[string]Sum{}, ByProject: map[string]Sum{}, Marks: map[string]string{}},
	}
	for g.truth.Bytes < size {
		if err := g.writeSession(); err != nil {
			return nil, err
		}
	}
	return g.truth, nil
}

func (g *generator) writeSession() error {
	own := thread{
		session: g.uuid(), cwd: "/srv/code/" + pick(g.writer, projects...), branch: pick(g.writer, branches...),
		model: pick(g.writer, sonnet, sonnet, sonnet, sonnet, sonnet, sonnet, opus, opus, opus, haiku),
		now:   Start.Add(time.Duration(g.Int64N(int64(30 * 24 * time.Hour)))),
	}
	stem := filepath.Join(g.dir, "projects", notInFolder.ReplaceAllString(own.cwd, "-"), own.session)
	source := g.openings[own.cwd]
	forks := source != nil && g.chance(0.12)
	if forks {
		time.Sleep(time.Until(source.made.Add(clockTick))) // Only the age of their files tells a copy from its source.
	}
	t, err := g.create(stem+".jsonl", own)
	if err != nil {
		return err
	}
	if forks {
		t.copy(source)
	}
	g.openings[own.cwd] = t.open()
	for turns := min(int(math.Exp(1.7+g.NormFloat64())), 200); turns > 1 && g.truth.Bytes < g.size && err == nil; turns-- {
		if t.turn(); g.chance(0.05) {
			err = g.subagent(stem, t.thread)
		}
	}
	t.finish()
	return errors.Join(err, t.close())
}

func (g *generator) subagent(stem string, parent thread) error {
	parent.agent, parent.model = fmt.Sprintf("a%016x", g.Uint64()), haiku
	t, err := g.create(filepath.Join(stem, "subagents", "agent-"+parent.agent+".jsonl"), parent)
	if err != nil {
		return err
	}
	g.truth.Subagents++
	t.turn()
	return t.close()
}

func (truth *Truth) bill(t *thread, used Sum) {
	truth.Total = truth.Total.plus(used)
	add := func(sums map[string]Sum, key string) { sums[key] = sums[key].plus(used) }
	add(truth.ByModel, t.model)
	add(truth.ByDay, t.now.Format(time.DateOnly))
	add(truth.BySession, t.session)
	add(truth.ByProject, t.cwd)
}
