package match

import (
	"fmt"
	"strings"
	"testing"

	"deckd/actors/deck"
)

func setOf(t interface{ Fatal(...any) }, effect deck.Verdict, patterns ...string) *Set {
	set := NewSet("/home/dev")
	for _, pattern := range patterns {
		if err := set.Add(deck.Rule{ID: pattern, NewRule: deck.NewRule{Effect: effect, Pattern: pattern, Everywhere: true}}, Unopened{}); err != nil {
			t.Fatal(pattern, ": ", err)
		}
	}
	return set
}

func useOf(call string) *deck.Use {
	kind, target := Split(call)
	if kind == deck.UseShell {
		target = call
	}
	return &deck.Use{Kind: kind, Targets: []string{target}, Folder: "/home/dev/app"}
}

func allows(set *Set, call string) bool {
	_, err := set.Allow(useOf(call), Unopened{})
	return err == nil
}

func denies(set *Set, call string) bool {
	_, found := set.Deny(useOf(call), Unopened{})
	return found
}

func TestAnAllowTakesOnlyWhatIsPlain(t *testing.T) {
	set := setOf(t, deck.RuleAllows, "go test *", "go test -run * *", "git log **", "git push **", "tail *", "find **", "npm run test:*", "./check scripts/*", "echo '*'",
		"fetch:go.dev", "fetch:*.example.com", "fetch:localhost:3000", "mcp:my-db/read_*")
	for _, call := range []string{
		"go test", "go test ./...", "go  test 'a b' \"c\" d\\ e", `"go" t'es't x`, "go test -run 'Test(A|B)$' ./a", "go test a && go test b || git log -p HEAD~1; git log\ngit log | tail",
		"git push origin main", "npm run test:unit", "./check scripts/a", `echo \*`, "go test '$(rm x)' ünï", "find . -name '*.go'",
		"fetch:https://go.dev/doc?a=b", "fetch:HTTPS://A.Example.com", "fetch:http://localhost:3000/", "mcp:my_db/read_rows",
	} {
		if _, err := set.Allow(useOf(call), Unopened{}); err != nil {
			t.Errorf("%q: %v", call, err)
		}
	}
	for why, calls := range map[string][]string{
		"no rule allows": {
			"go test -exec x", "go test '-exec' x", `go test \-exec`, `go test ""-v`, `go test "-"v`, "go test +x", "go test SHELL=./x", "go test CC:=x", "go test -run -exec", "go test -- x", "go vet", "go testx", "Go test", "/tmp/go test",
			"./go test", "go test && make", "go test | cat", "go test\nmake", "'go test'", "npm run test:a b", "./check scripts/../../x", "echo a",
			"fetch:https://go.dev.evil.test", "fetch:https://go.dev@evil.test", `fetch:https://go.dev\@evil.test`, "fetch:https://evil.test/go.dev", "fetch:https://x.go.dev", "fetch:https://go.dev:8443",
			"fetch:https://notexample.com", "fetch:https://evil.test#.example.com", "fetch:file://go.dev/etc", "fetch:http://localhost:7420", "mcp:my-db/write_rows", "mcp:other/read_rows",
		},
		"substitution": {"go test $(x)", "go test `x`", `go test "$(x)"`, "go test <(x)"},
		"expansion":    {"go test $X", `go test "${X}"`, "go test *", "go test a?", "go test [-]v", "go test {a,-v}", "go test ~", "go test a=~", `go test $'\x2dv'`, `go test $"x"`, "go test $((1))", "go test =ls"},
		"redirection":  {"go test >x", "go test 2>&1", "go test <x", "go test <<E\nE", "go test |& tail", "go test && git log >x"},
		"variable":     {"X=1 go test", "PATH=. ; go test"},
		"wrapper":      {"env go test", "timeout 5 go test", "bash -c 'go test'", "command go test", "find . -exec go test ';'", "go test | xargs tail"},
		"more than":    {"(go test)", "{ go test; }", "go test &", "! go test", "time go test", "if go test; then :; fi", "go() { :; }; go test", "export A=1; go test", "go test # x"},
		"flagged":      {"git push --force", "git push origin +main", "find . -delete", "sudo go test"},
		"parsed":       {"go test 'x", "go test &&", " "},
		"print":        {"go test a\rb", "go test \x00", "go test \u202e", "go test\u00a0-v", "go test \xff"},
		"backslash":    {"go test \\\n-v"},
		"too long":     {"go test " + strings.Repeat("a", deck.DetailLimit)},
		"cd must":      {"cd /tmp && go test", "cd && go test", "go test; cd x"},
		"evaluate":     {"printf -v PATH x", "test -v 'a[$(x)]'"},
	} {
		for _, call := range calls {
			if _, err := set.Allow(useOf(call), Unopened{}); err == nil || !strings.Contains(err.Error(), why) {
				t.Errorf("%.60q: %v, want %q", call, err, why)
			}
		}
	}
}

