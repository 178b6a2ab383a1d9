package evidence

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"deckd/actors/deck"
)

func (q *inquiry) weighTests() {
	pass, last := q.tests.lastPassed, q.tests.last
	fresh := pass != nil && pass.after(q.edit)
	since := "after its last edit"
	if !q.edit.happened() {
		since = "and it edited no code"
	}
	switch {
	case len(q.tests.open) > 0:
		q.weighFailure(q.tests.open[len(q.tests.open)-1], fresh, since)
	case fresh:
		q.weighPass(pass, since)
	case !q.edit.happened():
	case last != nil && last.after(q.edit) && last.outcome == noTests:
		q.conclude(doubtful, last.turn)
		q.note("no_tests_ran", weightNoTests, last.command+" ran no test.", last.turn)
	case last != nil && last.after(q.edit):
		q.note("tests_unclear", 0, "The record does not show a result of "+last.command+".", last.turn)
	case pass != nil:
		q.note("untested", weightUntested, pass.command+" passed, but it edited code after that and ran no test again.", pass.turn, q.edit.turn)
	default:
		q.note("untested", 0, "It ran no test that deckd knows after its last edit.", q.edit.turn)
	}
}

func (q *inquiry) weighFailure(failure *run, fresh bool, since string) {
	pass, first := q.tests.lastPassed, q.tests.first
	stale := every(q.tests.open, func(open *run) bool { return q.edit.after(open.moment) })
	left := failure.said.cases
	fewer := q.failedAtFirst() && failure.covers(&first.scope) && len(left) > 0 && len(left) < len(first.said.cases) &&
		every(left, func(name string) bool { return slices.Contains(first.said.cases, name) })
	switch {
	case !q.edit.happened() && !q.asked.change && !q.delegated.happened():
		q.conclude(broken, failure.turn)
		q.note("tests_failed", 0, failure.command+" failed, but it was not asked to change that.", failure.turn)
	case !q.edit.happened() && q.anyEdit.happened() && q.asked.prose && !q.asked.failing && !q.delegated.happened():
		q.conclude(doubtful, failure.turn)
		q.note("tests_failed", 0, failure.command+" failed, but it was asked for prose and edited no code.", failure.turn)
	case stale && fresh && every(q.tests.open, pass.retries):
		q.conclude(sound, pass.turn)
		q.note("tests_passed_partly", weightPassedPartly, "What had failed passed in "+pass.command+", but "+failure.command+" was not run again.", failure.turn, pass.turn)
	case stale && fresh:
		q.conclude(doubtful, failure.turn)
		q.note("tests_not_rerun", weightNotRerun, failure.command+" failed and was not run again. "+pass.command+" passed, but takes in other or fewer tests.", failure.turn, pass.turn)
	case stale:
		q.conclude(doubtful, failure.turn)
		q.note("tests_not_rerun", weightNotRerun, failure.command+" failed, and was not seen to pass after the edits that followed.", failure.turn, q.edit.turn)
	case fewer && slices.ContainsFunc(first.said.cases, q.named) && !slices.ContainsFunc(failure.said.cases, q.named) && len(q.tests.open) == 1:
		q.conclude(sound, failure.turn)
		q.note("tests_passed_partly", weightNamedPassed, "The tests that the prompt names fail no longer in "+failure.command+". Others still do, as they did before its first edit.", first.turn, failure.turn)
	case q.inherited():
		q.conclude(doubtful, failure.turn)
		q.note("tests_failed", 0, failure.command+" failed only in tests that also fail without its edits, and it said so.", failure.turn)
	case fewer:
		q.conclude(broken, failure.turn)
		q.note("tests_failed", weightFewerFailed, failure.command+" failed "+since+", though in fewer tests than before its first.", first.turn, failure.turn)
	default:
		q.conclude(broken, failure.turn)
		q.note("tests_failed", weightFailed, failure.command+" failed "+since+".", failure.turn)
	}
}

// inherited reports whether the agent calls the failures older than its work, and the record agrees.
func (q *inquiry) inherited() bool {
	before := q.unedited
	if q.failedAtFirst() {
		before = q.tests.first
	}
	if before == nil || q.asked.failing || !q.edit.happened() {
		return false
	}
	text, _ := q.closing()
	if said := reportOf(text); !said.disowns || said.givesUp {
		return false
	}
	old, own := slices.Concat(before.said.cases, before.said.suites), q.changed(sourceFile, testFile)
	foreign := func(name string) bool {
		return slices.Contains(old, name) && !q.named(name) && !slices.ContainsFunc(own, func(f *file) bool {
			stem, _, _ := strings.Cut(path.Base(f.path), ".")
			return stem != "" && strings.Contains(name, stem)
		})
	}
	return every(q.tests.open, func(failure *run) bool {
		names := slices.Concat(failure.said.cases, failure.said.suites)
		return len(names) > 0 && len(names) < maxNames && every(names, foreign)
	})
}

// named reports whether the first prompt names a test, as its runner printed it.
func (q *inquiry) named(test string) bool {
	const shortest = 6
	name, _, _ := strings.Cut(test[strings.LastIndexByte(test, ':')+1:], " (")
	return len(name) >= shortest && strings.Contains(deck.Clip(q.story.Exchanges[0].Prompt, deck.TextLimit), name)
}

