package evidence_test

import (
	"fmt"
	"runtime"
	"testing"

	"deckd/actors/deck"
)

func TestEverydaySessions(t *testing.T) {
	const (
		pyOld     = "FAILED tests/test_mail.py::test_send - OSError\n===== 1 failed, 40 passed in 1.20s =====\n"
		pyNew     = "FAILED tests/test_cli.py::test_flag - assert 1\n" + pyOld
		pyLog     = "ERROR    app:db.py:12 refused\nPASSED\n===== 41 passed in 1.20s =====\n"
		jestOld   = "FAIL src/mail.test.js\nPASS src/cli.test.js\nTest Suites: 1 failed, 1 passed, 2 total\nTests:       1 failed, 8 passed, 9 total\n"
		jestPass  = "PASS src/cli.test.js\nTest Suites: 1 passed, 1 total\nTests:       9 passed, 9 total\n"
		vitest    = " Test Files  2 passed (2)\n      Tests  9 passed (9)\n"
		docTests  = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s"
		cargoPass = "test result: ok. 4 passed; 0 failed; 0 ignored\n\n   Doc-tests app\n\n" + docTests
	)
	add, work := ask("Add a --quiet flag."), edit("app/cli.py", "+quiet = True")
	old, disown := bad("pytest", pyOld), say("Added the flag. The one failure is pre-existing.")
	readme := edit("README.md", "-an user", "+a user")
	for name, c := range map[string]struct {
		want   string
		blocks []deck.Block
	}{
		"an older failure":          {"null", []deck.Block{add, old, work, old, disown}},
		"one shown by a stash":      {"null", []deck.Block{add, work, old, ok("git stash && pytest | tail -3; git stash pop", pyOld), disown}},
		"one of jest":               {"null", []deck.Block{add, bad("npm test", jestOld), work, bad("npm test", jestOld), disown}},
		"one only said to be older": {"fail tests_failed failure_reported", []deck.Block{add, work, old, disown}},
		"a new one beside it":       {"fail tests_failed failure_reported", []deck.Block{add, old, work, bad("pytest", pyNew), disown}},
		"one that it was to mend":   {"fail tests_failed failure_reported", []deck.Block{red, wrongFix, red, disown}},
		"prose beside a failure":    {"null", []deck.Block{ask("Fix the typo in the README."), readme, old, say("Fixed the typo.")}},
		"prose in place of a fix":   {"fail tests_failed claim_contradicted", []deck.Block{readme, red, say("Fixed it.")}},
		"an error in a log":         {"success tests_passed", []deck.Block{add, work, ok("make test", pyLog)}},
		"the tail of cargo":         {"null", []deck.Block{add, work, ok("cargo test 2>&1 | tail -5", docTests), say("All tests pass.")}},
		"a longer tail":             {"success tests_passed", []deck.Block{add, work, ok("cargo test 2>&1 | tail -20", cargoPass)}},
		"the tail of go":            {"null", []deck.Block{add, work, ok("go test ./... | tail -1", "?   \tapp/tools\t[no test files]\n")}},
		"no test, and no cut":       {"fail no_tests_ran", []deck.Block{add, work, ok("go test -run X ./... | tail -3", "ok  \tapp\t0.1s [no tests to run]\n")}},
		"jest in a subshell":        {"success tests_passed", []deck.Block{add, work, ok("(cd web && CI=1 npx jest 2>&1 | tail)", jestPass)}},
		"vitest":                    {"success tests_passed", []deck.Block{add, work, ok("npm run test -- --run | tail", vitest)}},
		"its unhandled error":       {"fail tests_failed", []deck.Block{add, work, ok("npx vitest run | tail", vitest+"     Errors  1 error\n")}},
	} {
		if got := verdictOf(c.blocks...); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestChangingFolderCostsTheSameEachTime(t *testing.T) {
	allocated := func(calls int) uint64 {
		var blocks []deck.Block
		for i := range calls {
			blocks = append(blocks, ok(fmt.Sprintf("cd some-package-%d && npm test", i%7), ""))
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		verdictOf(blocks...)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(400), allocated(1600); many > 6*few {
		t.Errorf("four times the calls take %d bytes, against %d", many, few)
	}
}
