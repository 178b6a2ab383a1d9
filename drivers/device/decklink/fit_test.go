package decklink

import (
	"flag"
	"image"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/actors/device/scene"
	"deckd/drivers/device/decklink/wire"
)

func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true") }

// sentFor returns what a board with that room gets for a session that waits.
func sentFor(t rapid.TB, r room, session deck.Session, request deck.Request) (got *wire.Prompt, e *entry) {
	session.State, request.ID, request.Session = deck.Waiting, "r", session.ID
	m := mirror{room: r, wants: wire.Subscribe{Fields: wire.TileFields | wire.CardFields | wire.PromptFields}}
	decoder := wire.Decoder{Found: func(f *wire.Frame, _ wire.Format) { got = f.AgentChanged.Agent.Waiting }, Damaged: func() {}}
	if decoder.Feed(slices.Concat(m.update(scene.Of([]deck.Session{session}, []deck.Request{request}))...)); got == nil {
		t.Fatalf("the board got no prompt")
	}
	return got, m.entries[0]
}

func TestAnyRequestFitsAnyFrameAndIsApprovedOnlyWhole(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.SampledFrom([]string{"ls ", `"\`, "日本", "a\n"}).Draw(t, "word"), rapid.IntRange(1, 200).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		r := room{format: wire.Format(rapid.IntRange(0, 1).Draw(t, "format")), limit: rapid.IntRange(wire.MinFrame, wire.MaxFrame).Draw(t, "limit")}
		session := deck.Session{ID: text.Draw(t, "id"), Agent: "opencode", Title: text.Draw(t, "title"), Cwd: text.Draw(t, "cwd"), Project: text.Draw(t, "project")}
		request := deck.Request{Kind: deck.PermissionRequest, Tool: text.Draw(t, "tool"), Danger: rapid.IntRange(0, 9).Draw(t, "danger") == 9}
		if request.Command = text.Draw(t, "command"); rapid.Bool().Draw(t, "asks") {
			request.Kind, request.Questions = deck.QuestionRequest, []deck.Question{{Text: request.Command}}
			for _, label := range rapid.SliceOfN(text, 1, 8).Draw(t, "labels") {
				request.Questions[0].Options = append(request.Questions[0].Options, deck.Option{Label: label})
			}
		}
		got, e := sentFor(t, r, session, request)
		ask, choices := e.tile.Ask, e.tile.Ask.Choices(e.whole)
		if !slices.EqualFunc(got.Options, choices, func(o wire.Option, c scene.Choice) bool { return o.Key == c.Key && (!e.whole || o.Label == c.Label) }) {
			t.Fatalf("it offers %+v, and takes %+v", got.Options, choices)
		}
		if slices.ContainsFunc(choices, scene.Choice.Approves) && (request.Danger || got.Title != ask.Title || got.Detail != ask.Text) {
			t.Fatalf("%+v can be approved", got)
		}
	})
}

func TestAScreenNeedsRoomForTheToolAndAnOption(t *testing.T) {
	const columns, rows = 21, 8
	for size, want := range map[int]bool{columns*(rows-1) - len("Bash: "): true, columns*(rows-1) - len("Bash: ") + 1: false} {
		request := deck.Request{Kind: deck.PermissionRequest, Tool: "Bash"}
		request.Command = strings.Repeat("x", size)
		if _, e := sentFor(t, room{limit: wire.MaxFrame, screen: image.Pt(128, 64)}, deck.Session{ID: "s"}, request); e.whole != want {
			t.Errorf("%d characters are whole: %v", size, e.whole)
		}
	}
}
