package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deckd/config/need"
)

// newRepository runs shell scripts in a new folder, as of a time on git's clock.
func newRepository(t *testing.T) (dir string, run func(at int, script string)) {
	need.Program(t, "git")
	dir = filepath.Join(t.TempDir(), "a:b")
	t.Setenv("HOME", filepath.Dir(dir))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	run = func(at int, script string) {
		t.Helper()
		command := exec.Command("sh", "-ec", script)
		command.Dir, command.Env = dir, append(os.Environ(), fmt.Sprintf("GIT_COMMITTER_DATE=%d +0000", 1_700_000_000+at))
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	run(0, "git init -q; git config user.name t; git config user.email t@example.com")
	return dir, run
}

func summary(t *testing.T, dir string, since int) string {
	t.Helper()
	var moment time.Time
	if since >= 0 {
		moment = time.Unix(1_700_000_000+int64(since), 0)
	}
	changes, err := Changes(t.Context(), dir, moment)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, f := range changes.Files {
		fmt.Fprintf(&text, "%s %s%s +%d -%d %t %q\n", f.Status, f.OldPath, f.Path, f.Added, f.Removed, f.Binary, f.Patch)
	}
	return text.String()
}

func TestChangesSinceAMoment(t *testing.T) {
	dir, run := newRepository(t)
	run(0, "echo a > a")
	const added = `added a +1 -0 false "@@ -0,0 +1 @@\n+a\n"` + "\n"
	if got := summary(t, dir, 0); got != added {
		t.Errorf("with no commit:\n%s", got)
	}
	run(10, "git add a; git commit -qm one")
	if got := summary(t, dir, 5); got != added {
		t.Errorf("from before the first commit:\n%s", got)
	}
	run(20, "mkdir sub; seq 9 > old; echo x > gone; echo l > link; echo skip > .gitignore; git add .; git commit -qm two")
	run(30, `echo b > a; git commit -qam three; mv old sub/new; rm gone link; ln -s a link; echo 1 > skip; printf '\0' > bin
		echo 'diff --git a/x b/x' > 'q "数"'; git init -q nested; git status --porcelain > ../before`)
	want := `modified a +1 -1 false "@@ -1 +1 @@\n-a\n+b\n"
added bin +0 -0 true ""
deleted gone +0 -1 false "@@ -1 +0,0 @@\n-x\n"
modified link +1 -1 false "@@ -1 +0,0 @@\n-l\n@@ -0,0 +1 @@\n+a\n\\ No newline at end of file\n"
added q "数" +1 -0 false "@@ -0,0 +1 @@\n+diff --git a/x b/x\n"
renamed oldsub/new +0 -0 false ""
`
	if got := summary(t, filepath.Join(dir, "sub"), 20); got != want {
		t.Errorf("got:\n%s", got)
	}
	if _, uncommitted, _ := strings.Cut(want, "\n"); summary(t, dir, -1) != uncommitted {
		t.Errorf("uncommitted:\n%s", summary(t, dir, -1))
	}
	run(40, "git status --porcelain | cmp - ../before")
}

func TestAMergeConflictShowsItsMarkers(t *testing.T) {
	dir, run := newRepository(t)
	run(0, "echo 1 > a; echo 1 > z; git add .; git commit -qm 1; git checkout -qb other; echo 2 > a; git commit -qam 2; git checkout -q -; echo 3 > a; git commit -qam 3; git merge other || echo 4 > z")
	if got := summary(t, dir, -1); !strings.Contains(got, "+<<<<<<<") || !strings.HasSuffix(got, `modified z +1 -1 false "@@ -1 +1 @@\n-1\n+4\n"`+"\n") {
		t.Error(got)
	}
}

func TestARepositorysConfigRunsNothing(t *testing.T) {
	dir, run := newRepository(t)
	run(0, `echo a > a; git add .; git commit -qm one; echo b > a; echo c > c; echo '* filter=f diff=d' > .gitattributes
		printf '#!/bin/sh\ntouch "$HOME/ran"\n' > ../trap; chmod +x ../trap; cp ../trap .git/hooks/post-index-change
		for key in core.fsmonitor core.pager diff.external diff.d.command diff.d.textconv filter.f.clean filter.f.process gpg.program; do git config $key "$HOME/trap"; done
		git config filter.f.required true; git config color.ui always; git config diff.noprefix true`)
	if got := summary(t, dir, 0); !strings.Contains(got, `-a\n+b\n`) {
		t.Error(got)
	}
	run(0, "test ! -e ../ran")
}

func TestALargeDiffIsClippedAndSaysSo(t *testing.T) {
	dir, run := newRepository(t)
	run(0, "for i in $(seq 10 29); do seq 100000 > $i; done; seq 1000000 > 0big; for i in $(seq 3000); do echo > z$i; done")
	changes, err := Changes(t.Context(), dir, time.Time{})
	if err != nil || len(changes.Files) != maxFiles || changes.Omitted != 21 || !changes.Files[0].Binary {
		t.Fatal(err, len(changes.Files), changes.Omitted)
	}
	first, last := changes.Files[1], changes.Files[maxFiles-1]
	if !first.Clipped || first.Added != 100_000 || len(first.Patch) > maxPatchBytes || !strings.HasSuffix(first.Patch, "\n") || !last.Clipped || last.Patch != "" {
		t.Errorf("%t %d %d, %+v", first.Clipped, first.Added, len(first.Patch), last)
	}
}
