package store_test

import (
	"context"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"deckd/actors/cron"
	"deckd/actors/deck"
	"deckd/actors/memory"
	"deckd/actors/task"
	"deckd/drivers/store"
)

// Ranking is tested here, since it has no meaning without a store and must be the same on both.
func TestMemoriesAndCrons(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		s := must(b.open())
		defer s.Close()
		m := &memory.Memories{
			Store: s, Changed: func(context.Context, deck.TaskEvent) {},
			Locate: func(_ context.Context, dir string) (string, error) { return dir, nil },
		}
		if told, err := m.Recall(t.Context(), "/shop", "Fix the checkout tests"); told != nil || err != nil {
			t.Errorf("an empty store recalls %q, %v", told, err)
		}
		for _, lesson := range lessons {
			if added := must(m.Add(t.Context(), person, lesson)); len(added.Similar) > 0 {
				t.Errorf("%q is taken to be like %+v", lesson.Text, added.Similar)
			}
		}
		t.Run("recall", func(t *testing.T) { testRecall(t, m) })
		t.Run("search", func(t *testing.T) { testSearch(t, m) })
		t.Run("changes", func(t *testing.T) { testMemoryChanges(t, m) })
		t.Run("limits", func(t *testing.T) { testMemoryLimits(t, m, s, b) })
		t.Run("crons", func(t *testing.T) { testCrons(t, s) })
	})
}

var person = deck.Principal{Name: "owner"}

// lessons are numbered from 1.
var lessons = []deck.NewMemory{
	{Text: "The checkout tests need STRIPE_KEY from .env.test", Repo: "/shop"},
	{Text: "The checkout tests of the till run against a fake printer", Repo: "/till"},
	{Text: "Never edit a migration that has been released; write a new one", Tags: []string{"Database", "schema"}},
	{Text: "webpack runs out of heap unless NODE_OPTIONS raises it"},
	{Text: "The billing page is cached for an hour"},
	{Text: "Authentication tokens expire after ten minutes in staging"},
	{Text: "Die Übersetzungen müssen vor dem Veröffentlichen geprüft werden"},
	{Text: "部署之前必须先备份数据库"},
	{Text: "Перед релизом нужно обновить переводы интерфейса"},
	{Text: "デプロイの前にキャッシュを削除してください"},
	{Text: "The transport retries twice"},
	{Text: "Transpile first"},
	{Text: `Quote '; DROP TABLE memories; -- and 100% of "NEAR(a b)" as text 🚀`},
}

func numbered(found []deck.Memory) string {
	var ids []string
	for _, m := range found {
		ids = append(ids, m.ID)
	}
	return strings.Join(ids, " ")
}

func testRecall(t *testing.T, m *memory.Memories) {
	var long strings.Builder
	for i := range 600 {
		long.WriteString(" word" + strconv.Itoa(i))
	}
	for _, c := range []struct {
		repo, text string
		want       []int
	}{
		{"/shop", "Fix the flaky checkout test", []int{1}},
		{"/till", "Fix the flaky checkout test", []int{2}},
		{"", "Fix the flaky checkout test", nil},
		{"/shop", "Add a column for coupons to the database", []int{3}},
		{"/shop", "Squash the released migrations into one, for speed", []int{3}},
		{"/shop", "Upgrade webpack", []int{4}},
		{"/shop", "Rename the login page, and make sure that it is in the menu", nil},
		{"/shop", "You need to do this for the thing that has been there", nil},
		{"/shop", "Prüfe die Übersetzung und veröffentliche sie", []int{7}},
		{"/shop", "Die Suche muss vor dem Login nicht geladen werden", nil},
		{"/shop", "把数据库迁移到新的服务器", []int{8}},
		{"/shop", "修复登录页面的样式", nil},
		{"/shop", "Добавить перевод для нового интерфейса", []int{9}},
		{"/shop", "デプロイのキャッシュが壊れている", []int{10}},
		{"/shop", "ログイン画面の色を直してください", nil},
		{"/shop", "It takes an hour to load the page." + long.String(), nil},
		{"/shop", "The checkout tests fail without a Stripe key in the env." + long.String() + " page hour", []int{1}},
	} {
		var want []string
		for _, n := range c.want {
			want = append(want, lessons[n-1].Text)
		}
		if got := must(m.Recall(t.Context(), c.repo, c.text)); !slices.Equal(got, want) {
			t.Errorf("%.70q in %q recalls %q, want %q", c.text, c.repo, got, want)
		}
	}
}

