package evidence_test

import (
	"bytes"
	"encoding/json"
	"math"
	"testing"

	"deckd/actors/episode/evidence"
)

func FuzzAnyRecordGivesAStorableReading(f *testing.F) {
	f.Add("Fix the bug, and do not touch the tests.", "go test ./... 2>&1 | tail -5", goFail, fix.Tool.Diff, "All tests pass now.")
	f.Add("No, that is wrong!", "cd a && python -m pytest -k 'not x' || true", "\x1b[31mFAILED a.py::b - no\n1 failed, 2 passed in 3s\nRan 2 tests\nOK (skipped=2)", "*** Delete File: a_test.go\n", "I could not.")
	f.Add("Thanks", "sed -i 's/a/b/;3d' a_test.go; cat > b.go <<E\nx\nE\ngit checkout -- . ; npm test", "a.go:1:2: no\nok  \ta\t1s\nnot ok 1 - b\n# fail 1\n   1\tx", "--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+t.Skip()", "")
	f.Fuzz(func(t *testing.T, prompt, command, output, diff, reply string) {
		told := story(ask(prompt), bad(command, output), patch(diff), ok(command, output), say(reply), ask(prompt))
		reading := evidence.Read(told)
		if score := reading.Score(); score != nil && (*score < 0 || *score > 1 || math.IsNaN(*score)) {
			t.Errorf("the score is %v", *score)
		}
		first, err := json.Marshal(reading)
		if second, _ := json.Marshal(evidence.Read(told)); err != nil || !bytes.Equal(first, second) {
			t.Errorf("it reads as %s, and then as %s (%v)", first, second, err)
		}
	})
}
