package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func remote(l *lab.Lab, daemon *lab.Daemon, scope deck.Scope) *client.Client {
	return client.Remote(daemon.URL, lab.Call(l, ops.CreateToken, ops.NewToken{Name: string(scope), Scope: scope}).Token)
}

func TestAChatKnowsTheProjectsAndIsOfferedEachOnce(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude := l.Claude(lab.CurrentClaude)
	billing, blog, secret := filepath.Join(l.Dir, "code", "billing"), filepath.Join(l.Dir, "code", "blog"), filepath.Join(l.Dir, "secret")
	l.Write(filepath.Join(billing, "README.md"), "\ufeff# Billing\r\n\r\nSends the\r\ninvoices.\r\n\r\nSecond paragraph.\r\n")
	l.Write(filepath.Join(blog, "post.md"), "")
	l.Write(secret, "Hunter two.")
	l.Must(os.Symlink(secret, filepath.Join(blog, "README.md")))
	past(l, 1, billing, "Round the totals")
	past(l, 2, l.Work, "Here before")
	l.Write(l.Paths.ConfigFile(), "[projects]\nroots = ['~/code', '/missing']\n")
	daemon := l.Deckd()
	phone := remote(l, daemon, deck.ScopeAct)
	lab.Call(l, ops.Index, ops.IndexQuery{Wait: true})

	started, err := client.Call(t.Context(), phone, ops.StartChat, ops.NewChat{ChatPlace: ops.ChatPlace{Agent: "claude", Dir: l.Work}})
	l.Must(err)
	id, chat := started.ID, l.FollowChat(started.ID)
	offered := func(want ...string) {
		t.Helper()
		var paths []string
		for _, project := range lab.Call(l, ops.ListOffers, ref(id)) {
			paths = append(paths, project.Path)
		}
		if !slices.Equal(paths, want) {
			t.Errorf("the offers are %q, want %q", paths, want)
		}
	}
	first := claude.Script(make(model.Gate))
	chat.Say(first.Cue + " Compare Billing with ~/code/blog/post.md")
	l.AwaitAsked(first, 1)
	if offered(billing, blog); strings.Contains(first.Body(), "invoices") {
		t.Error("the index went to the provider unasked")
	}
	_, err = client.Call(t.Context(), phone, ops.SetChat, ops.ChatChange{SessionRef: ref(id), ChatChoices: ops.ChatChoices{Folders: &[]string{billing}}})
	l.Must(err)
	offered(blog)
	lab.Call(l, ops.CloseOffer, ops.OfferRef{SessionRef: ref(id), Path: blog})
	if folders := lab.JSON[[]string](l, "folders", id, "--remove", billing, "--json"); len(folders) > 0 {
		t.Errorf("the folders are %q", folders)
	}

	l.Write(l.Paths.ConfigFile(), "[projects]\nroots = '~/code'\nindex = true\n")
	if _, err := lab.Try(l, ops.Restart, ops.RestartOptions{}); deck.CodeOf(err) != deck.Conflict || !strings.Contains(err.Error(), "turn of 1 chat") {
		t.Fatalf("a restart during a turn: %v", err)
	}
	restart(l, func() { lab.Call(l, ops.Restart, ops.RestartOptions{Force: true}) })
	chat = l.FollowChat(id)
	second := claude.Script(model.Say("Again."))
	chat.Say(second.Cue + " billing and blog")
	chat.AwaitReply("Again.")
	offered()
	for text, want := range map[string]bool{billing: true, "Sends the invoices.": true, "Round the totals": true, "Second paragraph": false, "Hunter": false, "Here before": false} {
		if strings.Contains(second.Body(), text) != want || strings.Contains(l.Deckctl("projects", "--index"), text) != want {
			t.Errorf("the index should hold %q: %t; it is\n%s", text, want, l.Deckctl("projects", "--index"))
		}
	}

	l.Deckctl("tag", id, "money")
	fork := lab.Call(l, ops.ForkChat, ops.ChatFork{SessionRef: ref(id)})
	if tagged := lab.Call(l, ops.ListChats, ops.ChatFilter{Tag: "money"}).Chats; len(tagged) != 2 || !slices.ContainsFunc(tagged, func(c deck.ListedChat) bool { return c.ID == fork.ID }) {
		t.Errorf("after a fork the tagged chats are %+v", tagged)
	}
}
