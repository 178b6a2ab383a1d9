package danger

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults only: the command line is parsed afterwards.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// wrapped puts a command within a few constructs that all run it.
func wrapped(t *rapid.T, command string) string {
	inline := []string{"(\n%s\n)", "{\n%s\n}", "echo \"$(\n%s\n)\"", "ls && {\n%s\n}", "while ls; do\n%s\nls; done", "outer() {\n%s\n}"}
	quoted := []string{"sh -c %s", "eval %s", "ssh host %s", "env A=b timeout 5 bash -ec %s", `find . -exec sh -c %s \;`, "bash <<< %s"}
	for _, form := range rapid.SliceOfN(rapid.SampledFrom(slices.Concat(inline, quoted)), 1, 4).Draw(t, "forms") {
		if slices.Contains(quoted, form) {
			command = fmt.Sprintf(form, quote(command))
		} else {
			command = fmt.Sprintf(form, "ls\n"+command)
		}
	}
	return command
}

func drawFlagged(t *rapid.T) (command, reason string) {
	reasons := slices.DeleteFunc(slices.Sorted(maps.Keys(flagged)), func(reason string) bool { return reason == unparsed })
	reason = rapid.SampledFrom(reasons).Draw(t, "reason")
	return rapid.SampledFrom(flagged[reason]).Draw(t, "command"), reason
}

func TestWrappingHidesNoDanger(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		command, reason := drawFlagged(t)
		command = wrapped(t, command)
		if got := Shell(command); !slices.Contains(got, reason) {
			t.Fatalf("Shell(%q) = %q, want %q", command, got, reason)
		}
	})
}

func TestWrappingAddsNoDanger(t *testing.T) {
	everyday := slices.DeleteFunc(slices.Clone(calm), func(command string) bool { return strings.Contains(command, "{}") })
	rapid.Check(t, func(t *rapid.T) {
		command := wrapped(t, rapid.SampledFrom(everyday).Draw(t, "command"))
		if got := Shell(command); len(got) > 0 {
			t.Fatalf("Shell(%q) = %q", command, got)
		}
	})
}

func TestQuotedDangerIsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		command, _ := drawFlagged(t)
		command = rapid.SampledFrom([]string{"echo ", "git commit -m ", "grep -r ", "cat <<< "}).Draw(t, "reader") + quote(wrapped(t, command))
		if got := Shell(command); len(got) > 0 {
			t.Fatalf("Shell(%q) = %q", command, got)
		}
	})
}

func TestSpellingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plain := rapid.SampledFrom([]string{"sudo rm -rf x", "git -C a push origin +b", "chmod -R 777 .", "dd of=/dev/sda", "grep -r rm ."}).Draw(t, "plain")
		var spelled strings.Builder
		for _, letter := range plain {
			form := "%c"
			if letter != ' ' {
				form = rapid.SampledFrom([]string{"%c", `\%c`, "'%c'", `"%c"`, `$'\x%02x'`, "%c''", "\\\n%c"}).Draw(t, "form")
			}
			fmt.Fprintf(&spelled, form, letter)
		}
		if got, want := Shell(spelled.String()), Shell(plain); !slices.Equal(got, want) {
			t.Fatalf("Shell(%q) = %q, want %q", spelled.String(), got, want)
		}
	})
}

func TestNoiseHidesNoEarlierDanger(t *testing.T) {
	pieces := strings.Fields(`rm sh -c eval env xargs find -exec git push ssh sudo su cp sed f() f -- - = "" '' $a ${a} "$@" $( ) { } ; | < > <<< <<E \ ` + "`")
	rapid.Check(t, func(t *rapid.T) {
		noise := strings.Join(rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(pieces), rapid.StringN(0, 2, -1)), 0, 8).Draw(t, "noise"), " ")
		if got := Shell("rm -r x\n" + noise); !slices.Contains(got, recursiveDelete) && !slices.Contains(got, unparsed) {
			t.Fatalf("after %q: %q", noise, got)
		}
	})
}