func testSearch(t *testing.T, m *memory.Memories) {
	all := memory.Filter{Limit: 20}
	for query, want := range map[string]string{
		"checkout printers": "2 1", "how to test with the stripe key?": "1 2", "auth": "6", "MIGRATIONS": "3", "schema": "3", "ubersetzung": "7",
		"备份": "8", "库": "8", "キャッシュ": "10", "релиз": "9", "transport": "11 12", "transpile": "12 11", "🚀": "13", "twice": "11", "never": "3",
		`"NEAR(a b)" OR *`: "13", "'; DROP TABLE": "13", "100%": "13", "%": "", "*": "", "#schema": "3", "nul\x00 bad\xff": "", "zebra": "",
	} {
		if got := numbered(must(m.Search(t.Context(), all, query))); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
	for want, got := range map[string][]deck.Memory{
		"1":     must(m.Search(t.Context(), memory.Filter{Repo: "/shop", Limit: 20}, "checkout")),
		"2":     must(m.Search(t.Context(), memory.Filter{Limit: 1}, "checkout printer")),
		"3":     must(m.List(t.Context(), memory.Filter{Tags: []string{"DATABASE,schema", "database"}, Limit: 20}, "")),
		"":      must(m.List(t.Context(), memory.Filter{Tags: []string{"schema", "other"}, Limit: 20}, "")),
		"12 13": must(m.List(t.Context(), memory.Filter{Limit: 2}, "")),
		"2 3 4": must(m.List(t.Context(), memory.Filter{Repo: "/till", Limit: 20}, "5")),
	} {
		if numbered(got) != want {
			t.Errorf("got %q, want %q", numbered(got), want)
		}
	}
}

func testMemoryChanges(t *testing.T, m *memory.Memories) {
	ctx := t.Context()
	if again := must(m.Add(ctx, person, lessons[2])); !again.Known || again.ID != "3" || len(again.Similar) > 0 {
		t.Errorf("the same again gave %+v", again)
	}
	for _, id := range []string{"14", "15"} { // No number is used twice.
		near := must(m.Add(ctx, person, deck.NewMemory{Text: "Set STRIPE_KEY before a checkout test, or it hangs", Repo: "/shop"}))
		if near.ID != id || near.Known || numbered(near.Similar) != "1" {
			t.Errorf("a near-duplicate gave %+v", near)
		}
		if removed := must(m.Remove(ctx, person, id)); !reflect.DeepEqual(removed, near.Memory) {
			t.Errorf("removed %+v, want %+v", removed, near.Memory)
		}
		if _, err := m.Remove(ctx, person, id); deck.CodeOf(err) != deck.NotFound {
			t.Errorf("a second removal: %v", err)
		}
	}
	lists := must(m.Store.Postings(ctx, []string{"hang", "strip"}))
	if len(lists) != 1 || len(lists["strip"]) != 1 || lists["strip"][0].Memory != 1 {
		t.Errorf("after a removal the index has %v", lists)
	}
}

func testMemoryLimits(t *testing.T, m *memory.Memories, s *store.Store, b backend) {
	ctx := t.Context()
	refused := func(by deck.Principal, wanted deck.NewMemory, code deck.Code) {
		t.Helper()
		if _, err := m.Add(ctx, by, wanted); err == nil || deck.CodeOf(err) != code {
			t.Errorf("%.40v: got %v, want %s", wanted, err, code)
		}
	}
	refused(person, deck.NewMemory{Text: " ?! "}, deck.Invalid)
	refused(person, deck.NewMemory{Text: awkward}, deck.Invalid)
	refused(person, deck.NewMemory{Text: "x", Repo: "shop"}, deck.Invalid)
	refused(person, deck.NewMemory{Text: "x", Tags: []string{"a\nb"}}, deck.Invalid)
	refused(person, deck.NewMemory{Text: "x", Tags: []string{"a,b,c,d,e,f,g,h,i"}}, deck.TooLarge)
	refused(person, deck.NewMemory{Text: strings.Repeat("x", deck.MaxMemoryBytes+1)}, deck.TooLarge)

	if err := s.SaveTasks(ctx, []task.Record{{Task: deck.Task{ID: "1", Repo: "/till"}, Version: 1}}, nil); err != nil {
		t.Fatal(err)
	}
	worker := deck.Principal{Name: "the worker of task 1", Role: deck.AsWorker, Task: "1"}
	for i := range deck.MaxTaskMemories {
		if added := must(m.Add(ctx, worker, deck.NewMemory{Text: "Receipt paper jams in tray " + strconv.Itoa(i), Repo: "/shop"})); added.Repo != "/till" {
			t.Errorf("a worker's memory is of %q", added.Repo)
		}
	}
	refused(worker, deck.NewMemory{Text: "One more"}, deck.TooMany)
	if told := must(m.Recall(ctx, "/till", "The receipt paper is too thin")); len(told) != 5 || told[0] != "Receipt paper jams in tray 7 (from task 1)" {
		t.Errorf("recalled %q", told)
	}

	raw := b.raw()
	defer raw.Close()
	must(raw.ExecContext(ctx, `UPDATE memory_terms SET postings = '`+strings.Repeat("(11)", deck.MaxMemories)+`' WHERE term = '*'`))
	refused(person, deck.NewMemory{Text: "One more"}, deck.TooMany)
}

func testCrons(t *testing.T, s *store.Store) {
	ctx := t.Context()
	kept := cron.Record{Cron: deck.Cron{ID: "c1", Name: "数据", Enabled: true, Task: deck.NewTask{Prompt: "'?' %_", Priority: new(0), PR: new(false)}}}
	for _, err := range []error{
		s.PutCron(ctx, cron.Record{Cron: deck.Cron{ID: "c1"}}), s.PutCron(ctx, cron.Record{Cron: deck.Cron{ID: "c2"}}), s.PutCron(ctx, kept), s.RemoveCron(ctx, "c2"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if got := must(s.Crons(ctx)); !reflect.DeepEqual(got, []cron.Record{kept}) {
		t.Errorf("got %+v", got)
	}
}
