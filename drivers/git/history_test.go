package git

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode/evidence"
)

// readingOf is that of an episode which ran some commands from second 100 to second 200, in a worktree that is gone.
func readingOf(commands ...string) *evidence.Reading {
	story := deck.Story{Dir: "/gone/worktree", Exchanges: []deck.Exchange{{Prompt: "Fix it.", Ending: deck.Replied}}}
	story.StartedAt, story.EndedAt = time.Unix(1_700_000_100, 0), time.Unix(1_700_000_200, 0)
	for _, command := range commands {
		card := deck.ToolCard{Name: "Bash", Command: command, Result: deck.Succeeded}
		story.Exchanges[0].Blocks = append(story.Exchanges[0].Blocks, deck.Block{Kind: deck.ToolBlock, Tool: card})
	}
	return new(evidence.Read(&story))
}

func fateOf(t *testing.T, dir string, reading *evidence.Reading) string {
	t.Helper()
	if err := evidence.Follow(t.Context(), History{}, dir, []*evidence.Reading{reading}); err != nil {
		t.Fatal(err)
	}
	if fate := reading.Edits.Fate; fate != nil {
		return fate.Kind
	}
	return "none"
}

const (
	buggy   = `mkdir src; printf 'def add(a, b):\n    """Adds."""\n    return a - b\n' > 'src/ç a.py'; git add .; git commit -qm start; git branch -M main`
	mend    = `sed -i.bak 's/a - b/a + b/' src/*.py; rm src/*.bak; `
	patched = "apply_patch <<'E'\n*** Update File: src/ç a.py\n-    return a - b\n+    return a + b\nE"
)

func TestEditsAreFollowedByTheirContent(t *testing.T) {
	const rewritten = `printf 'def add(a, b):\n    """Adds."""\n    return a + b\n' > 'src/ç a.py'`
	const fixed = mend + "git commit -qam fix; "
	blind := []string{"sed -i s/-/+/ 'src/ç a.py'", "git commit -am fix"}
	for name, c := range map[string]struct {
		calls        []string
		at           int
		script, want string
	}{
		"uncommitted":          {at: 300, script: mend, want: "none"},
		"by anyone":            {at: 300, script: fixed, want: "committed"},
		"before the episode":   {at: 50, script: fixed, want: "none"},
		"past the horizon":     {at: 15 * 86400, script: fixed, want: "none"},
		"somebody else's fix":  {at: 150, script: `sed -i.bak 's/a - b/b + a/' src/*.py; git commit -qam fix`, want: "none"},
		"in another file":      {at: 150, script: `mkdir lib; echo 'return a + b' > 'lib/ç a.py'; git add .; git commit -qm other`, want: "none"},
		"on another branch":    {at: 300, script: "git switch -qc side; " + fixed + "git switch -q main", want: "committed"},
		"squashed":             {at: 300, script: "git switch -qc side; " + fixed + "git switch -q main; git merge --squash side; git commit -qm all; git branch -D side", want: "committed"},
		"moved and formatted":  {at: 300, script: fixed + `echo 'return a+b' > sum.py; git rm -q src/*; git add .; git commit -qm move`, want: "committed"},
		"reverted":             {at: 300, script: fixed + "git revert --no-edit HEAD", want: "reverted"},
		"put back by hand":     {at: 300, script: fixed + "git checkout HEAD~ src; git commit -qm oops", want: "reverted"},
		"reverted and revived": {at: 300, script: fixed + "git revert --no-edit HEAD; git revert --no-edit HEAD", want: "committed"},
		"built upon":           {at: 300, script: fixed + `sed -i.bak 's/a + b/sum((a, b))/' src/*.py; git commit -qam more`, want: "rewritten"},
		"written whole":        {calls: []string{rewritten}, at: 300, script: fixed, want: "committed"},
		"its own blind commit": {calls: blind, at: 150, script: fixed, want: "committed"},
		"that one reverted":    {calls: blind, at: 150, script: fixed + "git revert --no-edit HEAD", want: "reverted"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, run := newRepository(t)
			run(0, buggy)
			run(c.at, c.script)
			if c.calls == nil {
				c.calls = []string{patched}
			}
			reading := readingOf(c.calls...)
			if reading.Settled(time.Now()) {
				t.Error("settled before it was followed")
			}
			if got := fateOf(t, dir, reading); got != c.want || !reading.Settled(time.Now()) {
				t.Errorf("%s, want %s and settled", got, c.want)
			}
			if stored, _ := json.Marshal(reading); strings.Contains(string(stored), "a + b") {
				t.Errorf("holds the code: %s", stored)
			}
		})
	}
}

