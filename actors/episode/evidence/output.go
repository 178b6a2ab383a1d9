package evidence

import (
	"slices"
	"strconv"
	"strings"
)

// maxNames bounds the names that are kept of one run's failures.
const maxNames = 32

// summary is what a runner's output says.
type summary struct {
	failed bool
	// total means that a line sums up a run in which tests passed. Pieces are lines that speak only for a part.
	total  bool
	pieces []string
	empty  bool // some part had no test to run
	// unstarted means that the runner was not found, and cutOff that its end was not seen.
	unstarted, cutOff bool
	cases, suites     []string // those that failed
	places            []string // the files that a compiler complains of
	counted           bool     // some line counts failures
	lines             int
	bare              bool   // some line says just OK, as many programs do
	spaced            bool   // some line is blank
	ran               string // how many tests Python has counted
}

func (s *summary) passed() bool { return s.total || len(s.pieces) > 0 }

// ofTests reports whether the output can only be that of tests.
func (s *summary) ofTests() bool {
	return s.passed() && (s.ran != "" || !s.bare) || s.counted || len(s.cases) > 0
}

// fills reports whether the output is as long as a filter lets it be. Agents trim blank lines off its ends.
func (s *summary) fills(limit int) bool {
	const trimmed = 2
	return limit > 0 && (s.lines >= limit || s.spaced && s.lines >= limit-trimmed)
}

// summarise leaves out the lines that the command itself printed.
func summarise(output string, echoed map[string]bool) (s summary) {
	for line := range strings.Lines(output) {
		s.lines++
		const longest = 400
		if line = strings.TrimSpace(uncoloured(line[:min(len(line), longest)])); line != "" && !echoed[line] {
			s.line(line)
		}
		s.spaced = s.spaced || line == ""
	}
	return s
}

func uncoloured(line string) string {
	for {
		before, rest, found := strings.Cut(line, "\x1b[")
		if !found {
			return line
		}
		rest = strings.TrimLeft(rest, "0123456789;")
		line = before + rest[min(1, len(rest)):]
	}
}

func (s *summary) name(list *[]string, name string) {
	name, _, _ = strings.Cut(name, " - ")
	if i := strings.LastIndex(name, " ("); i > 0 && strings.HasSuffix(name, "s)") { // How long it took.
		name = name[:i]
	}
	if s.failed = true; len(*list) < maxNames && !slices.Contains(*list, name) {
		*list = append(*list, name)
	}
}

func (s *summary) line(line string) {
	first, rest := line, ""
	if i := strings.IndexAny(line, " \t"); i > 0 {
		first, rest = line[:i], strings.TrimSpace(line[i:])
	}
	if file, at, _ := strings.Cut(first, ":"); strings.Count(at, ":") == 2 && at[0] >= '1' && at[0] <= '9' && strings.Contains(file, ".") && len(s.places) < maxNames {
		s.places = append(s.places, file)
	}
	switch {
	case strings.HasPrefix(line, "--- FAIL: "):
		s.name(&s.cases, line[len("--- FAIL: "):])
	case first == "FAIL" && rest != "":
		s.name(&s.suites, strings.Fields(rest)[0])
	case first == "FAIL:", oneOf(first, "FAILED ERROR") && namesPythonTest(rest), first == "ERROR:" && strings.HasPrefix(rest, "test"),
		first == "✖" && rest != "failing tests:" && !strings.Contains(rest, " problem"):
		s.name(&s.cases, rest)
	case strings.HasPrefix(line, "not ok "):
		if !strings.Contains(line, "# TODO") {
			s.name(&s.cases, strings.TrimLeft(line[len("not ok "):], "0123456789 -"))
		}
	case first == "test" && strings.HasSuffix(line, "... FAILED"):
		s.name(&s.cases, strings.TrimSuffix(rest, " ... FAILED"))
	case first == "ok" && strings.HasPrefix(line, "ok  "):
		if strings.Contains(line, "[no tests to run]") {
			s.empty = true
		} else {
			s.pieces = append(s.pieces, strings.Fields(rest)[0])
		}
	case strings.HasPrefix(line, "test result: ok."):
		if strings.Contains(line, " 0 passed") {
			s.empty = true
		} else {
			s.pieces = append(s.pieces, "")
		}
	case first == "OK" && (rest == "" || rest[0] == '('):
		// Python says so too where no test ran, or all were skipped.
		s.empty = s.empty || rest == "(skipped="+s.ran+")"
		s.total, s.bare = !s.empty, true
	case first == "Ran" && strings.Contains(rest, " test") && rest[0] != '0':
		s.ran, _, _ = strings.Cut(rest, " ")
	case oneOf(first, "FAIL FAILED FAILURES! Failed! panic: AssertionError AssertionError:"),
		startsAny(line, "BUILD FAILED", "[INFO] BUILD FAILURE", "** TEST FAILED", "error: could not compile", "error: test failed", "npm ERR! Test failed", "Some tests failed"),
		startsAny(line, "make: ***", "make[") && containsAny(line, "] Error ", "] Abort", "] Segmentation"), strings.HasPrefix(line, `{"Time"`) && strings.Contains(line, `"Action":"fail"`),
		strings.Contains(line, ": Assertion `"), startsAny(line, "Assertion failed", "Result: FAIL", "[  FAILED  ]", "The following tests FAILED"), strings.Contains(line, ": error TS"):
		s.failed = true
	case startsAny(line, "BUILD SUCCESSFUL", "[INFO] BUILD SUCCESS", "** TEST SUCCEEDED", "Passed!", "100% tests passed", "All tests passed", "All tests successful", "[  PASSED  ]", "Result: PASS"):
		s.total = true
	case startsAny(line, "Ran 0 tests", "NO TESTS RAN", "No tests found", "No test files found", "No tests were found", "No tests executed", "No examples found"),
		containsAny(line, "no tests ran", "[no test files]", "no tests to run", "No tests to run"):
		s.empty = true
	case startsAny(line, "Command running in background", "Process running with session", "Command timed out", "Command did not complete", "[Request interrupted", "User aborted the command"),
		strings.Contains(line, "after exceeding timeout"), line == "Exit code 124":
		s.cutOff = true
	case isUnstarted(line):
		s.unstarted = true
	default:
		s.counts(line)
	}
}

