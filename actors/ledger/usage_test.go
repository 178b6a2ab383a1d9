package ledger_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

var bySession = ledger.Query{By: deck.BySession}

func TestAResponseCountsOnceAndOutlivesItsFile(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.add("parent", response("a", "priced", noon, 2))
		d.wantRows(bySession, "parent=2")
		d.add("parent", response("a", "priced", noon.Add(time.Hour), 50))
		d.add("parent/subagents/agent-1", response("b", "priced", noon, 7))
		d.wantRows(bySession, "parent=57")
		time.Sleep(20 * time.Millisecond) // File times are coarse.
		d.add("fork", response("a", "priced", noon.Add(time.Hour), 50), response("b", "priced", noon, 0), response("c", "priced", noon, 1))
		d.wantRows(bySession, "parent=57 fork=1")
		d.remove("parent")
		d.start(1000)
		d.wantRows(bySession, "parent=57 fork=1")
		d.add("parent", response("a", "priced", noon, 2))
		if total := d.wantRows(bySession, "parent=57 fork=1").Total; total.Responses != 3 || *total.CostUSD != 61e-6 {
			d.t.Errorf("%+v", total)
		}
	})
}

func TestTheOlderSessionPaysWhicheverIsReadFirst(t *testing.T) {
	t.Parallel()
	d := onSQLite(t)
	d.add("parent")
	time.Sleep(20 * time.Millisecond)
	d.add("fork", response("a", "priced", noon, 5))
	d.wantRows(bySession, "fork=5")
	d.add("parent", response("a", "priced", noon, 5))
	d.wantRows(bySession, "parent=5")
}

func TestTotalsDoNotDependOnWhenFilesAreRead(t *testing.T) {
	t.Parallel()
	d, run := onSQLite(t), 0
	rapid.Check(t, func(t *rapid.T) {
		run++
		model, largest, want := fmt.Sprint("m", run), map[int]int{}, 0
		for range rapid.IntRange(1, 12).Draw(t, "rows") {
			id, output := rapid.IntRange(0, 3).Draw(t, "id"), rapid.IntRange(0, 3).Draw(t, "output")
			at := noon.Add(time.Duration(rapid.IntRange(0, 2).Draw(t, "hour")) * time.Hour)
			d.add(fmt.Sprint("s", rapid.IntRange(0, 2).Draw(t, "file")), response(fmt.Sprint(model, "-", id), model, at, output))
			want, largest[id] = want+max(output-largest[id], 0), max(output, largest[id])
			if rapid.Bool().Draw(t, "read") {
				must(d.Usage(t.Context(), ledger.Query{}))
			}
		}
		rows := must(d.Usage(t.Context(), ledger.Query{By: deck.ByModel})).Rows
		if got := rows[slices.IndexFunc(rows, func(r deck.UsageRow) bool { return r.Key == model })]; got.Output != int64(want) || got.Input != int64(len(largest)) {
			t.Fatalf("got %+v, want %d responses with %d output", got, len(largest), want)
		}
	})
}

func TestUnpricedIsNeverZeroAndNewPricesReachThePast(t *testing.T) {
	onBoth(t, func(d *desk) {
		own := response("own", "other", noon, 3)
		own["costUSD"] = 0.5
		domestic := response("a", "priced", noon, 9)
		domestic["message"].(row)["usage"].(row)["inference_geo"] = "us"
		d.add("s", domestic, response("b", "new\x00model", noon, 4), own, row{"type": "cost-state", "totalCostUSD": 7})
		report := d.wantRows(ledger.Query{By: deck.ByModel}, "other=3 priced=9 new\ufffdmodel=4")
		if report.Rows[2].CostUSD != nil || !slices.Equal(report.Unpriced, []string{"new\ufffdmodel"}) || *report.Total.CostUSD != 0.50002 {
			d.t.Errorf("%+v", report)
		}
		d.remove("s")
		d.start(2000)
		if report = d.wantRows(ledger.Query{}, "2026-08-31=16"); *report.Total.CostUSD != 0.50004 {
			d.t.Errorf("cost %v", *report.Total.CostUSD)
		}
	})
}

