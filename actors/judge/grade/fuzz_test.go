package grade_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode"

	"deckd/actors/judge/grade"
	"deckd/actors/judge/grade/gradetest"
	"deckd/actors/judge/redact"
)

func FuzzAVerdictAnswersTheWholeRubric(f *testing.F) {
	prompt := grade.Build(longStory(3, func() string { return "" }), grade.MinBudget)
	sound := gradetest.Verdict(prompt.Text, "partly", "no", "na", "yes")
	for _, seed := range []string{sound, "<think>{\"checks\":1}</think>```json\n" + sound + "\n```", `{"a" ` + sound, sound + sound, sound[:len(sound)/2]} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		judgment, err := grade.Parse(prompt, reply)
		if err != nil {
			if !errors.Is(err, grade.ErrNoVerdict) {
				t.Errorf("the refusal is %v", err)
			}
			return
		}
		if sane := judgment.Score >= 0 && judgment.Score <= 1; !sane || len(judgment.Checks) != len(prompt.Rubric.Checks) {
			t.Errorf("the judgment is %+v", judgment)
		}
		for _, check := range judgment.Checks {
			if strings.ContainsFunc(check.Reason+judgment.Summary, unicode.IsControl) || slices.ContainsFunc(check.Turns, func(n int) bool { return n < 1 || n > prompt.Turns }) {
				t.Errorf("a check is %+v", check)
			}
		}
	})
}

func FuzzNoTextAroundAKeyKeepsIt(f *testing.F) {
	for _, seed := range []string{"", `export TOKEN="`, "-----BEGIN PRIVATE KEY-----\nAAAAAAAA", "curl -u a:b https://c:d@e", "mysql -p'", "Authorization: Bearer", "a_1…"} {
		f.Add(seed, seed)
	}
	const body = "0a1b2c3d4e5f6g7h8i9j"
	f.Fuzz(func(t *testing.T, before, after string) {
		if got, _ := redact.Text(before + " ghp_" + body + " " + after); strings.Contains(got, body) && !strings.Contains(before+after, body) {
			t.Errorf("the key stays in %q", got)
		}
	})
}