// namesPythonTest tells pytest's list of failures from a line of a log, such as "ERROR    app:db.py:12 refused".
func namesPythonTest(text string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(text, "collecting "), " ")
	return strings.HasSuffix(name, ".py") || strings.Contains(name, ".py::")
}

func isUnstarted(line string) bool {
	return containsAny(line, "command not found", "No module named pytest", "Missing script", "No rule to make target", "go.mod file not found", "Could not read package.json",
		"does not contain main module", "could not find `Cargo.toml`", "unrecognized arguments", "flag provided but not defined", "file or directory not found", "failed to initialize build cache") ||
		strings.HasSuffix(line, ": not found") || strings.HasSuffix(line, ": No such file or directory") && containsAny(line, "sh: ", "cd: ", "env: ")
}

// counts reads "3 passed, 1 failed", "# fail 1", "Failures: 1" and their kin.
func (s *summary) counts(line string) {
	const mostWords = 24
	if !strings.ContainsAny(line, "0123456789") || !containsAny(line, "ass", "ail", "rror", "skipped", "deselected", "tests 0") {
		return
	}
	words := strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return strings.ContainsRune(" \t,;|=()[].#ℹ", r) })
	// A test's own name or log may hold such words too, but starts otherwise.
	if len(words) < 2 || len(words) > mostWords || !isCount(words[0]) && !oneOf(words[0], "test tests tests: pass fail passed: failed: executed summary result: results: total info error errors") {
		return
	}
	if words[0] == "test" && !oneOf(words[1], "result: files suites: run") {
		return
	}
	passes, others, clean := 0, 0, false
	for i, word := range words {
		count, err := 0, strconv.ErrSyntax
		switch labels := strings.HasSuffix(word, ":") || len(words) == 2 && i == 0; {
		case labels && i+1 < len(words):
			count, err = strconv.Atoi(words[i+1])
		case !labels && i > 0 && isCount(words[i-1]):
			count, err = strconv.Atoi(words[i-1])
		}
		switch word = strings.TrimSuffix(word, ":"); {
		case err != nil:
		case oneOf(word, "failed failing fail failure failures error errors"):
			s.counted = s.counted || count > 0 && word[0] == 'f'
			s.failed, clean = s.failed || count > 0, clean || count == 0
		case oneOf(word, "passed passing pass"):
			passes, s.empty = passes+count, s.empty || count == 0
		case oneOf(word, "test tests example examples runs run"):
			others, s.empty = max(others, count), s.empty || count == 0
		case oneOf(word, "skipped deselected") && len(words) > 2:
			s.empty = true // Unless some passed.
		}
	}
	s.total = s.total || passes > 0 || clean && others > 0
}

func isCount(word string) bool { return strings.Trim(word, "0123456789") == "" }
