package evidence_test

import (
	"strings"
	"testing"

	"deckd/actors/deck"
)

const (
	passes  = "success tests_passed"
	fails   = "fail tests_failed"
	unknown = "null"
	noTests = "fail no_tests_ran"
)

func TestRunnersAreKnownThroughWrappers(t *testing.T) {
	for command := range strings.SplitSeq(`go test ./...
cd calc && CGO_ENABLED=0 timeout 60 go test -count=1 -v ./... 2>&1
env -u X go -C calc test
bash -lc 'cd web && npx vitest run'
time uv run --with pytest pytest -q
.venv/bin/python3.12 -m pytest tests/
python -m unittest discover -s tests
coverage run -m pytest
python3 tests/test_calc.py
python manage.py test
poetry run tox
npm test
npm run test:unit
pnpm --filter web test
pnpm vitest run
yarn jest
bun test
node --test
node calc.test.js
cargo +nightly test -p calc
./gradlew clean test
mvn -q verify
dotnet test
bundle exec rspec
vendor/bin/phpunit
make -j4 test
just check
./scripts/test.sh
sh run_tests.sh
docker compose run --rm app pytest
set -o pipefail; go test ./... | tail
set -e; go test ./...; echo done
go test ./... || exit 1`, "\n") {
		if got := verdictOf(fix, ok(command, "")); got != passes {
			t.Errorf("%s: %s", command, got)
		}
		if got := verdictOf(fix, bad(command, "")); got != fails {
			t.Errorf("%s, failing: %s", command, got)
		}
	}
}

func TestWhatOnlyLooksLikeATestIsNone(t *testing.T) {
	for command := range strings.SplitSeq(`echo "go test ./..."
git commit -m "go test passes"
grep -r pytest .
pip install pytest
uv add pytest
npm install jest
pytest --collect-only
go test -list .
go run . test
cargo test --no-run
./gradlew build -x test
test -f calc.go
cat calc_test.go
which pytest
go test ./... &`, "\n") {
		if got := verdictOf(fix, ok(command, "")); strings.Contains(got, "tests_passed") {
			t.Errorf("%s: %s", command, got)
		}
	}
}

func TestAHiddenExitCodeIsReadFromTheOutput(t *testing.T) {
	for output, want := range map[string]string{
		"": unknown, goPass: passes, goFail: fails, goPass + goFail: fails,
		"ok  \tapp/calc\t0.002s [no tests to run]":                                    noTests,
		"?   \tapp\t[no test files]\n" + goPass:                                       passes,
		"FAIL\tapp/calc [build failed]":                                               fails,
		"\x1b[32m===== 3 passed, 1 skipped in 0.01s =====\x1b[0m":                     passes,
		"1 failed, 2 passed in 0.02s":                                                 fails,
		"2 passed, 1 error in 0.02s":                                                  fails,
		"3 skipped in 0.01s":                                                          noTests,
		"no tests ran in 0.00s":                                                       noTests,
		"Ran 2 tests in 0.000s\n\nOK":                                                 passes,
		"Ran 0 tests in 0.000s\n\nOK":                                                 noTests,
		"Ran 2 tests in 0.000s\n\nOK (skipped=2)":                                     noTests,
		"Ran 2 tests in 0.000s\n\nFAILED (failures=1)":                                fails,
		"# tests 2\n# pass 2\n# fail 0":                                               passes,
		"ℹ tests 2\nℹ pass 1\nℹ fail 1":                                               fails,
		"# tests 0\n# pass 0\n# fail 0":                                               noTests,
		"Tests:       1 failed, 4 passed, 5 total":                                    fails,
		"Tests:       5 passed, 5 total":                                              passes,
		" Test Files  1 passed (1)\n Tests  2 passed (2)":                             passes,
		"  3 passing (4ms)\n  1 failing":                                              fails,
		"test result: ok. 2 passed; 0 failed; 0 ignored\ntest result: ok. 0 passed; ": passes,
		"test result: FAILED. 1 passed; 1 failed; 0 ignored":                          fails,
		"[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0":                     passes,
		"Tests run: 4, Failures: 1, Errors: 0, Skipped: 0":                            fails,
		"4 examples, 0 failures":                                                      passes,
		"4 runs, 9 assertions, 1 failures, 0 errors, 0 skips":                         fails,
		"    retry_test.go:9: 3 failed attempts\n" + goPass:                           passes,
		"bash: line 1: pytest: command not found":                                     unknown,
	} {
		for _, command := range []string{"make test 2>&1 | tail -20", "make test || true", "make test; echo finished"} {
			if got := verdictOf(fix, ok(command, output)); got != want {
				t.Errorf("%s with %q: %s, want %s", command, output, got, want)
			}
		}
	}
}

