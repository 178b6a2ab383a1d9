package device_test

import (
	"image"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
)

const unseen = "\r\x1b\u202e\u200b\u0085\ufffd"

func text() *rapid.Generator[string] {
	plain := rapid.RuneFrom([]rune("abc-/  \t\n"))
	return rapid.OneOf(rapid.StringOfN(plain, 0, 40, -1), rapid.StringOfN(rapid.OneOf(plain, rapid.RuneFrom([]rune("é漢"+unseen))), 0, 8, -1))
}

func TestWrapStaysInsideAndCallsWholeOnlyWhatIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		font, written := paint.Plain(rapid.IntRange(1, 2).Draw(t, "scale")), text().Draw(t, "text")
		area := image.Pt(rapid.IntRange(-20, 200).Draw(t, "width"), rapid.IntRange(-30, 300).Draw(t, "height"))
		lines, whole := font.Wrap(written, area)
		if len(lines) > 0 && len(lines)*font.Cell().Y > area.Y || slices.ContainsFunc(lines, func(line string) bool { return utf8.RuneCountInString(line)*font.Cell().X > area.X }) {
			t.Fatalf("%q overflows", lines)
		}
		all, shown := strings.NewReplacer("\n", "", "\t", " ").Replace(written), strings.Join(lines, "")
		drawable := !strings.ContainsAny(written, "é漢"+unseen)
		if !strings.HasPrefix(all, shown) || whole && (shown != all || !drawable) {
			t.Fatalf("%q, whole: %v", lines, whole)
		}
		if _, whole := font.Wrap(written, image.Pt(max(area.X, font.Cell().X), 100*font.Cell().Y)); whole != drawable {
			t.Fatalf("with room for all, whole: %v", whole)
		}
	})
}

func TestAPressApprovesOnlyWhatWasOfferedSafeAndSeen(t *testing.T) {
	seldom := rapid.SampledFrom([]bool{false, false, false, true})
	option := rapid.Custom(func(t *rapid.T) deck.Option {
		return deck.Option{Label: text().Draw(t, "label"), Lasting: seldom.Draw(t, "lasting"), Means: rapid.SampledFrom([]deck.Decision{"", deck.Allow, deck.Deny}).Draw(t, "means")}
	})
	rapid.Check(t, func(t *rapid.T) {
		request := deck.Request{ID: "r", Kind: rapid.SampledFrom(deck.PlanRequest.Values()).Draw(t, "kind"), Danger: seldom.Draw(t, "danger"), Summary: "cut…"}
		if request.Clipped = seldom.Draw(t, "clipped"); request.Kind == deck.PermissionRequest || request.Kind == deck.PlanRequest {
			request.Command = text().Draw(t, "command")
		} else {
			request.Questions = []deck.Question{{Text: "Which?", Multiple: seldom.Draw(t, "multiple"), Options: rapid.SliceOfNDistinct(option, 0, 3, func(o deck.Option) string { return o.Label }).Draw(t, "options")}}
		}
		shown, whole := scene.Of(nil, []deck.Request{request}), !seldom.Draw(t, "cut")
		for _, key := range []string{"", "0", "1", "2", "3", "4", "5"} {
			if _, err := shown.Resolve(scene.Press{Request: "older", Key: key, Whole: true}); deck.CodeOf(err) != deck.Conflict {
				t.Fatalf("a stale press got %v", err)
			}
			choice, err := shown.Resolve(scene.Press{Request: "r", Key: key, Whole: whole})
			if offered := slices.ContainsFunc(shown.Asks[0].Choices(whole), func(c scene.Choice) bool { return c.Key == key }); offered != (err == nil) {
				t.Fatalf("key %q, offered: %v, got %v", key, offered, err)
			}
			if err != nil || !choice.Approves() {
				continue
			}
			lasting := len(request.Questions) > 0 && slices.ContainsFunc(request.Questions[0].Options, func(o deck.Option) bool { return o.Label == choice.Label && o.Lasting })
			unread := len(request.Questions) == 0 && request.Command == "" || strings.ContainsAny(request.Command+choice.Label, unseen)
			if request.Danger || request.Clipped || !whole || lasting || unread || choice.Answer.Scope() != deck.ScopeAnswer {
				t.Fatalf("key %s approves", key)
			}
		}
	})
}
