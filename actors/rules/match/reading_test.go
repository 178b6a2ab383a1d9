package match_test

import (
	"testing"

	"deckd/actors/rules/match"
)

func TestOnlyReads(t *testing.T) {
	for _, line := range []string{
		"git diff main..HEAD --stat", "git --no-pager -C sub log -p HEAD~2", "git show HEAD^:a.go | nl -ba | sed -n '10,$p'", "git grep -n Open -- '*.go'",
		"cd sub && rg --pretty -n 'a|b' .; ls -la", "find . -name '*.go' | sort -u | wc -l", "git log --oneline",
	} {
		if err := match.OnlyReads(line); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
	for _, line := range []string{
		"", "touch a", "cat a > b", "> b", "cat a; rm a", "cat $(rm a)", "./cat a", "PAGER=x git log", "cat a | tee b", "make test",
		"git commit -m x", "git push", "git branch x", "git -c core.pager=x log", "git -C sub checkout .", "git diff --output=a", "git log --outp a",
		"git grep -nOvim x", "git grep --open-files-in-pager=vim x", "git", "git -C",
		"sed -i s/a/b/ f", "sed -n 1p f -i", "sed -n '1w b' f", "sed -n 1e f", "sort -o b a", "sort -ro b a", "sort --output=b a",
		"find . -delete", "find . -execdir rm a ';'", "find . -fprint b", "rg --pre ./x a", "rg --pre=./x a", "cat *",
	} {
		if match.OnlyReads(line) == nil {
			t.Errorf("%q passes for reading", line)
		}
	}
}
