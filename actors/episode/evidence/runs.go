package evidence

import (
	"path"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// outcome is how a run of tests ended.
type outcome int

const (
	unseen outcome = iota
	unstarted
	noTests
	passed
	failed
)

// moment places something in a story. The zero value is before all.
type moment struct{ order, turn int }

func (m moment) after(other moment) bool { return m.order > other.order }
func (m moment) happened() bool          { return m.order > 0 }

// run is one run of tests, or one build.
type run struct {
	scope
	moment
	command string
	outcome outcome
	said    summary
	output  string
}

// ending is what the record has of a shell call's end.
type ending struct {
	result deck.Result
	output string
	said   summary
	alone  bool // no other run shares the output
}

// judge decides a run. Last means that nothing after it in its script is likely to fail.
func (e *ending) judge(s *step, of *scope, last bool) outcome {
	succeeded, blamed := s.vouched && e.result == deck.Succeeded, s.vouched && last && e.result == deck.Failed
	if code, told := e.told(s); told {
		succeeded, blamed = code == "0", code != "0"
	}
	said := &e.said
	switch {
	case said.failed && (!succeeded || of.indirect && e.alone):
		return failed
	case said.cutOff && !said.total:
		return unseen
	case said.unstarted && !succeeded && !said.passed():
		return unstarted
	case said.empty && !said.passed() && !of.build:
		// Go and cargo speak of each part alone, and those with tests may have been cut off.
		if oneOf(of.family, "go rust") && (s.sifted || said.fills(s.lines) || said.fills(s.tail)) {
			return unseen
		}
		return noTests
	case succeeded:
		return passed
	case blamed:
		return failed
	case said.total && !s.sifted, said.passed() && !s.sifted && (s.lines == 0 || said.lines < s.lines):
		return passed
	case said.total && of.family == "python": // Its one line of totals names the failures too.
		return passed
	}
	return unseen
}

// told finds the exit code that a script printed.
func (e *ending) told(s *step) (code string, found bool) {
	if s.cheer == "" && !s.labelled {
		return "", false
	}
	for line := range strings.Lines(e.output) {
		line = strings.TrimSpace(line)
		if rest, starts := strings.CutPrefix(line, s.label); s.labelled && starts && rest != "" && isCount(rest) {
			code, found = rest, true
		} else if line == s.cheer && line != "" {
			return "0", true
		}
	}
	return code, found
}

// maxOpen bounds the failures that wait for a pass, and so the time that each run takes.
const maxOpen = 16

// trial follows the runs of a story.
type trial struct {
	first, lastFailed, lastPassed, last *run
	// lastWide is the last pass that chose neither tests nor targets.
	lastWide *run
	// open are the failures that no pass has taken in since.
	open []*run
}

func (t *trial) add(r *run) {
	if t.last = r; r.outcome != passed && r.outcome != failed {
		return
	}
	if t.first == nil {
		t.first = r
	}
	if r.outcome == passed {
		if t.lastPassed = r; !r.picked && !r.aimed {
			t.lastWide = r
		}
		t.settle(r)
		return
	}
	t.lastFailed = r
	t.open = slices.DeleteFunc(t.open, func(earlier *run) bool { return r.covers(&earlier.scope) })
	if len(t.open) == maxOpen {
		t.open = t.open[:maxOpen-1]
	}
	t.open = append(t.open, r)
}

func (t *trial) settle(pass *run) {
	t.open = slices.DeleteFunc(t.open, func(failure *run) bool {
		// Go names each package, so a pass can be seen to take in all that failed.
		whole := len(pass.filters)+len(pass.omits) == 0 && len(failure.said.suites) > 0 && every(failure.said.suites, func(suite string) bool { return slices.Contains(pass.said.pieces, suite) })
		return whole || pass.covers(&failure.scope) || pass.answers(failure)
	})
}

// answers reports whether a pass is seen to take in what failed, by whatever command: the tests by name, or else the files that did not compile.
func (r *run) answers(failure *run) bool {
	said := &failure.said
	if r.picked || len(r.omits) > 0 || !r.akin(&failure.scope) || len(said.cases) == maxNames {
		return false
	}
	if len(said.cases) > 0 {
		return every(said.cases, func(name string) bool {
			return containsAny(r.output, "--- PASS: "+name+" ", "✔ "+name+" (", name+" PASSED", name+" ... ok", " - "+name+"\n")
		})
	}
	return len(said.suites) == 0 && len(said.places) > 0 && every(said.places, func(file string) bool {
		return slices.ContainsFunc(r.targets, func(target string) bool { return under(path.Clean(file), path.Clean(target)) })
	})
}

// retries reports whether a narrower run aims at all that failed in a wider one.
func (r *run) retries(failure *run) bool {
	cases, suites := failure.said.cases, failure.said.suites
	if len(r.omits) > 0 || !r.akin(&failure.scope) || len(cases) == maxNames {
		return false
	}
	if len(r.filters) > 0 {
		return len(cases) > 0 && every(cases, r.chooses)
	}
	aimed := func(name string) bool {
		return slices.ContainsFunc(r.targets, func(target string) bool {
			stem := path.Base(path.Clean(target))
			return stem != "." && strings.Contains(name, stem)
		})
	}
	return len(suites) > 0 && every(suites, aimed) || len(cases) > 0 && every(cases, aimed)
}
