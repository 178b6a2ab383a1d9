package store_test

import (
	"reflect"
	"testing"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

func TestAChatsRecordIsReplacedWhole(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		s := must(b.open())
		defer s.Close()
		if _, err := s.Chat(t.Context(), "s"); deck.CodeOf(err) != deck.NotFound {
			t.Errorf("a missing one gives %v", err)
		}
		for _, settings := range []deck.ChatSettings{{Model: "opus", Folders: []string{"/数据"}}, {Mode: "plan"}} {
			want := chat.Record{Session: "s", Agent: "claude", Dir: "/app", Settings: settings}
			if err := s.SaveChat(t.Context(), want); err != nil {
				t.Fatal(err)
			}
			if got := must(s.Chat(t.Context(), "s")); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	})
}
