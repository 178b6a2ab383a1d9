package usage

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/corpus"
	"deckd/bench/lab"
	"deckd/drivers/store/storetest"
)

func TestMain(m *testing.M) { lab.Main(m) }

func report(l *lab.Lab, by deck.Grouping) deck.UsageReport {
	l.T.Helper()
	return lab.JSON[deck.UsageReport](l, "usage", "--json", "--tz", "UTC", "--by", string(by))
}

func wantRows(l *lab.Lab, by deck.Grouping, want map[string]corpus.Sum) {
	l.T.Helper()
	got := map[string]corpus.Sum{}
	for _, row := range report(l, by).Rows {
		got[row.Key] = corpus.Sum{Tokens: row.Tokens, Responses: row.Responses, CacheWriteHour: want[row.Key].CacheWriteHour}
	}
	if !maps.Equal(got, want) {
		l.T.Errorf("by %s:\n got %+v\nwant %+v", by, got, want)
	}
}

func wantTruth(l *lab.Lab, truth *corpus.Truth) {
	l.T.Helper()
	wantRows(l, deck.ByAgent, map[string]corpus.Sum{"claude": truth.Total})
	wantRows(l, deck.ByDay, truth.ByDay)
	wantRows(l, deck.ByModel, truth.ByModel)
	wantRows(l, deck.ByProject, truth.ByProject)
	wantRows(l, deck.BySession, truth.BySession)
	for session, mark := range truth.Marks {
		if hits := lab.Call(l, ops.SearchHistory, ops.HistoryQuery{Words: mark}); len(hits) != 1 || hits[0].ID != session {
			l.T.Errorf("a search for %s finds %+v, want %s", mark, hits, session)
		}
	}
}

func TestTotalsEqualTheTruthAndOutliveTheirFiles(t *testing.T) {
	t.Parallel()
	for _, run := range []struct {
		store string
		seed  uint64
	}{{"sqlite", 4}, {"sqlite", 22}, {"postgres", 60}, {"postgres", 84}} {
		t.Run(fmt.Sprint(run.store, run.seed), func(t *testing.T) {
			t.Parallel()
			url := ""
			if run.store == "postgres" {
				url = storetest.Postgres(t)
			}
			l := lab.New(t)
			l.Setenv("DECKD_DATABASE_URL", url)
			truth, err := corpus.Write(l.ClaudeDir, 6e6, run.seed)
			l.Must(err)
			l.Must(lab.Unless(truth.Forks > 0 && truth.Subagents > 0 && truth.Torn > 0, "choose a seed with every hard shape"))

			l.Deckd().Kill() // Likely within the first scan.
			daemon := l.Deckd()
			wantTruth(l, truth)
			if faults := lab.Call(l, ops.Index, ops.IndexQuery{Wait: true}).Faults; faults != (deck.Faults{Torn: truth.Torn}) {
				t.Errorf("the faults are %+v, want %d torn files", faults, truth.Torn)
			}

			l.Must(daemon.Stop())
			l.Must(os.RemoveAll(filepath.Join(l.ClaudeDir, "projects")))
			l.Deckd()
			wantTruth(l, truth)
		})
	}
}

func TestTheCorpusCostsWhatCcusageSays(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	_, err := corpus.Write(l.ClaudeDir, 4e6, 1)
	l.Must(err)
	l.Deckd()
	wantAsCcusage(l, "claude")
}

func wantAsCcusage(l *lab.Lab, agent string) {
	l.T.Helper()
	used, usd, err := lab.CcusageTotal(l.Wait(l.Start(l.Ccusage(agent))).Stdout)
	l.Must(err)
	total := report(l, deck.ByDay).Total
	l.Must(lab.Unless(total.CostUSD != nil, "%q have no price", total.Unpriced))
	if total.Tokens != used || !sameCost(*total.CostUSD, usd) {
		l.T.Errorf("deckd counts %+v for $%f, and ccusage %+v for $%f", total.Tokens, *total.CostUSD, used, usd)
	}
}

func sameCost(a, b float64) bool { return a > 0 && max(a-b, b-a) < 1e-6 }
