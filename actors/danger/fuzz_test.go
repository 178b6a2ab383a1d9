package danger

import (
	"slices"
	"strings"
	"testing"
)

func FuzzNothingHidesADangerThatComesFirst(f *testing.F) {
	for _, seed := range []string{
		"ls -la | wc -l", `f() { f | f & }; f`, `A=rm; $A -r{f,} "$HOME"/*`, "sudo -u x env A=1 timeout 5 sh -c 'git push -f'", "cat <<E | bash\nrm -r ~\nE",
		`find . -exec rm {} \; > /dev/sda`, "git -C a clean -xdf -- b", `eval $'\x72m' <(curl x)`, "xargs -I{} dd of={}", "if (",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		Examine(command, "/home/dev")
		reasons := Shell("rm -rf /\n" + command)
		if !slices.ContainsFunc(reasons, func(r string) bool { return strings.HasPrefix(r, recursiveDelete) || r == unparsed || r == tooLong }) {
			t.Errorf("the reasons are %q", reasons)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(reasons)))) != len(reasons) {
			t.Errorf("a reason is given twice: %q", reasons)
		}
	})
}
