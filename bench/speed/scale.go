package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
)

const (
	growth = 10
	// Time counts as linear, and memory as flat, within this factor.
	leeway = 1.5

	appendBytes = 1000
)

func measureScale(b *bench) error {
	var usage, index [2]costs
	for i, megabytes := range []int{b.megabytes, growth * b.megabytes} {
		a, err := b.corpus(megabytes)
		for round := 0; err == nil && round < min(b.rounds, 3); round++ {
			err = errors.Join(b.once(a, a.total(), &usage[i]), b.once(a, a.mark(), &index[i]))
		}
		if err = errors.Join(err, b.close()); err != nil {
			return err
		}
	}
	b.judgeGrowth("Exact usage", usage)
	b.judgeGrowth("Full-text index", index)
	return b.measureAppend()
}

func (b *bench) once(a archive, q question, to *costs) error {
	deckd, err := b.fromCold(a, q, to)
	if err == nil {
		deckd.process.Kill()
	}
	return err
}

func (b *bench) judgeGrowth(what string, c [2]costs) {
	small, large, at := &c[0], &c[1], fmt.Sprintf(" at %d MB", b.megabytes)
	b.judge(large.time().Seconds() <= leeway*growth*small.time().Seconds(), row{
		fmt.Sprintf("%s of %d MB, p50", what, growth*b.megabytes), millis(large.time()), fmt.Sprint(leeway*growth, " times"), millis(small.time()) + at,
	})
	b.judge(large.peak() <= leeway*small.peak(), row{"  peak memory", mib(large.peak()), fmt.Sprint(leeway, " times"), mib(small.peak()) + at})
}

// measureAppend holds a long transcript against a short one, since deckd's reads of its own store count too, 4 KB for each page.
func (b *bench) measureAppend() error {
	megabytes := b.megabytes * 2 / 5
	shortRead, shortMemory, err := b.appendTo(0)
	if err != nil {
		return err
	}
	read, memory, err := b.appendTo(megabytes)
	if err != nil {
		return err
	}
	b.judge(read <= leeway*shortRead && read < 32*appendBytes, row{
		fmt.Sprintf("Read for each KB appended to %d MB", megabytes), fmt.Sprintf("%.0f B", read), fmt.Sprint(leeway, " times, 32 KB"),
		fmt.Sprintf("%.0f B with a short transcript", shortRead),
	})
	b.judge(memory <= leeway*shortMemory, row{"  resident", mib(memory), fmt.Sprint(leeway, " times"), mib(shortMemory) + " with a short transcript"})
	return nil
}

// appendTo adds a response a second to a live session's transcript, and returns the bytes that deckd reads for each and its memory at the end.
func (b *bench) appendTo(megabytes int) (read, resident float64, err error) {
	deckd, agents, err := b.fleetOf(1)
	if err != nil {
		return 0, 0, err
	}
	defer deckd.process.Kill()
	a := agents[0]
	file, err := os.OpenFile(a.Transcript, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	responses := 0
	respond := func(size int) error {
		responses++
		head := fmt.Sprintf(`{"type":"assistant","sessionId":%q,"uuid":"u%d","timestamp":%q,"message":{"id":"msg_a%[2]d","model":"claude-opus-5-6",`+
			`"usage":{"input_tokens":%[2]d,"output_tokens":200},"content":[{"type":"thinking","thinking":"`, a.ID, responses, time.Now().Format(time.RFC3339Nano))
		const tail = `"}]}}` + "\n"
		_, err := file.WriteString(head + strings.Repeat(".", size-len(head)-len(tail)) + tail)
		return err
	}
	for i := 0; err == nil && i <= megabytes*100; i++ {
		err = respond(10_000)
	}
	if err == nil {
		_, err = client.Call(b.ctx, deckd.Client, ops.Index, ops.IndexQuery{Wait: true})
	}
	err = errors.Join(err, b.sleep(b.settle))
	before, unread := procField(deckd.process.PID, "io", "rchar:")
	// Long enough that a checkpoint of the store, which follows every hundredth write, counts for no more than its share.
	seconds := max(1, int(4*b.load.Seconds()))
	for i := 0; err == nil && i < seconds; i++ {
		err = errors.Join(respond(appendBytes), b.sleep(time.Second))
	}
	after, unreadAfter := procField(deckd.process.PID, "io", "rchar:")
	used, unmeasured := usageOf(deckd.process.PID)
	if err = errors.Join(err, unread, unreadAfter, unmeasured); err != nil {
		return 0, 0, err
	}
	return (after - before) / float64(seconds), used.resident, b.awaitFollowed(deckd, a, responses)
}

// awaitFollowed makes sure that deckd did not save its reads by falling behind.
func (b *bench) awaitFollowed(deckd server, a *agent, lastContext int) error {
	ctx := context.WithoutCancel(b.ctx)
	var cost float64
	if err := lab.Poll(func() error {
		s, err := client.Call(ctx, deckd.Client, ops.GetSession, ops.SessionRef{ID: a.ID})
		cost = s.CostUSD
		return errors.Join(err, lab.Unless(s.ContextUsed == lastContext, "the card's context is %d, want %d", s.ContextUsed, lastContext))
	}); err != nil {
		return err
	}
	report, err := client.Call(ctx, deckd.Client, ops.Usage, ops.UsageQuery{})
	if err != nil {
		return err
	}
	const lastResponses = 0.02 // dollars
	total := report.Total.CostUSD
	return lab.Unless(total != nil && *total-cost < lastResponses, "the card's cost, $%f, had fallen behind", cost)
}
