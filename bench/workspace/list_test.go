package workspace

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func TestMain(m *testing.M) { lab.Main(m) }

func ref(id string) ops.SessionRef { return ops.SessionRef{ID: id} }

// past writes a conversation of Claude Code's. A higher number is an older one.
func past(l *lab.Lab, n int, dir, prompt string) (id, path string) {
	id = fmt.Sprintf("%08d-0000-4000-8000-000000000000", n)
	path = filepath.Join(l.ClaudeDir, "projects", "work", id+".jsonl")
	at := time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC).Add(-time.Duration(n) * time.Minute).Format(time.RFC3339)
	l.Write(path, fmt.Sprintf(`{"type":"user","uuid":%q,"sessionId":%[1]q,"cwd":%q,"timestamp":%q,"message":{"content":%q}}`+"\n", id, dir, at, prompt))
	return id, path
}

func titles(chats []deck.ListedChat) (titles []string) {
	for _, chat := range chats {
		titles = append(titles, chat.Title)
	}
	return titles
}

func TestTheListHoldsLiveAndPastConversationsWithTheirTags(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	first, transcript := past(l, 1, "/src/shop", "Zebra one")
	past(l, 2, "/src/shop", "Zebra two")
	past(l, 3, "/src/shop", "Horse three")
	fourth, _ := past(l, 4, "/src/blog", "Zebra four")
	written := l.Read(transcript)
	daemon := l.Deckd()
	live := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(live.Prompt("Live zebra"))
	l.AwaitState(live.ID, deck.Working)

	all := lab.JSON[[]deck.ListedChat](l, "chats", "--json")
	if len(all) != 5 || all[0].State != deck.Working || all[0].Project != l.Work || all[1].State != deck.Ended || all[1].Cwd != "/src/shop" {
		t.Fatalf("the list is %+v", all)
	}
	stream, err := l.Client.Stream(t.Context(), ops.StreamOptions{})
	l.Must(err)
	defer stream.Close()
	_, err = stream.Next(t.Context())
	l.Must(err)
	l.Deckctl("tag", "Zebra four", " to  do ")
	for {
		message, err := stream.Next(t.Context())
		if l.Must(err); message.Type == deck.ChangedPatch && message.ID == fourth && strings.Contains(string(message.Raw), `"topic":"tags"`) {
			break
		}
	}
	l.Deckctl("tag", live.ID, "To Do", "other")

	for filter, want := range map[ops.ChatFilter]string{
		{}:                                    "Live zebra|Zebra one|Zebra two|Horse three|Zebra four",
		{Offset: 1, Limit: 2}:                 "Zebra one|Zebra two|more",
		{Offset: 1 << 62}:                     "",
		{PerProject: 1}:                       "Live zebra|Zebra one|Zebra four",
		{Project: "/src/shop", Offset: 1}:     "Zebra two|Horse three",
		{Words: "zebra", Offset: 2, Limit: 1}: "Zebra two|more",
		{Words: "zebra", Offset: 3, Limit: 1}: "Zebra four",
		{Words: "zebra", Tag: "TO DO"}:        "Live zebra|Zebra four",
		{Words: "horse", Tag: "to do"}:        "",
		{Words: "other"}:                      "Live zebra",
		{Agent: "codex"}:                      "",
	} {
		list := lab.Call(l, ops.ListChats, filter)
		got := titles(list.Chats)
		if list.More {
			got = append(got, "more")
		}
		if strings.Join(got, "|") != want || !slices.Equal(list.Tags, []deck.ChatCount{{Name: "to do", Count: 2}, {Name: "other", Count: 1}}) {
			t.Errorf("%+v lists %q with the tags %v, want %q", filter, got, list.Tags, want)
		}
	}

	var devices sync.WaitGroup
	for i := range deck.MaxTags {
		devices.Go(func() {
			if _, err := lab.Try(l, ops.TagChat, ops.TagChange{SessionRef: ref(first), Add: []string{fmt.Sprint(i, strings.Repeat("é", 29))}}); err != nil {
				t.Error(err)
			}
		})
	}
	devices.Wait()
	l.WantRefused("at most 10 tags", "tag", first, "eleventh")
	l.WantRefused("no conversation", "tag", "nothing", "x")
	for _, bad := range []string{" ", strings.Repeat("x", 31), "a\x1b[0m"} {
		if _, err := lab.Try(l, ops.TagChat, ops.TagChange{SessionRef: ref(fourth), Add: []string{"fine", bad}}); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("the tag %q: %v", bad, err)
		}
	}
	l.Deckctl("tag", live.ID, "--remove", "TO DO")

	l.Write(live.Transcript, strings.ReplaceAll(written, first, live.ID))
	l.Deckctl("rename", live.ID, "Stripes")
	l.Eventually(func() error {
		hits := l.Deckctl("history")
		return lab.Unless(strings.Contains(hits, "Stripes"), "the history lacks the given name: %s", hits)
	})
	if text := l.Deckctl("read", "Stripes"); !strings.Contains(text, "Zebra one") || !strings.Contains(text, "Stripes") {
		t.Errorf("read prints %q", text)
	}

	l.Must(daemon.Stop())
	l.Deckd()
	all = lab.JSON[[]deck.ListedChat](l, "chats", "--json")
	if !slices.Equal(all[0].Tags, []string{"other"}) || len(all[1].Tags) != deck.MaxTags || !slices.Equal(all[4].Tags, []string{"to do"}) || l.Read(transcript) != written {
		t.Errorf("after a restart the list is %+v, and the transcript %q", all, l.Read(transcript))
	}

	named := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(named.Prompt("Begin"))
	l.AwaitState(named.ID, deck.Working)
	l.Write(named.Transcript, strings.ReplaceAll(written, first, named.ID))
	l.Deckctl("rename", named.ID, "Ökapi hunt")
	l.Hook(named.End())
	l.AwaitState(named.ID, deck.Ended)
	for _, find := range [][]string{{"history", "stripes", live.ID}, {"history", "okapi zebra", named.ID}, {"chats", "okapi", named.ID}} {
		l.Eventually(func() error {
			hits := lab.JSON[[]deck.ListedChat](l, find[0], find[1], "--json")
			return lab.Unless(len(hits) == 1 && hits[0].ID == find[2], "%q finds %+v", find, hits)
		})
	}
}

func BenchmarkListing(b *testing.B) {
	l := lab.New(b)
	for n := range 5000 {
		past(l, n, fmt.Sprint("/src/project", n%40), fmt.Sprint("Zebra number ", n))
	}
	l.Deckd()
	lab.Call(l, ops.Index, ops.IndexQuery{Wait: true})
	for name, filter := range map[string]ops.ChatFilter{"sidebar": {PerProject: 5, Limit: 50}, "search": {Words: "zebra", Limit: 50}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				lab.Call(l, ops.ListChats, filter)
			}
		})
	}
	b.Run("baseline history", func(b *testing.B) {
		for b.Loop() {
			lab.Call(l, ops.SearchHistory, ops.HistoryQuery{Limit: 50})
		}
	})
}
