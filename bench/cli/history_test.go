package cli

import (
	"fmt"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func TestHistoryTakesAnyWords(t *testing.T) {
	const hostile = "a\x1b[2J\x1b]0;t\a\u009b1m\u202e\r\x7fz"
	l := lab.New(t)
	l.Deckd()
	contains(t, exits(l, 0, "history"), "No conversations yet")
	contains(t, l.Deckctl("history", "--json"), "[]")
	push := transcript{id: "push-1", cwd: "/src/shop", at: lateInAugust}
	push.title("Push safely").prompt(`show me "git push --force-with-lease"`).reply("数据库迁移 is done", priced, 1).save(l)
	odd := transcript{id: "odd-1", cwd: "/src/" + hostile, at: lateInAugust.AddDate(0, 0, 1)}
	odd.title(hostile).prompt("oddity "+hostile).reply(hostile, hostile, 1).save(l)

	for _, words := range [][]string{{"show"}, {"--", "--force-with-lease"}, {`"git`, "push*"}, {"库迁"}, {"push-1"}, {"--project", "/src/shop"}} {
		if hits := lab.JSON[[]deck.Hit](l, append([]string{"history", "--json"}, words...)...); len(hits) != 1 || hits[0].ID != "push-1" {
			t.Errorf("%q found %+v", words, hits)
		}
	}
	contains(t, l.Deckctl("history", "库迁"), "push-1", "claude · shop", "Push safely", "│ 数据库迁移 is done")
	contains(t, exits(l, 0, "history", "show", "OR", "oddity"), "No conversation matches")
	if newest := l.Deckctl("history", "-n", "1"); !strings.Contains(newest, "odd-1") || strings.Contains(newest, "push-1") {
		t.Errorf("got:\n%s", newest)
	}
	terminal := inTerminal(l, "NO_COLOR=1 deckctl history 库迁")
	terminal.AwaitScreen("数据«库迁»移")

	var all string
	for _, args := range [][]string{{"history"}, {"history", "oddity"}, {"read", "odd-1"}, {"usage", "--by", "session", "--split", "model"}, {"usage", "--by", "project"}} {
		all += exits(l, 0, args...) + exits(l, 0, append(args, "--json")...)
	}
	all += exits(l, 0, "usage", "--by", "session", "--csv") + l.Deckctl("__complete", "read", "")
	if at := strings.IndexAny(all, "\x1b\a\u009b\u202e\r\x7f"); at >= 0 {
		t.Errorf("a control character got through: %q", all[max(at-80, 0):at+1])
	}
}

func TestReadPrintsAllOfALongConversation(t *testing.T) {
	const prompts = ops.MaxPage + 5
	l := lab.New(t)
	long := transcript{id: "long-1", cwd: l.Work, at: lateInAugust}
	long.title("A long talk").add(payload.Fields{"type": "user", "isSidechain": true, "message": payload.Fields{"content": "an errand"}})
	for i := range prompts {
		long.prompt(fmt.Sprint("prompt ", i))
	}
	long.reply("the end", priced, 100_000).save(l)
	l.Deckd()

	text := exits(l, 0, "read", "A long talk")
	contains(t, text, "$0.30", "│ prompt 0\n", "│ the end\n", "--subagents adds 1")
	if got := strings.Count(text, "│ prompt "); got != prompts || strings.Contains(text, "an errand") {
		t.Errorf("printed %d prompts, or a subagent's", got)
	}
	contains(t, l.Deckctl("read", "long", "--subagents"), "To a subagent", "│ an errand")
	if whole := lab.JSON[deck.ConversationPage](l, "read", "long", "--json"); len(whole.Page) != prompts+2 || whole.Page[prompts+1].Text != "the end" {
		t.Errorf("JSON has %d entries", len(whole.Page))
	}
	contains(t, exits(l, 1, "read", "nobody"), "nobody")
	contains(t, exits(l, 1, "show", "nobody"), "deckctl history")
	l.Eventually(func() error { // The hint gives up on a deckd that is busy.
		said := exits(l, 1, "show", "long")
		return lab.Unless(strings.Contains(said, "deckctl read long-1"), "got %s", said)
	})
}