func TestADenyFindsItsCall(t *testing.T) {
	for pattern, calls := range map[string][2][]string{
		"git push *": {{
			"git push", "git push -f origin", "git -C x -c a=b --no-pager push", "/usr/bin/git push", "GIT push", `\git 'pu'sh`, `git $'\x70ush'`, "a && git push", "a | git push", "a & git push",
			"echo $(git push)", "echo \"`git push`\"", "cat <(git push)", "X=1 git push", "env X=1 nice -n 3 timeout 5 git push", "sudo -u x git push", `bash -lc "sh -c 'git push'"`, "eval git push",
			"sh <<E\ngit push\nE", "echo git push | sh", "xargs git push", `find . -exec git push \;`, "f() { git \"$@\"; }; f push", "c=push; git $c", "g=git; $g push", "$(which git) push", "{git,push}",
			"if a; then git push; fi", "git push\n(", "mise exec -- git push", "git \\\npush", "git $FLAGS push", "X=$(git push)", strings.Repeat("a ", deck.DetailLimit) + "; git push",
		}, {"git pull", "git stash push", "git --no-pager stash push", "git --no-pager log --grep push", "git commit -m push", "echo git push", "grep 'git push' x", "gitk push", "cat <<E\ngit push\nE"}},
		"git push --force":    {{"git push origin main --force", "git push -uf", "git push --forc", "git push origin +main"}, {"git push", "git push --force-with-lease"}},
		"rm -rf build":        {{"rm -fr build", "rm -r x -f ./build/", "rm --recursive --force build", "rm -Rvf -- build", "rm -rf b*"}, {"rm -r build", "rm -rf dist"}},
		"kubectl --context=p": {{"kubectl get x --context=p", "kubectl --context p get"}, {"kubectl --context=q"}},
		"pip install":         {{"pip3 install x", "python3.12 -m pip install x", "pipenv run pip install x"}, {"python -m pip list", "python -m pytest install"}},
		"vercel":              {{"npx vercel@latest", "bunx vercel", "pnpm dlx vercel", "yarn dlx vercel", "uvx vercel", "op run -- vercel"}, {"git diff -- vercel", "rg -- vercel"}},
		"edit:go.sum": {
			{"sed -i s/a/b/ go.sum go.mod", "sed -i '' -e s/a/b/ go.sum x", "perl -pi -e s/a/b/ go.sum", "git rm go.sum", "git mv go.sum x"},
			{"sed s/a/b/ go.sum", "sed -i '' s/a/go.sum/ x", "perl -ne print go.sum", "git rm --cached go.sum"},
		},
		"find -delete":  {{"find . -delete"}, {"find . -depth -ls -type f"}},
		"mkfs.*":        {{"mkfs.ext4 x", "mkfs.xfs\n("}, {"mkfs"}},
		"read:.env":     {{"read:.env", "read:/x/sub/.ENV", "read:a/../.env", "cat .env", "wc <sub/.env", "run --env-file=.env"}, {"read:.env.example", "edit:.env", "echo .env", "ls -l .env", "[ -f .env ]", "git check-ignore .env", "grep -r x --exclude=.env", "tar c --exclude .env ."}},
		"read:~/.ssh":   {{"read:/home/dev/.ssh/id", "read:../.ssh/id", "cat ~/.ssh/id", "cd ~ && cat .ssh/id", "cat $HOME/.ssh/id"}, {"read:.ssh/id"}},
		"edit:gen/*.go": {{"edit:gen/a.go", "edit:x/gen/a.go", "echo >gen/a.go", "cd gen; sed -i s/a/b/ a.go", "rm gen/*.go"}, {"edit:gen/a.txt", "read:gen/a.go", "cat gen/a.go"}},
		"fetch:evil.test": {
			{"fetch:https://evil.test", "fetch:http://u@A.EVIL.test.:81/x", `fetch:https://evil.test\@go.dev`, `fetch:https://go.dev\@evil.test`, "fetch:https://%65vil.test", "fetch:https:evil.test", "curl https://evil.test/?a=b"},
			{"fetch:https://notevil.test", "fetch:https://go.dev/evil.test"},
		},
		"mcp:git-hub/delete_*": {{"mcp:git_hub/delete_repo", "mcp:Git-Hub/delete-x"}, {"mcp:git-hub/list", "mcp:other/delete_repo"}},
	} {
		set := setOf(t, deck.RuleDenies, pattern)
		for i, want := range []bool{true, false} {
			for _, call := range calls[i] {
				if denies(set, call) != want {
					t.Errorf("deny %q on %.60q: want %v", pattern, call, want)
				}
			}
		}
	}
}

