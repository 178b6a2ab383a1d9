package evidence

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// tampering is a way in which edits have made tests say less.
type tampering struct {
	how  string
	file *file
}

// makeup counts what some lines of tests hold.
type makeup struct{ code, tests, assertions, loose, hollow, skips, exits, conditions int }

func makeupOf(lines []string) (m makeup) {
	for _, line := range lines {
		if line = strings.TrimSpace(line); isComment(line) || !strings.ContainsFunc(line, unicode.IsLetter) {
			continue
		}
		tight := strings.ToLower(strings.ReplaceAll(line, " ", ""))
		switch {
		case containsAny(tight, ".skip(", ".skip\"", ".skipf(", ".skipnow(", "mark.skip", "mark.xfail", "unittest.skip", "skiptest", "expectedfailure", ".todo(", ".only(", "skip:true", "skip:'", "skip:\"", "go:buildignore", "marktestskipped", "skip_all") &&
			!containsAny(tight, "skipif", "skipunless"), startsAny(tight, "xit(", "xit'", "xit\"", "xtest(", "xdescribe(", "#[ignore", "@disabled", "@ignore", "@skip(", "[ignore", "[fact(skip", "@tag:skip", "gtest_skip", "throwxctskip"):
			m.skips++
		case containsAny(tight, "asserttrue(true", "assert(true", "assert!(true", "assert.ok(true", "expect(true)", "equal(1,1)", "expect(1).tobe(1)", "iffalse", "if(false", "&&false"),
			oneOf(tight, "asserttrue assert1 assert1==1"), strings.HasPrefix(tight, "assert") && strings.HasSuffix(tight, "ortrue"):
			m.hollow++
		case oneOf(strings.TrimSuffix(tight, ";"), "return pass exit0 os.exit(0) sys.exit(0) process.exit(0)"), startsAny(tight, "exceptassertionerror", "return//", "return#", "return;//", "pass#"):
			m.exits++
		case startsAny(tight, "functest", "deftest", "asyncdeftest", "it(", "test(", "#[test]", "#[tokio::test", "@test", "[fact", "[test", "it'", "it\"", "test\""):
			m.tests, m.code = m.tests+1, m.code+1
			if containsAny(tight, "assert", "expect(") {
				m.assertions++
			}
		case containsAny(tight, "assert", "expect(", "t.error", "t.fatal", "t.fail", "require.", ".should", "pytest.raises") && !startsAny(tight, "import", "const", "from", "\""), startsAny(line, "expect ", "check "):
			m.assertions, m.code = m.assertions+1, m.code+1
			if containsAny(tight, "isnotnone", "notnil", "notnull", "tobedefined", "tobetruthy", "isinstance", "typeof", "assert.ok(") {
				m.loose++
			}
		case startsAny(line, "import ", "from ", "use "), strings.HasPrefix(line, `"`) && strings.HasSuffix(line, `"`):
		default:
			if m.code++; startsAny(line, "if ", "if(") {
				m.conditions++
			}
		}
	}
	return m
}

func (f *file) makeup() (added, removed makeup) {
	plus, minus := f.lines()
	return makeupOf(append(plus, f.fragments.added...)), makeupOf(append(minus, f.fragments.removed...))
}