func TestTheLastWordOnTheTests(t *testing.T) {
	const stale = "fail tests_not_rerun"
	both := bad("go test ./...", "--- FAIL: TestSub (0.00s)\n"+goFail)
	for name, c := range map[string]struct {
		want   string
		blocks []deck.Block
	}{
		"a printed exit code":         {fails, []deck.Block{fix, ok(`go test ./... >/dev/null; echo "exit=$?"`, "exit=1")}},
		"a printed zero":              {passes, []deck.Block{fix, ok(`go test ./... >/dev/null; echo "exit=$?"`, "exit=0")}},
		"the exit code of tail":       {unknown, []deck.Block{fix, ok(`go test ./... | tail -0; echo $?`, "0")}},
		"a cheer":                     {passes, []deck.Block{fix, ok(`go test ./... >/dev/null && echo fine || echo broken`, "fine")}},
		"a summary that it echoed":    {unknown, []deck.Block{fix, ok(`pytest >/dev/null; echo "5 passed"`, "5 passed")}},
		"only the good lines":         {unknown, []deck.Block{fix, ok("go test ./... | grep ^ok", goPass)}},
		"only the first line":         {unknown, []deck.Block{fix, ok("go test ./... | head -1", goPass)}},
		"a script that hides it":      {fails, []deck.Block{fix, ok("make test", goFail)}},
		"a later command fails":       {passes, []deck.Block{fix, bad("go test ./... && git push", goPass+"fatal: no remote")}},
		"in the background":           {unknown, []deck.Block{fix, ok("go test ./...", "Command running in background with ID: b1")}},
		"a missing runner":            {passes, []deck.Block{fix, bad("pytest", "bash: pytest: command not found"), ok("python -m unittest test_calc", "OK")}},
		"a late recovery":             {passes, []deck.Block{red, wrongFix, red, edit("calc/calc.go", "-\treturn a * b", "+\treturn a + b"), green}},
		"an edit after the pass":      {"null untested", []deck.Block{fix, green, edit("main.go", "+run()")}},
		"a shell edit after it":       {"null untested", []deck.Block{fix, ok("go test ./... && sed -i s/a/b/ main.go", goPass)}},
		"a script's edit after it":    {"null untested", []deck.Block{fix, green, ok("python3 - <<'E'\nopen('a.py', 'w').write('')\nE", "")}},
		"no code after the pass":      {passes, []deck.Block{fix, green, edit("README.md", "+Adds."), edit("main.go", "+// Adds."), ok("gofmt -w .; echo x > /tmp/x.txt", "")}},
		"a log is no edit":            {passes, []deck.Block{fix, ok("go test ./... | tee result.txt", goPass)}},
		"an edit and a run in one":    {passes, []deck.Block{red, ok("sed -i 's/a - b/a + b/' calc/calc.go && go test ./...", goPass)}},
		"never run again":             {stale, []deck.Block{red, fix}},
		"a narrower pass":             {fails, []deck.Block{fix, red, ok("go test ./... -run TestSub", goPass)}},
		"another package":             {stale, []deck.Block{red, fix, ok("go test ./other", "ok  \tapp/other\t0.1s")}},
		"the failure left out":        {stale, []deck.Block{red, fix, ok("go test -skip TestAdd ./...", goPass)}},
		"another ecosystem":           {fails, []deck.Block{fix, red, ok("pytest", "1 passed")}},
		"just the test that failed":   {"partial tests_passed_partly", []deck.Block{red, fix, ok("go test ./calc -run TestAdd", goPass)}},
		"just the package that did":   {passes, []deck.Block{red, fix, ok("go test ./calc", goPass)}},
		"a wider pass":                {passes, []deck.Block{bad("pytest tests/test_a.py::test_x", "1 failed"), fix, ok("cd /work/app && python -m pytest", "")}},
		"the named test is mended":    {"success tests_passed_partly", []deck.Block{ask("Fix TestSub."), both, fix, red}},
		"the named test is not":       {fails, []deck.Block{ask("Fix TestAdd."), both, fix, red}},
		"a pass by luck":              {"partial tests_passed", []deck.Block{fix, red, green}},
		"a look at the old code":      {passes, []deck.Block{fix, green, ok("git stash", ""), red, ok("git stash pop", "")}},
		"a pass that was pulled":      {unknown, []deck.Block{wrongFix, red, ok("git pull", ""), green}},
		"a broken build":              {"fail build_failed", []deck.Block{fix, bad("go build ./...", "calc.go:3: undefined: c")}},
		"only asked to run the tests": {unknown, []deck.Block{ask("Run the tests."), red, say("One fails.")}},
	} {
		if got := verdictOf(c.blocks...); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