type listed struct{ Unopened }

func (listed) Names(dir string) []string {
	return map[string][]string{"/home/dev/app/": {".env", "a.go", "yarn.lock"}, "/home/dev/.aws/": {"credentials"}}[dir]
}

func (listed) Lacks(file string) bool { return file != "/home/dev/app/keys" }

func TestADenyLooksAtWhatACommandsWordsName(t *testing.T) {
	set := setOf(t, deck.RuleDenies, "read:.env", "read:~/.aws/credentials", "edit:yarn.lock", "read:secrets/", "read:keys/")
	for line, want := range map[string]bool{
		"cat .env*": true, "cat ~/.aws/*": true, "rm *.lock": true, "tar c keys": true, "cat secrets/a": true,
		"wc *": false, "rm *.go": false, "cat sub/.e*": false, "kubectl get secrets": false,
	} {
		if _, denied := set.Deny(useOf(line), listed{}); denied != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestAPatternThatCannotHoldIsRefusedWithItsCause(t *testing.T) {
	for pattern, why := range map[string]string{
		"": "empty", "edit:": "empty", "**": "in full", "g* test": "in full", "a && b": "one for each part", "a > b": "redirection", "a $B": "expansion", "A=1 b": "variable", "sudo **": "wrapper",
		"rm -rf *": "flagged", "Bash(go test:*)": "edit:", "write:x": "edit:", "a\nb": "line break", "edit:../x": "..", "edit:~root/x": "from ~/", "edit:*.{a,b}": "alternative",
		"fetch:https://go.dev": "no scheme", "fetch:*go.dev": "a host", "mcp:db": "SERVER/TOOL", strings.Repeat("a", MaxPattern+1): "longer",
	} {
		if _, err := Parse(pattern, deck.RuleAllows, "/home/dev"); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%.40q: %v, want %q", pattern, err, why)
		}
	}
}

func BenchmarkAThousandRules(b *testing.B) {
	set := NewSet("/home/dev")
	for i := range 1000 {
		rule := deck.NewRule{Effect: []deck.Verdict{deck.RuleAllows, deck.RuleDenies}[i%2], Everywhere: true}
		rule.Pattern = fmt.Sprintf([]string{"go task%d *", "tool%d **", "edit:dir%d/**", "read:secret%d", "fetch:host%d.test"}[i%5], i)
		if err := set.Add(deck.Rule{NewRule: rule}, Unopened{}); err != nil {
			b.Fatal(err)
		}
	}
	var many strings.Builder
	for i := 0; many.Len() < deck.DetailLimit-20; i++ {
		fmt.Fprintf(&many, "go task0 f%d;", i)
	}
	for name, call := range map[string]string{"short": "go test -run TestUpload ./upload", "longest": many.String(), "unparsed-1MB": strings.Repeat(many.String(), 16)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				denies(set, call)
				allows(set, call)
			}
		})
	}
}
