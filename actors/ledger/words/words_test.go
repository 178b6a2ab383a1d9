package words

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// indexFinds says what a database would, given the text's terms.
func indexFinds(text string, word Word) bool {
	var terms Terms
	terms.Add(text)
	indexed := strings.Fields(terms.Take())
	return !slices.ContainsFunc(word.Terms, func(term string) bool { return !slices.Contains(indexed, term) }) &&
		slices.ContainsFunc(indexed, func(term string) bool { return strings.HasPrefix(term, word.Prefix) })
}

func TestWhatAWordFinds(t *testing.T) {
	for _, c := range []struct{ word, text, marked string }{
		{"auth", "Fix the Authentication bug", "Authentication"},
		{"db", "the dbus socket", ""},
		{"cafe", "au Cafe\u0301 noir", "Café"},
		{"STRASSE", "Hauptstraße, Straße", "Straße"},
		{"привет", "ПРИВЕТ, мир", "ПРИВЕТ"},
		{"istanbul", "İstanbul", "İstanbul"},
		{"数据", "修复数据库连接", "数据"},
		{"库", "修复数据库连接", "库"},
		{"数据库", "数据和据库", ""},
		{"설정", "설정을 바꿔", "설정"},
		{"データ", "このﾃﾞｰﾀを", "ﾃﾞｰﾀ"},
		{"redis", "用Redis做缓存", "Redis"},
		{"用redis做", "用Redis做缓存", "用Redis做"},
		{"ภาษา", "ฉันชอบภาษาไทย", "ภาษา"},
		{"हिन्दी", "मुझे हिन्दी पसंद", "हिन्दी"},
		{"كتب", "كَتَبَ الولد", "كَتَبَ"},
		{"api", "ＡＰＩ", "ＡＰＩ"},
		{"🚀", "ship it🚀🎉", "🚀"},
		{"os.Open(", "call os.Open(path)", "os.Open"},
		{"os.Open", "open the os", ""},
		{`"NEAR(a*`, "near a tree", "near a"},
		{"user_id", "the USER_ID column", "USER_ID"},
	} {
		query := Parse(c.word)
		var marked []string
		if match := Find(c.text, query); match.Found != 0 && indexFinds(c.text, query[0]) {
			_, marked = match.Snippet()
		}
		if got := strings.Join(marked, "|"); got != c.marked {
			t.Errorf("%q in %q: marked %q, want %q", c.word, c.text, got, c.marked)
		}
	}
}

func TestAnyPieceBetweenSpacesFindsItsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.SampledFrom([]rune("aZ9 ._'\"*é\u0301ß数据설ｶﾞ½㈱™🚀\ufe0fก่")))).Draw(t, "piece")
		text := strings.Repeat("前 words ", rapid.IntRange(0, 40).Draw(t, "lead")) + piece + " after"
		var terms Terms
		terms.Add(text)
		if all := terms.Take(); strings.ContainsAny(all, "\"'*:&|\\()\x00") {
			t.Fatalf("the terms %q hold syntax", all)
		}
		for _, word := range Parse(piece) {
			if !word.Searchable() {
				continue
			}
			match := Find(text, []Word{word})
			if match.Found != 1 || !indexFinds(text, word) {
				t.Fatalf("%+v is not found", word)
			}
			if snippet, marked := match.Snippet(); len(word.Text) < 100 && len(marked) != 1 {
				t.Fatalf("%+v is not marked in %q", word, snippet)
			}
		}
	})
}
