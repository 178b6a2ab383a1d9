package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/bench/corpus"
	"deckd/bench/lab"
)

// search must find something, and if a session is given then that alone.
func search(session string, words ...string) question {
	return question{append([]string{"history", "--json"}, words...), func(output []byte) error {
		var hits []deck.Hit
		if err := json.Unmarshal(output, &hits); err != nil {
			return err
		}
		return lab.Unless(len(hits) > 0 && (session == "" || len(hits) == 1 && hits[0].ID == session), "a search for %q has %d hits", words, len(hits))
	}}
}

// mark looks for a word that one session has. Like any search, it waits for the whole index.
func (a archive) mark() question {
	session := slices.Min(slices.Collect(maps.Keys(a.Marks)))
	return search(session, a.Marks[session])
}

func measureSearch(b *bench) error {
	a, err := b.corpus(b.megabytes)
	var own, peer costs
	var deckd server
	for round := 0; err == nil && round < b.rounds; round++ {
		if round > 0 {
			deckd.process.Kill()
		}
		if err = b.ccusage(a, &peer); err == nil {
			deckd, err = b.fromCold(a, a.mark(), &own)
		}
	}
	if err != nil {
		return err
	}
	b.under(fmt.Sprintf("Full-text index of %d MB, empty store, p50", b.megabytes), own.time(), 2*time.Second,
		fmt.Sprintf("ccusage %s with no index; %.1f MB of text", millis(peer.time()), float64(a.TextBytes)/1e6))
	b.judge(own.peak() < 64, row{"  peak memory", mib(own.peak()), "under 64 MiB", "ccusage " + mib(peer.peak())})

	floor, err := b.repeat(deckd, question{[]string{"ls"}, func([]byte) error { return nil }})
	if err != nil {
		return err
	}
	for _, s := range []struct {
		name string
		question
	}{
		{"a word of one session", a.mark()},
		{"the commonest word", search("", corpus.Word(0))},
		{"three words", search("", corpus.Word(5), corpus.Word(100), corpus.Word(1000))},
		{"two Chinese characters", search("", corpus.Chinese)},
	} {
		took, err := b.repeat(deckd, s.question)
		if err != nil {
			return err
		}
		b.under("  search for "+s.name+", p50", took, 20*time.Millisecond, "deckctl ls "+millis(floor))
	}
	deckd.process.Kill()
	return b.backfill(a)
}

// backfill shows the corpus to a deckd that has a hundred live sessions.
func (b *bench) backfill(a archive) error {
	deckd, agents, err := b.fleet()
	if err != nil {
		return err
	}
	relay, err := b.relay()
	if err != nil {
		return err
	}
	servers := [2]server{deckd, relay}
	for _, s := range servers {
		if _, err := b.follow(s); err != nil {
			return err
		}
	}
	if err := os.Symlink(filepath.Join(a.dir, "projects"), filepath.Join(deckd.ClaudeDir, "projects", "past")); err != nil {
		return err
	}
	indexed := make(chan error, 1)
	go func() {
		_, err := a.mark().ask(deckd.Home)
		indexed <- err
	}()
	var times [2]samples
	for run := 0; run == 0 || len(indexed) == 0; run++ {
		agent := agents[run%len(agents)]
		event := agent.next()
		for i, s := range servers {
			ran, err := b.timed(agent.hook(s.Home), event)
			if err = errors.Join(err, b.sleep(time.Millisecond)); err != nil {
				return err
			}
			times[i] = append(times[i], ran.took)
		}
	}
	err = <-indexed
	for _, agent := range agents {
		err = errors.Join(err, b.verifyCommitted(deckd, agent.ID, agent.turns*turnLength-len(agent.pending)))
	}
	if err != nil {
		return err
	}
	b.under(fmt.Sprintf("One hook during a scan, p99 of %d", len(times[0])), times[0].percentile(99), 25*time.Millisecond,
		"relay at the same time "+millis(times[1].percentile(99)))
	after, err := b.usageAfter(b.settle, servers)
	if err == nil {
		b.judgeMemory(fmt.Sprintf(", %s after the scan", b.settle), after)
	}
	return err
}