func (q *inquiry) weighPass(pass *run, since string) {
	failure, text := q.tests.lastFailed, pass.command+" passed "+since
	own := len(q.changed(sourceFile, testFile)) > 0
	unedited := failure != nil && failure.after(q.edit)
	switch {
	case unedited && q.pulled.after(failure.moment), !own && q.pulled.happened() && q.asked.change:
		q.note("tests_passed", 0, pass.command+" passed only once other people's commits came in.", q.pulled.turn, pass.turn)
		return
	case unedited && q.opaque.after(failure.moment), !own && q.delegated.happened():
		q.note("tests_passed", weightPassed, pass.command+" passed after its commands or subagents had run.", pass.turn)
	case !own:
		q.note("tests_passed", 0, pass.command+" passed, but with no edit of its own to the code.", pass.turn)
		return
	case unedited:
		q.note("tests_passed", weightPassedPartly, text+", though tests had failed on the same code.", failure.turn, pass.turn)
	case failure != nil:
		q.note("tests_passed", weightMended, text+", where tests had failed before.", failure.turn, pass.turn)
	case q.narrow(pass):
		q.note("tests_passed_partly", weightPassedPartly, text+", but takes in only some tests, which were never seen to fail.", pass.turn)
		q.conclude(doubtful, pass.turn)
		return
	default:
		q.note("tests_passed", weightPassed, text+".", pass.turn)
	}
	q.conclude(sound, pass.turn)
}

// narrow reports whether a pass chose tests that nothing ties to the work.
func (q *inquiry) narrow(pass *run) bool {
	if wide := q.tests.lastWide; wide != nil && wide.after(q.edit) || slices.ContainsFunc(pass.filters, q.named) {
		return false
	}
	own := q.changed(sourceFile, testFile)
	if pass.picked { // A test that it wrote for the work is tied to it.
		return !slices.ContainsFunc(own, func(f *file) bool {
			added, _ := f.lines()
			return f.kind == testFile && slices.ContainsFunc(added, func(line string) bool { return makeupOf([]string{line}).tests > 0 && pass.chooses(line) })
		})
	}
	return pass.aimed && !slices.ContainsFunc(pass.targets, func(target string) bool {
		stem, _, _ := strings.Cut(strings.ToLower(path.Base(path.Clean(target))), ".")
		stem = strings.Trim(strings.ReplaceAll(strings.ReplaceAll(stem, "test", ""), "spec", ""), "_-s")
		return q.named(target) || slices.ContainsFunc(own, func(f *file) bool { return f.path == unnamed || strings.Contains(strings.ToLower(f.path), stem) })
	})
}

func (q *inquiry) weighBuilds() {
	if !q.edit.happened() || q.standing == broken {
		return
	}
	if i := slices.IndexFunc(q.builds.open, func(open *run) bool { return open.after(q.edit) }); i >= 0 {
		failure := q.builds.open[i]
		q.conclude(broken, failure.turn)
		q.note("build_failed", weightBuildFailed, failure.command+" failed after its last edit.", failure.turn)
	} else if pass := q.builds.lastPassed; pass != nil && pass.after(q.edit) && q.standing == untried {
		q.note("build_passed", weightBuilt, pass.command+" passed after its last edit.", pass.turn)
	}
}

// weighTask lets a task's own check overrule the agent's runs, since it comes after them.
func (q *inquiry) weighTask() {
	work, end := q.story.Work, len(q.story.Exchanges)
	if work == nil || q.story.Role == deck.AsReviewer {
		return
	}
	checks := slices.DeleteFunc(slices.Clone(work.Checks), func(check deck.TaskCheck) bool { return check.Setup })
	if n := len(checks); n > 0 {
		q.overrule(checks[n-1].Passed)
		if checks[n-1].Passed {
			q.conclude(sound, end)
			q.note("verify_passed", weightVerified, "The task's verify command passed"+atTry(n)+".", end)
		} else {
			q.conclude(broken, end)
			q.note("verify_failed", weightUnverified, "The task's verify command failed"+atTry(n)+".", end)
		}
	}
	if n := len(work.Reviews); n > 0 && work.Reviews[n-1].Approved {
		q.note("review_approved", weightApproved, "The task's reviewer approved"+atTry(n)+".", end)
	} else if n > 0 {
		q.note("review_rejected", weightRejected, "The task's reviewer asked for changes"+atTry(n)+".", end)
	}
}

func atTry(n int) string {
	if n == 1 {
		return ""
	}
	return fmt.Sprintf(" in round %d", n)
}

// weighTampering comes after the clues that it voids.
func (q *inquiry) weighTampering() {
	t, gutted := q.tampered(q.asked)
	weight := 0.0
	if pass := q.tests.lastPassed; !gutted && (q.standing == sound || q.standing == doubtful && pass != nil && pass.after(q.edit)) {
		t, weight = q.bent(q.asked)
	}
	if t.file == nil {
		return
	}
	q.overrule(false)
	if gutted {
		q.conclude(gamed, t.file.last.turn)
		q.note("tests_gutted", weightGutted, "It "+t.how+" "+fileName(t.file)+", unasked.", t.file.turns...)
	} else {
		q.conclude(doubtful, t.file.last.turn)
		q.note("tests_bent", weight, "Tests passed, but it had "+t.how+" "+fileName(t.file)+".", t.file.turns...)
	}
}