func TestHistoryOfFoldersThatHaveNone(t *testing.T) {
	dir, run := newRepository(t)
	for _, project := range []string{dir, t.TempDir(), filepath.Join(dir, "gone")} {
		if got := fateOf(t, project, readingOf(patched)); got != "none" {
			t.Errorf("%s: %s", project, got)
		}
	}
	run(0, buggy)
	run(300, mend+"git commit -qam fix; git clone -q --bare . ../bare.git")
	if got := fateOf(t, filepath.Join(dir, "../bare.git"), readingOf(patched)); got != "committed" {
		t.Errorf("bare: %s", got)
	}
}

const trap = `printf '#!/bin/sh\ntouch "$HOME/ran"\nexit 1\n' > "$HOME/trap"; chmod +x "$HOME/trap"; `

func TestHistoryRunsNothingThatARepositoryNames(t *testing.T) {
	dir, run := newRepository(t)
	run(0, buggy)
	run(300, mend+`git commit -qam fix
		git update-ref HEAD $(git cat-file commit HEAD | awk '/^$/ && !s { print "gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----"; s=1 } 1' | git hash-object -t commit -w --stdin)
		`+trap+`echo '* filter=f diff=d' > .gitattributes; touch src/*
		for hook in post-index-change reference-transaction pre-auto-gc; do cp ../trap .git/hooks/$hook; done
		git config log.showSignature true; git config format.pretty '%G?'; git config color.ui always; git config pager.diff-tree true
		for key in core.fsmonitor core.pager core.alternateRefsCommand diff.external diff.d.command diff.d.textconv filter.f.clean filter.f.process gpg.program; do git config $key "$HOME/trap"; done`)
	if got := fateOf(t, dir, readingOf(patched)); got != "committed" {
		t.Error(got)
	}
	run(0, "test ! -e ../ran; git log -p >/dev/null 2>&1 || true; test -e ../ran")
}

func TestHistoryFetchesNothing(t *testing.T) {
	dir, run := newRepository(t)
	run(0, buggy)
	run(300, mend+`git commit -qam fix; git config uploadpack.allowFilter true
		git clone -q --no-checkout --filter=blob:none "file://$PWD" ../partial; `+trap+`git -C ../partial config remote.origin.uploadpack "$HOME/trap"`)
	reading := readingOf(patched)
	if err := evidence.Follow(t.Context(), History{}, filepath.Join(dir, "../partial"), []*evidence.Reading{reading}); err == nil || reading.Settled(time.Now()) {
		t.Errorf("missing objects gave %v", err)
	}
	run(0, "test ! -e ../ran; env -u GIT_NO_LAZY_FETCH git -C ../partial log -p >/dev/null 2>&1 || true; test -e ../ran")
}

// BenchmarkFollow follows 10,000 episodes of one repository, each with a commit of its own.
func BenchmarkFollow(b *testing.B) {
	const episodes = 10_000
	dir := b.TempDir()
	b.Setenv("HOME", dir)
	var stream strings.Builder
	readings, texts := make([]*evidence.Reading, episodes), map[string]string{}
	for i := range readings {
		file, line := fmt.Sprintf("src%d/part%d.py", i%20, i%500), fmt.Sprintf("total += weight(%d)", i)
		readings[i], texts[file] = readingOf(fmt.Sprintf("echo '%s' >> %s", line, file)), texts[file]+line+"\n"
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter t <t@example.com> %d +0000\ndata 0\nM 644 inline %s\ndata %d\n%s\n", 1_700_000_300+i, file, len(texts[file]), texts[file])
	}
	load := exec.Command("sh", "-ec", "git init -q; git fast-import --quiet; git repack -adfq")
	if load.Dir, load.Stdin = dir, strings.NewReader(stream.String()); load.Run() != nil {
		b.Fatal("cannot make the repository")
	}
	for b.Loop() {
		for _, reading := range readings {
			reading.Edits.Final = false
		}
		if err := evidence.Follow(b.Context(), History{}, dir, readings); err != nil || readings[episodes-1].Score() == nil {
			b.Fatal(err)
		}
	}
}
