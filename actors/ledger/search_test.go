package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

func ids(hits []deck.Hit) (found []string) {
	for _, hit := range hits {
		found = append(found, hit.ID)
	}
	return found
}

func (d *desk) wantHits(words string, want ...string) []deck.Hit {
	d.t.Helper()
	hits := must(d.Search(d.t.Context(), ledger.Search{Words: words, Limit: 20}))
	if !slices.Equal(ids(hits), want) {
		d.t.Errorf("%q found %q, want %q", words, ids(hits), want)
	}
	return hits
}

func TestSearchFindsTextAndLabels(t *testing.T) {
	onBoth(t, func(d *desk) {
		reply := row{"type": "assistant", "uuid": "r", "timestamp": noon.Add(2e9), "cwd": "/src/app/sub", "gitBranch": "fix/Retry", "message": row{"content": []row{
			{"type": "thinking", "thinking": "private"}, {"type": "tool_use", "name": "Bash", "input": row{"command": "make toolword"}},
			{"type": "text", "text": "Kafka drops\nthe 数据库连接 at 100%"},
		}}}
		d.add("4f2a-old", prompt(1, "Why is the consumer slow?"), reply, prompt(3, "<local-command-stdout>noise"), row{"type": "custom-title", "customTitle": "Queue trouble"})
		d.add("9c1b-new", prompt(9, "kafka OR not"), prompt(10, "<command-name>/review</command-name>\n<command-args>the parser</command-args>"))
		d.wantHits("", "9c1b-new", "4f2a-old")
		d.wantHits("kafka", "9c1b-new", "4f2a-old")
		d.wantHits("parser", "9c1b-new")
		d.wantHits(`"kafka" OR -not*`, "9c1b-new")
		for _, words := range []string{"consumer kafka", "4f2a", "4f2a-old", "QUEUE", "retry drops", "数据库", "100%", "kafka - drops"} {
			d.wantHits(words, "4f2a-old")
		}
		for _, words := range []string{`"Queue trouble"`, "trouble,", "(4f2a)", "4F2A", "fix/retry/"} {
			d.wantHits(words, "4f2a-old")
		}
		for _, words := range []string{"private", "toolword", "noise", "%", "_", `\`, "'; --", "kafka absent", "库数", "\x00", "\xff", "a:*&!"} {
			d.wantHits(words)
		}
		d.remove("4f2a-old")
		d.start(1000)
		hit := d.wantHits("连接 KAFKA", "4f2a-old")[0]
		if hit.Snippet != "Kafka drops the 数据库连接 at 100%" || !slices.Equal(hit.Matches, []string{"Kafka", "连接"}) || hit.Cwd != "/src/app" || hit.Title != "Queue trouble" {
			d.t.Errorf("%+v", hit)
		}
		for _, name := range []string{"4f2a-old", "4", "Queue trouble"} {
			page := must(d.Read(d.t.Context(), name, hit.Entry-1, 5))
			if len(page.Page) != 2 || page.Entries != 3 || page.Page[0].Text != "make toolword" || page.Page[1].Role != deck.AgentRole {
				d.t.Errorf("%+v", page)
			}
		}
		if _, err := d.Read(d.t.Context(), "Queue", 0, 1); deck.CodeOf(err) != deck.NotFound {
			d.t.Error(err)
		}
		if _, err := d.Search(d.t.Context(), ledger.Search{Words: strings.Repeat("a ", 33), Limit: 1}); deck.CodeOf(err) != deck.TooLarge {
			d.t.Error(err)
		}
	})
}

func TestTheLargestEntriesOfOneMomentAreIndexed(t *testing.T) {
	onBoth(t, func(d *desk) {
		for i := range 3 {
			var text strings.Builder
			for n := range 80_000 {
				text.WriteRune(rune(0x4E00 + (n*n/7+n*i)%20_000))
			}
			r := prompt(0, text.String()+fmt.Sprint(" end", i))
			r["uuid"] = fmt.Sprint(i)
			d.add("s", r)
		}
		d.wantHits("end0 end2", "s")
	})
}

func TestSearchAgreesWithReadingEverything(t *testing.T) {
	t.Parallel()
	d, run := onSQLite(t), 0
	rapid.Check(t, func(t *rapid.T) {
		run++
		word := rapid.Custom(func(t *rapid.T) string { return fmt.Sprintf("r%dw%dx", run, rapid.IntRange(0, 5).Draw(t, "word")) })
		said, counts := map[string]string{}, map[string]int{}
		for i := range rapid.IntRange(1, 8).Draw(t, "entries") {
			session := fmt.Sprintf("r%ds%d", run, rapid.IntRange(0, 2).Draw(t, "session"))
			text := strings.Repeat("filler ", rapid.SampledFrom([]int{30, 1000, 2000}).Draw(t, "length")) + word.Draw(t, "said")
			r := prompt(rapid.IntRange(0, 4).Draw(t, "second"), text)
			r["uuid"] = fmt.Sprint(i)
			d.add(session, r, r)
			said[session] += text
			if counts[session]++; rapid.Bool().Draw(t, "read") {
				must(d.Status(t.Context(), true))
			}
		}
		query := rapid.SliceOfN(word, 1, 2).Draw(t, "query")
		var want []string
		for session, text := range said {
			if strings.Contains(text, query[0]) && strings.Contains(text, query[len(query)-1]) {
				want = append(want, session)
			}
		}
		var hits []deck.Hit
		for offset := 0; offset == len(hits); offset += 2 {
			hits = append(hits, must(d.Search(t.Context(), ledger.Search{Words: strings.Join(query, " "), Offset: offset, Limit: 2}))...)
		}
		if !slices.Equal(slices.Sorted(slices.Values(ids(hits))), slices.Sorted(slices.Values(want))) {
			t.Fatalf("found %q, want %q", ids(hits), want)
		}
		for _, hit := range hits {
			if page := must(d.Read(t.Context(), hit.ID, hit.Entry, 1)); hit.Entries != counts[hit.ID] || !strings.HasSuffix(page.Page[0].Text, hit.Matches[0]) {
				t.Fatalf("%+v leads elsewhere", hit)
			}
		}
	})
}
