package store_test

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/memory"
	"deckd/drivers/store"
)

// BenchmarkMemories has a full store of texts whose 30,000 words are as unevenly used as those of a language.
func BenchmarkMemories(b *testing.B) {
	s := must(store.OpenSQLite(b.Context(), filepath.Join(b.TempDir(), "deckd.db")))
	defer s.Close()
	m := &memory.Memories{Store: s, Changed: func(context.Context, deck.TaskEvent) {}}
	ranks := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.05, 4, 30_000)
	text := func(words int) string {
		var text strings.Builder
		for range words {
			for n := ranks.Uint64()*7919 + 400; n > 0; n /= 19 {
				text.WriteByte("bcdfghjklmnpqrtvwxz"[n%19])
			}
			text.WriteByte(' ')
		}
		return text.String()
	}
	for range deck.MaxMemories - 1 {
		must(m.Add(b.Context(), person, deck.NewMemory{Text: text(30)}))
	}
	for name, do := range map[string]func(){
		"list":                 func() { must(m.List(b.Context(), memory.Filter{Limit: 20}, "")) },
		"search":               func() { must(m.Search(b.Context(), memory.Filter{Limit: 20}, text(3))) },
		"recall for 100 words": func() { must(m.Recall(b.Context(), "", text(100))) },
		"recall for 40 KiB":    func() { must(m.Recall(b.Context(), "", text(6000))) },
		"add and remove": func() {
			must(m.Remove(b.Context(), person, must(m.Add(b.Context(), person, deck.NewMemory{Text: text(30)})).ID))
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				do()
			}
		})
	}
}