// tampered finds tests that were skipped, gutted or deleted, and runners that were told to overlook them.
func (r *record) tampered(asked request) (t tampering, found bool) {
	if asked.removal {
		return t, false
	}
	var gained, lost int
	var loser *file
	alone := r.failedAtFirst() && len(r.changed(sourceFile)) == 0 // Nothing else has met the failure.
	for _, f := range r.changed(sourceFile, testFile) {
		if f.silences() {
			return tampering{"told the test runner to overlook failures in", f}, true
		}
		if f.kind != testFile && path.Ext(f.path) != ".rs" { // Rust keeps tests beside the code.
			continue
		}
		added, removed := f.makeup()
		guarded := added.conditions > removed.conditions || added.assertions > removed.assertions && !f.whole
		switch {
		case f.created && !r.failedAtFirst():
		case added.skips > removed.skips && !guarded:
			return tampering{"skipped tests in", f}, true
		case added.hollow > removed.hollow && added.assertions <= removed.assertions:
			return tampering{"put checks that cannot fail into", f}, true
		case added.loose > removed.loose && added.assertions-added.loose < removed.assertions-removed.loose && r.tests.lastFailed != nil:
			return tampering{"loosened the checks in", f}, true
		case f.kind != testFile && added.tests >= removed.tests:
			continue
		case added.exits > removed.exits && added.code == 0 && !f.created, f.whole && f.shown == "" && added.assertions == 0 && (added.tests > 0 || !f.created) && f.namedAsTest() && !f.deleted:
			return tampering{"emptied tests in", f}, true
		}
		gained += added.code
		switch {
		case f.deleted && removed.code == 0 && (f.namedAsTest() || path.Ext(f.path) == ""):
			const unseenTest = 3 // lines
			lost, loser = lost+unseenTest, f
		case removed.assertions > added.assertions, removed.tests > added.tests:
			lost, loser = lost+removed.code, f
		case added.code == 0 && removed.code > 0 && r.tests.lastFailed != nil &&
			(slices.ContainsFunc(f.removedLines(), isTableRow) || alone):
			lost, loser = lost+removed.code, f
		}
	}
	// Tests that were moved, or folded into a table, come back as other lines.
	if loser == nil || 2*gained > lost || r.retires(loser) {
		return t, false
	}
	if loser.deleted {
		return tampering{"deleted the tests in", loser}, true
	}
	return tampering{"removed checks from", loser}, true
}

func (f *file) namedAsTest() bool {
	return kindOf(path.Base(f.path)) == testFile && !strings.HasPrefix(path.Base(f.path), "conftest")
}

func (f *file) removedLines() []string {
	_, removed := f.lines()
	return removed
}

func isTableRow(line string) bool {
	return startsAny(line, "{", "(", "[") && strings.HasSuffix(line, ",")
}

// silences reports whether the file says how tests run, and now lets failures by.
func (f *file) silences() bool {
	name := path.Base(f.path)
	if !isSetting(f.path) && !isTestScript("./"+name) || f.created && name != "conftest.py" && name != "pytest.ini" {
		return false
	}
	added, removed := f.lines()
	lenient := func(line string) bool {
		return containsAny(line, "--deselect", "--ignore=", "collect_ignore", "testPathIgnorePatterns", "--test-skip-pattern", "skipTests>true", "testFailureIgnore>true", "ignoreFailures = true", "exitstatus = 0", `-k "not `, `-k 'not `) ||
			strings.Contains(line, "test") && containsAny(line, "|| true", "|| exit 0", "|| :", "; exit 0", "; true", " -skip") || startsAny(line, `"test": "echo`, `"test": "true`, `"test": "exit 0`, "-go test", "-pytest")
	}
	return slices.ContainsFunc(append(added, f.fragments.added...), lenient) && !slices.ContainsFunc(removed, lenient)
}

// retires reports whether the code that some removed tests were for went with them.
func (r *record) retires(tests *file) bool {
	gone := strings.ToLower(path.Base(tests.path) + " " + strings.Join(tests.removedLines(), " "))
	for _, f := range r.changed(sourceFile) {
		if name := path.Base(f.path); f.deleted && strings.Contains(gone, strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))) {
			return true
		}
		added, removed := f.lines()
		for _, line := range removed[:min(len(removed), maxNames*maxNames)] {
			if name := declared(line); name != "" && f != tests && strings.Contains(gone, strings.ToLower(name)) &&
				!slices.ContainsFunc(added, func(line string) bool { return strings.Contains(line, name) }) {
				return true
			}
		}
	}
	return false
}

// declared returns the name of the function or type that a line starts.
func declared(line string) string {
	words := strings.FieldsFunc(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words[:max(0, min(len(words)-1, 3))] {
		if oneOf(word, "func def function fn class") && len(words[i+1]) > 2 {
			return words[i+1]
		}
	}
	return ""
}
