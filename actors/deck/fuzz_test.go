package deck_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"deckd/actors/deck"
)

func FuzzClippedTextFitsAndSplitsNoCharacter(f *testing.F) {
	f.Add("Größe \n\t登录 🙂 and then some more", uint8(3))
	f.Add(strings.Repeat("\x80", 40), uint8(0))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		limit := 8 + int(room)
		for name, clip := range map[string]func(string, int) string{"Clip": deck.Clip, "ClipMiddle": deck.ClipMiddle, "Line": deck.Line, "LastLine": deck.LastLine} {
			got := clip(text, limit)
			if len(got) > limit || utf8.ValidString(text) && !utf8.ValidString(got) || strings.HasSuffix(name, "Line") && strings.ContainsAny(got, "\r\n") {
				t.Errorf("%s gives %q within %d bytes", name, got, limit)
			}
		}
	})
}

func FuzzAnAgeReadsBack(f *testing.F) {
	for _, seed := range []string{"30d", "1h30m", "65535d", "-1s", "0.5s", "d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		age, ok := deck.ParseAge(text)
		if again, fine := deck.ParseAge(age.String()); ok && (!fine || again != age || age < time.Second) {
			t.Errorf("it is %v, and then %v", age, again)
		}
	})
}
