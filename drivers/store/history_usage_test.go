package store

import (
	"maps"
	"path/filepath"
	"testing"

	"deckd/actors/ledger"
)

func TestPooledSumsHaveARowForEachProjectAndAgent(t *testing.T) {
	t.Parallel()
	h, err := OpenSQLiteHistory(t.Context(), filepath.Join(t.TempDir(), "history.db"))
	check(t, err)
	defer h.Close()
	check(t, h.Update(t.Context(), func(tx ledger.Tx) error {
		for i, c := range []ledger.Conversation{{Agent: "a", Project: "p"}, {Agent: "b", Project: "p"}, {Agent: "a", Project: "q"}, {Agent: "a", Project: "p"}} {
			c.Key = ledger.Key(i + 1)
			check(t, tx.SaveConversations([]*ledger.Conversation{&c}), tx.AddRollups([]*ledger.Rollup{{Cell: ledger.Cell{Conversation: c.Key}, Responses: 1 << i}}))
		}
		return nil
	}))
	got := map[ledger.Key]int64{}
	check(t, h.Rollups(t.Context(), ledger.Filter{Pooled: true}, false, true, func(r ledger.Rollup) { got[r.Conversation] = r.Responses }))
	if want := (map[ledger.Key]int64{1: 9, 2: 2, 3: 4}); !maps.Equal(got, want) {
		t.Errorf("the sums are %v, want %v", got, want)
	}
}
