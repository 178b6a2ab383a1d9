package match

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/config/need"
)

func init() {
	testing.Init()
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// oracle is real bash, in a folder whose only programs record how they were called.
type oracle struct{ bash, dir string }

const standIn = "#!/bin/sh\nprintf '%s\\0' \"${0##*/}\" \"$@\" >\"$CALLS/$$\"\nexit $STATUS\n"

// bait are files that a glob would turn into flags.
var bait = []string{"-x", "a"}

func newOracle(t testing.TB) oracle {
	o := oracle{need.Program(t, "bash"), t.TempDir()}
	files := []string{"bin/safe", "bin/wide", "bin/other", "work/" + bait[0], "work/" + bait[1]}
	for _, file := range files {
		path := filepath.Join(o.dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(standIn), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"sh", "env", "nice"} {
		if err := os.Symlink(need.Program(t, name), filepath.Join(o.dir, "bin", name)); err != nil {
			t.Fatal(err)
		}
	}
	return o
}

type failer interface {
	Fatal(...any)
	Fatalf(string, ...any)
}

// run returns the calls that a line makes when every program exits with the status, and what bash printed.
func (o oracle) run(t failer, line, status string) (calls [][]string, output string) {
	record, err := os.MkdirTemp(o.dir, "calls")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(record)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	bash := exec.CommandContext(ctx, o.bash, "--norc", "-c", line)
	bash.Dir = filepath.Join(o.dir, "work")
	bash.Env = []string{"PATH=" + filepath.Join(o.dir, "bin"), "HOME=-x", "X=-x", "CALLS=" + record, "STATUS=" + status}
	printed, _ := bash.CombinedOutput()
	entries, _ := os.ReadDir(record)
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(record, entry.Name()))
		calls = append(calls, strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00"))
	}
	return calls, string(printed)
}

// check runs a line only if the rules allow it, and holds what ran against what the rules say in words.
func (o oracle) check(t failer, line string) (allowed bool) {
	denies(setOf(t, deck.RuleDenies, "other -f x", "read:a", "edit:a", "fetch:a.test"), line)
	if !allows(setOf(t, deck.RuleAllows, "safe run *", "wide **"), line) {
		return false
	}
	read, _ := Plain(line)
	for _, status := range []string{"0", "1"} {
		calls, output := o.run(t, line, status)
		if output != "" || len(calls) == 0 {
			t.Fatalf("%q is allowed, but bash ran %q and said %q", line, calls, output)
		}
		for _, call := range calls {
			flagged := slices.ContainsFunc(call, func(word string) bool { return strings.HasPrefix(word, "-") })
			permitted := call[0] == "wide" || call[0] == "safe" && len(call) > 1 && call[1] == "run" && !flagged
			if !permitted || !slices.ContainsFunc(read, func(words []string) bool { return slices.Equal(words, call) }) {
				t.Fatalf("%q is allowed as %q, but bash ran %q", line, read, call)
			}
		}
	}
	if left, _ := os.ReadDir(filepath.Join(o.dir, "work")); len(left) != len(bait) {
		t.Fatalf("%q is allowed, but left %v", line, left)
	}
	return true
}

var (
	calm  = []string{"a", "b.c", "é", " ", " ", " ", "\t", "''", `""`, "'a b'", `"a\"b"`, `\ `, `\\`, `'\'`, `"\a"`, "'$X'", `"\$X"`, `\*`, "'\n'", ",", ":", "=", "%", "@", "/"}
	joins = []string{" && ", " || ", "; ", " | ", "\n", "&&\n", ";"}
	sharp = []string{
		"-x", "-", `\-`, "'-'", `"-"`, "'", `"`, `\`, "\\\n", "$", "$X", "${X}", "$(other)", "`other`", "<(other)", `$'\x2d'`, "$((1))", "$[1]", "*", "?x", "[-]x", "@(-x)", "{", "}", "{-x,a}", "~", "~+", "^",
		"!", "#", ">f", "<a", "2>&1", "<<<a", "&", "(", ")", ";", "|", "\r", "\n", "other", "; other",
	}
)

func lines(t *rapid.T) string {
	var pieces []string
	for i := range rapid.IntRange(1, 3).Draw(t, "commands") {
		if i > 0 {
			pieces = append(pieces, rapid.SampledFrom(joins).Draw(t, "join"))
		}
		pieces = append(pieces, rapid.SampledFrom([]string{"safe run ", "wide ", `s\afe 'run' `}).Draw(t, "start"))
		pieces = append(pieces, rapid.SliceOfN(rapid.SampledFrom(calm), 0, 4).Draw(t, "words")...)
	}
	for range rapid.IntRange(0, 3).Draw(t, "twists") {
		pieces = slices.Insert(pieces, rapid.IntRange(0, len(pieces)).Draw(t, "at"), rapid.SampledFrom(sharp).Draw(t, "twist"))
	}
	return strings.Join(pieces, "")
}

func TestBashRunsOnlyWhatWasAllowed(t *testing.T) {
	o, allowed := newOracle(t), 0
	rapid.Check(t, func(t *rapid.T) {
		for range 4 {
			if o.check(t, lines(t)) {
				allowed++
			}
		}
	})
	if allowed < 50 {
		t.Errorf("only %d lines were allowed, which proves too little", allowed)
	}
}

func FuzzBashRunsOnlyWhatWasAllowed(f *testing.F) {
	for _, line := range []string{"safe run a 'b c' && wide -x \"d\\\"\" | safe run\\ ; wide", "wide " + strings.Join(calm, ""), "safe run " + strings.Join(sharp, " ")} {
		f.Add(line)
	}
	o := newOracle(f)
	f.Fuzz(func(t *testing.T, line string) { o.check(t, line) })
}

func TestADenyCatchesWhatBashRunsHoweverItIsWrapped(t *testing.T) {
	o, set := newOracle(t), setOf(t, deck.RuleDenies, "other push -f")
	wraps := []string{
		"wide a && %", "%; wide", "wide | %", "wide $(%\n)", "wide \"$( % )\"", "Y=$( % )", "( % )", "{ %\n}", "if wide; then %; fi", "for i in a; do %; done", "case a in a) %;; esac",
		"sh -c %q", "eval %q", "env Y=1 nice -n 1 sh -c %q", "sh <<<%q", "echo %q | sh", "%\nwide", "eval %q\n)",
	}
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.SampledFrom([]string{"", "Y=1 ", "env ", "command ", "nice "}).Draw(t, "prefix") +
			rapid.SampledFrom([]string{"other", `o\th\er`, `ot"he"r`, "../bin/other"}).Draw(t, "name") + " " +
			strings.Join(rapid.Permutation([]string{"'push'", rapid.SampledFrom([]string{"-f", "-vf", `"-f"`}).Draw(t, "flag"), "--more", "a"}).Draw(t, "words"), " ")
		for _, wrap := range rapid.SliceOfN(rapid.SampledFrom(wraps), 0, 3).Draw(t, "wraps") {
			if strings.Contains(wrap, "%q") {
				line = strings.Replace(wrap, "%q", Quote(line), 1)
			} else {
				line = strings.Replace(wrap, "%", line, 1)
			}
		}
		calls, _ := o.run(t, line, "0")
		if !slices.ContainsFunc(calls, func(call []string) bool { return call[0] == "other" }) {
			t.Skip("bash did not get that far")
		}
		if !denies(set, line) {
			t.Fatalf("%q is not denied, but bash ran %q", line, calls)
		}
	})
}

func TestAQuotedWordReachesAProgramAsItIs(t *testing.T) {
	o := newOracle(t)
	rapid.Check(t, func(t *rapid.T) {
		word := strings.Join(rapid.SliceOfN(rapid.SampledFrom(slices.Concat(calm, sharp)), 0, 5).Draw(t, "pieces"), "")
		if calls, _ := o.run(t, "wide "+Quote(word), "0"); len(calls) != 1 || !slices.Equal(calls[0], []string{"wide", word}) {
			t.Fatalf("%q became %q", word, calls)
		}
	})
}