func TestAnAbsurdCostBreaksNoTotal(t *testing.T) {
	onBoth(t, func(d *desk) {
		for i, cost := range []float64{9e9, 9e9, 1e300, -1} {
			r := response(fmt.Sprint(i), "priced", noon.Add(time.Duration(i)*time.Hour), 1)
			r["costUSD"] = cost
			d.add("s", r)
		}
		if total := d.wantRows(bySession, "s=4").Total; *total.CostUSD != 8e-6 {
			d.t.Errorf("the cost is %v, want the list price", *total.CostUSD)
		}
		d.add("s", response("endless", "priced", noon, 1<<32))
		d.start(1e9)
		if total := d.wantRows(bySession, "s=4294967300").Total; *total.CostUSD != 8 || len(total.Unpriced) != 1 {
			d.t.Errorf("the cost is %v, without %q", *total.CostUSD, total.Unpriced)
		}
	})
}

func TestNoResponseIsSkippedWithoutAFault(t *testing.T) {
	t.Parallel()
	d := onSQLite(t)
	spoilers := []func(r, message, usage row){
		func(r, _, _ row) { r["costUSD"] = "free" }, func(r, _, _ row) { r["requestId"] = 1 },
		func(_, message, _ row) { message["id"] = 1 }, func(_, message, _ row) { message["model"] = row{} },
		func(_, _, usage row) { usage["iterations"] = 1 }, func(_, _, usage row) { usage["speed"] = 1 },
	}
	for i, spoil := range spoilers {
		r := response(fmt.Sprint(i), "priced", noon, 1)
		spoil(r, r["message"].(row), r["message"].(row)["usage"].(row))
		d.add("s", r)
	}
	counted, faults := must(d.Usage(t.Context(), bySession)).Total.Responses, must(d.Status(t.Context(), true)).Faults
	if int(counted)+faults.Malformed != len(spoilers) {
		t.Errorf("%d counted, and %+v", counted, faults)
	}
}

func TestPeriodsFollowTheTimeZone(t *testing.T) {
	onBoth(t, func(d *desk) {
		// In Kathmandu, 31 August ends at 18:15 UTC.
		d.add("s", response("a", "priced", noon.Add(6*time.Hour+14*time.Minute), 1), response("b", "priced", noon.Add(6*time.Hour+15*time.Minute), 2),
			response("c", "priced", noon.AddDate(0, 0, -1), 4), row{"type": "cost-state", "totalCostUSD": 7})
		const zone = "Asia/Kathmandu"
		d.wantRows(ledger.Query{TZ: "UTC"}, "2026-08-30=4 2026-08-31=3")
		d.wantRows(ledger.Query{TZ: zone, Since: "20260831"}, "2026-08-31=1 2026-09-01=2")
		d.wantRows(ledger.Query{TZ: zone, Since: "2026-08-31", Until: "2026-08-31"}, "2026-08-31=1")
		d.wantRows(ledger.Query{TZ: zone, By: deck.ByWeek}, "2026-08-24=4 2026-08-31=3")
		d.wantRows(ledger.Query{TZ: zone, By: deck.ByMonth, Split: deck.ByAgent}, "2026-08claude=5 2026-09claude=2")
		d.wantRows(ledger.Query{By: deck.ByProject, Project: "/src/app", Agent: "claude", Session: "s"}, "/src/app=7")
		d.wantRows(ledger.Query{Project: "/src"}, "")
		d.wantRows(ledger.Query{Until: "0001-01-02"}, "")
		if report := d.wantRows(bySession, "s=7"); report.Rows[0].AgentCostUSD != 7 || *report.Total.CostUSD != 10e-6 {
			d.t.Errorf("%+v", report)
		}
		for _, bad := range []ledger.Query{{By: "year"}, {Split: "x"}, {TZ: "Mars/Base"}, {Since: "2026-02-30"}, {Since: "today", Until: "yesterday"}, {Agent: "x"}} {
			if _, err := d.Usage(d.t.Context(), bad); deck.CodeOf(err) != deck.Invalid {
				d.t.Errorf("%+v: %v", bad, err)
			}
		}
	})
}

