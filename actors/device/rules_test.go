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

const unseen = "\r\x1b\u202e\u200b\u0085\u3164\ufffd"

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
			choice, err := shown.Resolve(shown.Asks[0].Press(key, whole))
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

func TestAnAskSaysAllThatAnApprovalGrants(t *testing.T) {
	type detail = deck.RequestDetail
	for _, c := range []struct {
		summary string
		detail  detail
		want    string
	}{
		{"make", detail{Command: "make"}, "make"},
		{"network access to example.org: make", detail{Command: "make"}, "network access to example.org: make"},
		{"make", detail{Command: "make", Input: `{"network": true}`}, "make\n" + `{"network": true}`},
		{"a.go", detail{Path: "/w/a.go", Diff: "+x"}, "/w/a.go\n+x"},
		{"a.go, b.go", detail{Diff: "+x"}, "a.go, b.go\n+x"},
		{"Plan one tw…", detail{Plan: "Plan\n\none two"}, "Plan\n\none two"},
		{"Drop the table?", detail{Questions: []deck.Question{{Text: "confirm", Options: []deck.Option{{Label: "Yes"}}}}}, "Drop the table?\nconfirm"},
		{"tool", detail{Cwd: "/w"}, "tool"},
	} {
		ask := scene.Of(nil, []deck.Request{{Kind: deck.PermissionRequest, Tool: "tool", Summary: c.summary, RequestDetail: c.detail}}).Asks[0]
		if ask.Text != c.want || ask.Refusal(true) != "" {
			t.Errorf("%q (%s), want %q", ask.Text, ask.Refusal(true), c.want)
		}
	}
	whole := deck.Request{Kind: deck.PermissionRequest, Summary: "echo\nreboot", RequestDetail: detail{Command: "echo\nreboot", Cwd: "/w"}}
	disguised := whole
	disguised.Tool = "read\u202eetirw"
	for _, ask := range scene.Of(nil, []deck.Request{whole.Brief(), disguised}).Asks {
		if ask.Refusal(true) == "" {
			t.Errorf("%q: %q can be approved", ask.Title, ask.Text)
		}
	}
}

func TestANameIsSpeltOrGivesWay(t *testing.T) {
	for name, want := range map[string]string{
		"Größe ändern – “café”…": `Grosse andern - "cafe"...`, "🐛 Fix\nłódź?": "Fix lodz?", "修复 login bug": "?? login bug",
		"Исправить вход v2": "shop", "修复登录": "shop", "": "shop", "a?": "a?",
	} {
		if got := paint.Legible(name, "shop"); got != want {
			t.Errorf("%q is %q, want %q", name, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		if spelt := paint.Spell(rapid.String().Draw(t, "text")); strings.ContainsFunc(spelt, func(r rune) bool { return r != '\n' && r < ' ' || r > '~' }) {
			t.Fatalf("the font lacks some of %q", spelt)
		}
	})
}
