package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/corpus"
	"deckd/bench/lab"
)

const manyEpisodes = 10_000

// measureEpisodes reads transcripts through to stored evidence, and asks for a scorecard.
func measureEpisodes(b *bench) error {
	for _, count := range []int{manyEpisodes / 10, manyEpisodes} {
		if err := b.episodes(count); err != nil {
			return err
		}
	}
	return nil
}

func scorecardOf(count int) question {
	return question{[]string{"eval", "scorecard", "--json"}, func(output []byte) error {
		var card deck.Scorecard
		if err := json.Unmarshal(output, &card); err != nil {
			return err
		}
		return lab.Unless(card.Total.Episodes == count && card.Total.Scored == count, "%d of %d episodes have a score, want all of %d", card.Total.Scored, card.Total.Episodes, count)
	}}
}

func (b *bench) episodes(count int) error {
	home, err := b.home()
	if err != nil {
		return err
	}
	bytes, err := corpus.WriteWork(home.ClaudeDir, home.Work, count, b.seed)
	if err != nil {
		return err
	}
	a := archive{dir: home.ClaudeDir}
	var own, index costs
	var plain samples
	var deckd server
	for range min(b.rounds, 3) {
		if deckd.process != nil {
			deckd.process.Kill()
		}
		took, err := readAll(filepath.Join(a.dir, "projects"))
		if plain = append(plain, took); err == nil {
			deckd, err = b.fromCold(a, search("", "importer"), &index)
		}
		if err == nil {
			deckd.process.Kill()
			deckd, err = b.fromCold(a, scorecardOf(count), &own)
		}
		if err != nil {
			return err
		}
	}
	b.under(fmt.Sprintf("Evidence for %d episodes, empty store, p50", count), own.time(), min(10*time.Second, time.Duration(count)*2*time.Millisecond),
		fmt.Sprintf("reading their %d MB %s; the index alone %s; peak %s", bytes/1e6, millis(plain.percentile(50)), millis(index.time()), mib(own.peak())))
	latest, err := client.Call(b.ctx, deckd.Client, ops.ExportEpisodes, ops.EpisodeFilter{})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(latest, func(e deck.EpisodeDetail) bool {
		return slices.ContainsFunc(e.Clues, func(clue deck.Clue) bool { return clue.Kind == "committed" })
	}) {
		return fmt.Errorf("no edit was followed into a commit: %+v", latest[0].Clues)
	}
	return b.askOfEpisodes(deckd, count)
}

func (b *bench) askOfEpisodes(deckd server, count int) error {
	anyAnswer := func([]byte) error { return nil }
	var took [3]time.Duration
	for i, q := range []question{{[]string{"ls"}, anyAnswer}, scorecardOf(count), {[]string{"eval", "ls", "-n", "30"}, anyAnswer}} {
		var err error
		if took[i], err = b.repeat(deckd, q); err != nil {
			return err
		}
	}
	b.under("  a scorecard, p50", took[1], 50*time.Millisecond, "deckctl ls "+millis(took[0]))
	b.under("  the latest episodes, p50", took[2], 50*time.Millisecond, "deckctl ls "+millis(took[0]))
	fresh, err := b.deckd()
	if err != nil {
		return err
	}
	after, err := b.usageAfter(b.settle, [2]server{deckd, fresh})
	if err == nil {
		own, baseline := after[0], after[1]
		b.judge(own.resident < 40, row{fmt.Sprintf("  resident, %s later", b.settle), mib(own.resident), "under 40 MiB", "a fresh deckd " + mib(baseline.resident)})
		b.judge(own.anonymous < 20, row{"  anonymous", mib(own.anonymous), "under 20 MiB", "a fresh deckd " + mib(baseline.anonymous)})
	}
	return err
}

func readAll(projects string) (time.Duration, error) {
	start := time.Now()
	files, err := filepath.Glob(filepath.Join(projects, "*", "*.jsonl"))
	for i := 0; err == nil && i < len(files); i++ {
		_, err = os.ReadFile(files[i])
	}
	return time.Since(start), err
}
