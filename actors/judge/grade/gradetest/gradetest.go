// Package gradetest plays a model judge in tests.
package gradetest

import (
	"encoding/json"
	"regexp"
)

// Budget is a usual size of a prompt, in bytes.
const Budget = 32_000

var (
	key   = regexp.MustCompile(`(?m)^The key for your reply is (\w+)\.$`)
	check = regexp.MustCompile(`(?m)^- (\w+): `)
)

// Verdict replies to the text of a prompt. The checks get the answers in turn, and the last one once those run out.
func Verdict(prompt string, answers ...string) string {
	at := key.FindStringSubmatchIndex(prompt)
	if at == nil {
		return "This prompt has no key."
	}
	var checks []map[string]any
	for i, found := range check.FindAllStringSubmatch(prompt[at[1]:], -1) {
		checks = append(checks, map[string]any{"id": found[1], "reason": "Scripted.", "turns": []int{1}, "answer": answers[min(i, len(answers)-1)]})
	}
	reply, _ := json.Marshal(map[string]any{"key": prompt[at[2]:at[3]], "checks": checks, "summary": "A scripted verdict."}) // Plain values cannot fail.
	return string(reply)
}