func TestADayStartsWhereMidnightIsSkipped(t *testing.T) {
	zone := must(time.LoadLocation("America/Santiago"))
	if got := ledger.StartOfDay(time.Date(2026, 9, 6, 0, 0, 0, 0, time.UTC), zone).Format(time.RFC3339); got != "2026-09-06T01:00:00-03:00" {
		t.Error(got)
	}
}

func TestWhatClaudeBillsBesideAResponse(t *testing.T) {
	t.Parallel()
	d := onSQLite(t)
	advised := response("a", "priced", noon, 1)
	advised["message"].(row)["usage"].(row)["iterations"] = []row{
		{"type": "message", "output_tokens": 1}, {"type": "compaction", "output_tokens": 10}, {"type": "advisor_message", "model": "advisor", "output_tokens": 100},
	}
	gateway := func(request string) row {
		r := response("", "gateway", noon, 1000)
		r["message"].(row)["id"], r["requestId"] = "chatcmpl-7", request
		return r
	}
	d.add("s", advised, advised, gateway("1"), gateway("2"), gateway("2"), response("b", "<synthetic>", noon, 5))
	d.wantRows(ledger.Query{By: deck.ByModel}, "priced=11 gateway=2000 advisor=100")
}

func TestBadFilesAreCountedAndStopNothing(t *testing.T) {
	t.Parallel()
	d := onSQLite(t)
	huge := response("huge", "priced", noon, 1)
	huge["message"].(row)["content"] = strings.Repeat("long ", 4<<20)
	d.add("s", huge, row{"type": "from-the-future"}, row{"type": "assistant", "message": row{"usage": row{"output_tokens": "many"}}}, response("a", "priced", noon, 2))
	broken := `{"type":"assistant","timestamp":"?","message":{"id":"x","content":"` + "caf\xe9 ok" + `","usage":{"output_tokens":4,"input_tokens":-9}}}` + "\n\x00\x00\n" + `{"type":"assis`
	if err := errors.Join(os.WriteFile(d.path("broken"), []byte(broken), 0o600), os.Symlink("loop.jsonl", d.path("loop"))); err != nil {
		t.Fatal(err)
	}
	if report := d.wantRows(ledger.Query{By: deck.ByModel}, "priced=3 unknown=4"); report.Unreadable != 1 || report.Total.Input != 2 {
		t.Errorf("%+v", report)
	}
	want := deck.Faults{Torn: 1, Malformed: 2, Unknown: 1, Oversized: 1, InvalidText: 1, Unreadable: 1}
	if status := must(d.Status(t.Context(), true)); status.Faults != want || status.Transcripts != 2 || status.Conversations != 2 {
		t.Errorf("%+v", status)
	}
	d.wantHits("ok", "broken")
	d.remove("broken")
	d.remove("loop")
	if status := must(d.Status(t.Context(), true)); status.Faults.Torn+status.Faults.Unreadable != 0 || status.Conversations != 2 {
		t.Errorf("after the files went: %+v", status)
	}
}

func TestALiveSessionIsToldWhatItAndItsSubagentsSpend(t *testing.T) {
	t.Parallel()
	d := onSQLite(t)
	// Outside the projects folder, as with another CLAUDE_CONFIG_DIR.
	d.add("../../other/s", response("a", "priced", noon, 9))
	place := deck.Placement{Session: "s", Agent: "claude", Seat: deck.Seat{Transcript: d.path("../../other/s")}}
	for _, want := range []deck.Spend{{Responses: 1, Cost: 10_000}, {Responses: 2, Cost: 10_000, Unpriced: "new"}} {
		d.Stir(place)
		if got := (<-d.reports).Events[0].Facts.Spend; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		d.add("../../other/s/subagents/agent-1", response("b", "new", noon, 1))
	}
}
