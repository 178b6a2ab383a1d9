package hub_test

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/corpus"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/store/storetest"
)

func awaitUsage(hub *lab.Lab, query ops.UsageQuery, want deck.UsageReport) {
	hub.T.Helper()
	lab.Await(hub, "the worker's usage", ops.Usage, query, func(got deck.UsageReport) bool {
		for i := range got.Rows {
			got.Rows[i].Machine = ""
		}
		return reflect.DeepEqual(got, want)
	})
}

func TestUsageAndVerdictsReachTheHubAndStay(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"sqlite", "postgres"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			hub, worker := lab.New(t), lab.New(t)
			if store == "postgres" {
				hub.Setenv("DECKD_DATABASE_URL", storetest.Postgres(t))
			}
			_, err := corpus.Write(worker.ClaudeDir, 5e5, 2)
			worker.Must(err)
			_, err = corpus.WriteWork(worker.ClaudeDir, worker.Work, 12, 1)
			worker.Must(err)
			url := hub.Deckd().URL
			daemon := worker.Deckd()
			all := lab.Call(worker, ops.ListEpisodes, ops.EpisodeFilter{})
			all = slices.DeleteFunc(all, func(e deck.Episode) bool { return !strings.Contains(e.Project, "service") })
			shared := all[0].Project
			private := all[slices.IndexFunc(all, func(e deck.Episode) bool { return e.Project != shared })]
			relay := worker.Join(hub, "rack", deck.RelayTerms{URL: url, Projects: []string{shared}})
			awaitUsage(hub, ops.UsageQuery{By: deck.BySession}, lab.Call(worker, ops.Usage, ops.UsageQuery{By: deck.BySession, Project: shared}))
			want := lab.Call(worker, ops.ListEpisodes, ops.EpisodeFilter{EpisodeScope: ops.EpisodeScope{Project: shared}})
			for i := range want {
				want[i].Machine, want[i].Relayed = "rack", true
			}
			lab.Await(hub, "the shared episodes", ops.ListEpisodes, ops.EpisodeFilter{}, func(got []deck.Episode) bool { return reflect.DeepEqual(got, want) })

			ref := ops.EpisodeRef{ID: all[0].ID[:10]}
			if shown := lab.Call(hub, ops.GetEpisode, ref); shown.Machine != "rack" || len(shown.Exchanges) == 0 {
				t.Errorf("the hub shows %+v", shown)
			}
			lab.Call(hub, ops.LabelEpisode, ops.EpisodeLabel{EpisodeRef: ref, Label: deck.ThumbsDown})
			lab.Await(hub, "the label", ops.ListEpisodes, ops.EpisodeFilter{}, func(got []deck.Episode) bool { return got[0].Label == deck.ThumbsDown })
			if _, err := lab.Try(hub, ops.GetEpisode, ops.EpisodeRef{ID: private.ID}); deck.CodeOf(err) != deck.NotFound {
				t.Errorf("a private episode gives %v", err)
			}

			// A new link, with all projects, forks and subagents, doubles nothing.
			relay.Projects = nil
			lab.Call(worker, ops.SetRelay, relay)
			query := ops.UsageQuery{By: deck.ByDay, Split: deck.ByProject}
			usage := lab.Call(worker, ops.Usage, query)
			awaitUsage(hub, query, usage)
			hub.Eventually(func() error {
				got, want := lab.Call(hub, ops.GetScorecard, ops.ScorecardQuery{By: "machine"}), lab.Call(worker, ops.GetScorecard, ops.ScorecardQuery{})
				same := len(got.Rows) == 1 && got.Rows[0].Machine == "rack" && got.Total.Episodes == want.Total.Episodes && got.Total.Successes == want.Total.Successes
				return lab.Unless(same, "the scorecard is %+v, want %+v", got, want)
			})

			session := payload.NewSession(worker.Work, worker.ClaudeDir)
			worker.Hook(session.Prompt("a secret"))
			worker.AwaitRelay()
			daemon.Kill()
			report := lab.JSON[deck.UsageReport](hub, "usage", "--by", "machine", "--json")
			if len(report.Rows) != 1 || report.Rows[0].Key != "rack" || !reflect.DeepEqual(report.Total, usage.Total) {
				t.Errorf("by machine: %+v, want %+v", report, usage.Total)
			}
			listed := lab.Call(hub, ops.ListEpisodes, ops.EpisodeFilter{})
			if rest := lab.Call(hub, ops.ListEpisodes, ops.EpisodeFilter{Before: listed[0].ID}); !reflect.DeepEqual(rest, listed[1:]) {
				t.Errorf("the second page has %d of %d", len(rest), len(listed))
			}
			if shown := hub.Deckctl("eval", "ls"); !strings.Contains(shown, "rack") || !strings.Contains(shown, filepath.Base(shared)) {
				t.Errorf("eval ls shows:\n%s", shown)
			}
			if own := lab.Call(hub, ops.ExportEpisodes, ops.EpisodeFilter{}); len(own) != 0 {
				t.Errorf("the hub's judges would see %d episodes", len(own))
			}

			hasPrompt := func() bool {
				events := lab.Call(hub, ops.ListEvents, ops.EventPage{SessionRef: ops.SessionRef{ID: session.ID}})
				return slices.ContainsFunc(events, func(e deck.Event) bool { return e.Text == "a secret" })
			}
			if !hasPrompt() {
				t.Fatal("the hub lacks the prompt")
			}
			hub.Eventually(func() error {
				hub.Deckctl("prune", "--older-than", "1s", "--apply")
				return lab.Unless(!hasPrompt(), "the prompt has not expired")
			})
		})
	}
}
