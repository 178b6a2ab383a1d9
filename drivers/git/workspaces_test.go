package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"deckd/actors/deck"
	"deckd/config/need"
)

// site is a repository with one commit, and a home of its own.
type site struct {
	*testing.T
	*Workspaces
	home, repo string
}

func newSite(t *testing.T, initOptions ...string) *site {
	t.Parallel()
	need.Program(t, "git")
	home := realPath(t.TempDir())
	s := &site{T: t, home: home, repo: filepath.Join(home, "My App")}
	s.Workspaces = &Workspaces{Root: filepath.Join(home, "trees"), Env: func() []string {
		return []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	}}
	s.RemoteEnv = s.Env()
	s.sh(home, `printf '[user]\nname=Pat\nemail=pat@example.com\n[protocol "file"]\nallow=always\n' >.gitconfig
		git init -q -b main --template= `+strings.Join(initOptions, " ")+` "My App"; cd "My App"; echo one >a.txt; echo .env >.gitignore; git add .; git commit -qm first`)
	return s
}

func (s *site) sh(dir, script string) string {
	s.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = dir, s.Env()
	output, err := command.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v: %s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) equal(got, want any) {
	s.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Errorf("got %q, want %q", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func (s *site) fails(err error, words string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		s.Errorf("got the error %v, want one with %q", err, words)
	}
}

func (s *site) plan(id string, after ...deck.TaskPlace) deck.TaskPlace {
	s.Helper()
	place, err := s.Plan(s.Context(), deck.PlaceWish{Task: id, Title: "Fix: the Über-bug!", Repo: s.repo, Base: "main", After: after})
	s.must(err)
	return place
}

func (s *site) make(place deck.TaskPlace) bool {
	s.Helper()
	made, err := s.Make(s.Context(), place)
	s.must(err)
	return made
}

// work makes a task's place and runs a script there.
func (s *site) work(id, script string) deck.TaskPlace {
	s.Helper()
	place := s.plan(id)
	s.make(place)
	s.sh(place.Dir, script)
	return place
}

func (s *site) commit(place deck.TaskPlace) string {
	s.Helper()
	commit, err := s.Commit(s.Context(), place, "# Do it")
	s.must(err)
	return commit
}

func (s *site) files(place deck.TaskPlace, commit string) (names []string) {
	s.Helper()
	diff, err := s.Diff(s.Context(), place, commit, true)
	s.must(err)
	for _, file := range diff.Files {
		names = append(names, file.Path)
	}
	return names
}

func TestAPlaceIsMadeCommittedLentAndRemoved(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			s := newSite(t, "--object-format="+format)
			s.sh(s.repo, `mkdir sub .git/hooks; git pack-refs --all; git config commit.gpgsign true; git config gpg.program false
				for hook in pre-commit post-commit post-checkout reference-transaction post-index-change prepare-commit-msg; do
					printf '#!/bin/sh\ntouch ~/hooked; exit 1' >.git/hooks/$hook; chmod +x .git/hooks/$hook
				done; ln -s "$PWD" ../link`)
			repo, base, err := s.Inspect(t.Context(), filepath.Join(s.home, "link", "sub"))
			s.equal([]any{repo, base, err}, []any{s.repo, "main", nil})

			place := s.work("7", `echo two >>a.txt; echo x >'-odd *name"'; echo y >"$(printf 'new\nline')"; echo z >':(top)é'; echo secret >.env`)
			s.equal([]any{filepath.Base(place.Dir), place.Branch, s.make(place)}, []any{"my-app-task-7", "deckd/task-7-fix-the-ber-bug", false})
			want := []string{`-odd *name"`, ":(top)é", "a.txt", "new\nline"}
			s.equal(s.files(place, ""), want)
			commit := s.commit(place)
			s.equal(s.files(place, commit), want)
			s.equal(s.commit(place), commit)
			s.equal(s.sh(s.repo, "git log -1 --format='%an %ce %s' "+place.Branch), "Pat pat@example.com # Do it")

			lent := place.Dir + "-review-1"
			s.must(s.Lend(t.Context(), place, place.BaseCommit, lent))
			s.must(s.Lend(t.Context(), place, commit, lent))
			s.equal(s.sh(lent, "cat a.txt; git branch --show-current"), "one\ntwo")
			s.equal([]bool{s.IsPlace(lent), s.IsPlace(filepath.Join(place.Dir, "sub")), s.IsPlace(s.repo + "-task-1")}, []bool{true, true, false})
			s.must(s.TakeBack(t.Context(), place, lent))
			remains, err := s.Remove(t.Context(), place, false)
			s.equal([]any{remains, err}, []any{deck.Remains{Branch: true}, nil})
			s.equal(s.files(place, ""), want)
			s.equal(s.sh(s.repo, "git worktree list | wc -l; ls ../trees; test ! -e ~/hooked"), "1")
		})
	}
}

func TestWhatIsNoRepositoryForATaskIsNamed(t *testing.T) {
	s := newSite(t)
	s.sh(s.home, `mkdir plain; git init -q unborn; git clone -q --bare "My App" bare.git; git -C bare.git worktree add -q --detach ../checkout`)
	for dir, words := range map[string]string{"plain": "no git repository", "unborn": "no commit yet", "bare.git": "bare repository", "gone": "no folder"} {
		_, _, err := s.Inspect(t.Context(), filepath.Join(s.home, dir))
		s.fails(err, words)
	}
	_, err := s.Plan(t.Context(), deck.PlaceWish{Task: "1", Repo: s.repo, Base: "--all"})
	s.fails(err, `base "--all" is not in`)
	_, err = s.Plan(t.Context(), deck.PlaceWish{Task: "1", Repo: s.repo, Publish: true})
	s.fails(err, "no remote named origin")
	s.fails(s.CheckRemote(t.Context(), s.repo), "no remote named origin")
	_, err = (&Workspaces{Env: s.Env, Offline: true}).Plan(t.Context(), deck.PlaceWish{Task: "1", Repo: s.repo, Publish: true})
	s.fails(err, "loopback")

	repo, base, err := s.Inspect(t.Context(), filepath.Join(s.home, "checkout"))
	s.must(err)
	place, err := s.Plan(t.Context(), deck.PlaceWish{Task: "1", Title: "日本語", Repo: repo, Base: base})
	s.equal([]any{filepath.Base(place.Dir), place.Branch, err, s.make(place)}, []any{"bare-task-1", "deckd/task-1", nil, true})
}

func TestAMissingGitIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, _, err := new(Workspaces).Inspect(t.Context(), t.TempDir()); err == nil || !strings.Contains(err.Error(), "install it") {
		t.Fatal(err)
	}
}

func TestNamesThatOthersHaveUsedAreAvoided(t *testing.T) {
	s := newSite(t)
	s.sh(s.repo, `git branch deckd/task-1-fix-the-ber-bug; git pack-refs --all; mkdir -p ../trees/my-app-task-1-2 ../trees/scratch-task-2
		git worktree add -q --detach ../other-home/my-app-task-1-3`)
	s.equal(s.plan("1").Branch, "deckd/task-1-fix-the-ber-bug-4")
	s.sh(s.repo, "git branch -m deckd/task-1-fix-the-ber-bug deckd")
	s.equal(s.work("3", "true").Branch, "deckd-task-3-fix-the-ber-bug")

	scratch, err := s.Plan(t.Context(), deck.PlaceWish{Task: "2"})
	s.equal([]any{filepath.Base(scratch.Dir), err, s.make(scratch), s.make(scratch)}, []any{"scratch-task-2-2", nil, true, false})
	s.equal(s.sh(scratch.Dir, "touch notes; ls -ld . | cut -c-10"), "drwx------")
	_, err = s.Remove(t.Context(), scratch, false)
	s.fails(err, "holds files")
}

func TestATaskStartsFromItsBlockerUntilThatIsMerged(t *testing.T) {
	s := newSite(t)
	blocker := s.work("1", "touch b")
	commit := s.commit(blocker)
	s.equal(s.plan("2", blocker).BaseCommit, commit)
	merged := s.sh(s.repo, "git merge -q --no-ff -m merge "+blocker.Branch+"; git rev-parse HEAD")
	s.equal(s.plan("2", blocker).BaseCommit, merged)
}

func TestTwelvePlacesAtOnce(t *testing.T) {
	s := newSite(t)
	s.sh(s.repo, "git clone -q --bare . ../remote.git; git remote add origin ../remote.git")
	var all sync.WaitGroup
	for i := range 12 {
		all.Go(func() {
			place, err := s.Plan(t.Context(), deck.PlaceWish{Task: strconv.Itoa(i), Repo: s.repo, Base: "main", Publish: i%3 == 0})
			if s.equal(err, nil); err != nil {
				return
			}
			_, made := s.Make(t.Context(), place)
			written := os.WriteFile(filepath.Join(place.Dir, "new"), []byte(place.Branch), 0o600)
			_, committed := s.Commit(t.Context(), place, "work")
			_, removed := s.Remove(t.Context(), place, false)
			s.equal([]error{made, written, committed, removed}, make([]error, 4))
		})
	}
	all.Wait()
	s.equal(s.sh(s.repo, "git branch --no-merged | wc -l"), "12")
}

func TestMakeRecoversAndTouchesNoOtherWorktree(t *testing.T) {
	s := newSite(t)
	s.sh(s.repo, "git worktree add -q --detach ../unplugged; rm -r ../unplugged")
	const admin = `admin=$(git rev-parse --git-dir); lock() { echo ` + beingMade + ` >"$admin/locked"; }; `
	for i, c := range []struct{ harm, want string }{
		{admin + `lock; rm a.txt; mv "$admin/index" "$admin/index.lock"`, "one"},
		{admin + `lock; rm -r "$PWD" "$admin/index" "$admin/commondir"`, "one"},
		{`git checkout -q --detach; echo two >a.txt; git commit -qam two; echo staged >>a.txt; git add .; rm -r "$PWD"`, "two\nstaged"},
		{`echo two >a.txt; git commit -qam two; git worktree remove .`, "two"},
	} {
		place := s.work(strconv.Itoa(i), c.harm)
		s.equal([]any{s.make(place), s.make(place), s.sh(place.Dir, "cat a.txt")}, []any{true, false, c.want})
		s.equal(s.sh(s.repo, "git show "+s.commit(place)+":a.txt"), c.want)
	}
	s.equal(s.sh(s.repo, "git worktree list | grep -c 'unplugged\\|locked'"), "1")

	stranger := s.work("9", admin+`echo mine >notes; rm -r "$admin"`)
	_, err := s.Make(t.Context(), stranger)
	s.fails(err, "move it away")
	s.equal(s.sh(stranger.Dir, "cat notes"), "mine")
}

func TestCommitGathersTheWorkOrSaysWhatIsInTheWay(t *testing.T) {
	s := newSite(t)
	s.sh(s.home, "git init -q; git init -q lib; git -C lib commit -q --allow-empty -m lib")
	const conflict = `git switch -qc side$$; echo 2 >a.txt; git commit -qam 2; git switch -q -; echo 3 >a.txt; git commit -qam 3; `
	for i, c := range []struct{ work, files, refusal string }{
		{work: "git checkout -q --detach; touch b; git add b; git commit -qm b; touch c", files: "b c"},
		{work: "git branch -m renamed; touch b", files: "b"},
		{work: `touch b "$(git rev-parse --git-dir)/index.lock"`, files: "b"},
		{work: "rm .git a.txt; mkdir a.txt; echo x >a.txt/b", files: "a.txt a.txt/b"},
		{work: "git submodule -q add ~/lib lib", files: ".gitmodules lib"},
		{work: "git submodule -q add ~/lib lib; touch lib/x; git -C lib add x", refusal: "submodule lib has uncommitted"},
		{work: conflict + "git merge side$$ || true", refusal: "conflicts in a.txt"},
		{work: conflict + "git rebase side$$ || git add .", refusal: "rebase"},
		{work: conflict + "git switch -q -", refusal: "lacks commits"},
		{work: "git init -q inner; touch inner/x", refusal: "inner/ is a git repository"},
		{work: "git clone -q ~/lib inner; git add inner; git commit -qm inner", refusal: "inner was added as a git repository"},
	} {
		place := s.work(strconv.Itoa(i), c.work)
		commit, err := s.Commit(t.Context(), place, "work")
		if c.refusal != "" {
			s.fails(err, c.refusal)
			s.equal(deck.CodeOf(err), deck.Conflict)
			continue
		}
		s.must(err)
		s.equal(strings.Join(s.files(place, commit), " "), c.files)
		s.equal(s.sh(place.Dir, "git status --porcelain; git branch --show-current"), place.Branch)
	}
	place := s.work("20", "touch b; rm ~/.gitconfig")
	s.equal(s.sh(s.repo, "git log -1 --format='%an %ae' "+s.commit(place)), "deckd deckd@localhost")
}

// run is a setup or verify command, and returns the tracked files that it has changed.
func (s *site) run(place deck.TaskPlace, script string) string {
	s.Helper()
	s.must(s.BeginRun(s.Context(), place, "1"))
	s.sh(place.Dir, script)
	s.must(s.BeginRun(s.Context(), place, "1")) // as after a crash
	changed, err := s.EndRun(s.Context(), place, "1")
	s.must(err)
	return changed
}

func TestLitterIsNoWorkUntilSomebodyWritesIt(t *testing.T) {
	s := newSite(t)
	place := s.work("1", "touch before")
	s.equal(s.run(place, "mkdir gen; touch report lock; cd gen; touch $(seq 150)"), "")
	s.equal(s.run(place, "echo again >report"), "")
	s.equal(s.files(place, s.commit(place)), "[before]")
	s.sh(place.Dir, "touch gen/mine; echo edited | tee gen/7 lock")
	_, err := s.Remove(t.Context(), place, false)
	s.fails(err, "uncommitted work in gen/7, gen/mine, lock")
	s.equal(s.files(place, ""), "[before gen/7 gen/mine lock]")
	s.equal(s.files(place, s.commit(place)), "[before gen/7 gen/mine lock]")

	s.equal(s.run(place, `echo formatted >a.txt; git clone -q "`+s.repo+`" tool`), "a.txt")
	s.commit(place)
	s.sh(place.Dir, "touch tool/patch")
	_, err = s.Remove(t.Context(), place, false)
	s.fails(err, "patch of the repository tool")
	s.sh(place.Dir, "rm tool/patch")
	remains, err := s.Remove(t.Context(), place, false)
	s.must(err)
	s.equal(s.sh(remains.Leftovers, "cat report; ls; ls gen | wc -l | tr -d ' '"), "again\ngen\nreport\n149")
}

func TestACopiedFileIsKnownByItsContent(t *testing.T) {
	s := newSite(t)
	s.sh(s.repo, "echo '*.local' >>.gitignore; echo KEY=example | tee example a.local; git add .; git commit -qm example; echo KEY=secret >.env")
	for i, c := range []struct{ work, refusal string }{
		{"cp a.local b", ""},
		{"mv .env 'new name'", "new name, a copy of .env, is private to this machine; delete"},
		{"cp .env a.txt", "a.txt, a copy of .env,"},
		{"touch b; git add b; git commit -qm b; cp .env c; git add c; git commit -qm c; git rm -q c; git commit -qm hide", "c, a copy of .env, is private to this machine and has been"},
	} {
		place := s.work(strconv.Itoa(i), "true")
		s.must(s.CopyIgnored(t.Context(), place, []string{".env", "*.local"}))
		s.sh(place.Dir, c.work)
		if _, err := s.Commit(t.Context(), place, "work"); c.refusal == "" {
			s.must(err)
		} else {
			s.fails(err, c.refusal)
			s.equal(deck.CodeOf(err), deck.Conflict)
		}
	}
}

func TestCopiedFilesAreNeverCommitted(t *testing.T) {
	s := newSite(t)
	s.sh(s.repo, `echo 'keys*' >>.gitignore; git commit -qam ignore; echo secret >.env; chmod 600 .env; mkdir keys.d; echo k >keys.d/a
		echo far >../far; ln -s ../far keys-link; touch draft.txt`)
	place := s.work("1", "true")
	for range 2 {
		s.must(s.CopyIgnored(t.Context(), place, []string{".env", "keys*", "*.txt", "missing"}))
	}
	s.equal(s.sh(place.Dir, "cat .env keys.d/a keys-link; ls -l .env | cut -c-10; test ! -e draft.txt"), "secret\nk\nfar\n-rw-------")
	s.sh(place.Dir, ": >.gitignore")
	s.equal(s.files(place, ""), []string{".gitignore"})
	s.sh(place.Dir, "git add .env")
	s.equal(s.files(place, s.commit(place)), []string{".gitignore"})

	s.sh(place.Dir, "git add .env; git commit -qm leak; git rm -q --cached .env; git commit -qm hide")
	_, err := s.Commit(t.Context(), place, "work")
	s.fails(err, ".env is private")
}

func TestNoFileHidesFromTheDiff(t *testing.T) {
	s := newSite(t)
	place := s.work("1", `echo hidden | tee a.txt b.txt c.txt d.txt; printf 'a.txt -diff\nb.txt diff=quiet\n' >.gitattributes
		common=$(git rev-parse --git-common-dir); mkdir -p "$common/info" ~/.config/git
		echo 'c.txt binary' >"$common/info/attributes"; echo 'd.txt -diff' >~/.config/git/attributes
		git config diff.quiet.binary true; git config diff.quiet.textconv true; git config diff.external true`)
	commit := s.commit(place)
	s.sh(place.Dir, "git replace HEAD:a.txt HEAD~:a.txt")
	for _, of := range []string{commit, ""} {
		diff, err := s.Diff(t.Context(), place, of, false)
		s.must(err)
		shown := slices.DeleteFunc(diff.Files, func(file deck.FileChange) bool { return !strings.Contains(file.Patch, "+hidden") })
		s.equal([]any{len(shown), diff.Commits}, []any{4, []deck.TaskCommit{{ID: commit, Subject: "# Do it"}}})
	}
}

func TestRemoveKeepsWhatExistsNowhereElse(t *testing.T) {
	s := newSite(t)
	s.sh(s.repo, "git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib; git submodule -q add ~/lib lib; git commit -qm lib")
	const commit, module = "git commit -q --allow-empty -m $$; ", "git submodule -q update --init; "
	for i, c := range []struct {
		work, refusal string
		stays         bool
	}{
		{work: "touch .env; mkdir -p .cache/x; echo '*' >.cache/.gitignore; chmod 500 .cache"},
		{work: module},
		{work: commit, stays: true},
		{work: commit + "git tag kept"},
		{work: commit + `rm -r "$PWD"`, stays: true},
		{work: "echo two >a.txt", refusal: "uncommitted work in a.txt"},
		{work: "git config status.showUntrackedFiles no; touch notes", refusal: "uncommitted work in notes"},
		{work: "git init -q inner", refusal: "uncommitted work in inner/"},
		{work: "git checkout -q --detach; " + commit, refusal: "detached HEAD"},
		{work: "git checkout -q --detach; " + commit + `rm -r "$PWD"`, refusal: "detached HEAD"},
		{work: "git worktree lock .", refusal: "locked"},
		{work: "touch lib/notes", refusal: "not checked out"},
		{work: module + "touch lib/notes", refusal: "notes of the repository lib"},
		{work: module + "cd lib; " + commit + "cd ..; git commit -qam bump; git submodule -q deinit lib", refusal: "unpushed commit"},
	} {
		place := s.work(strconv.Itoa(i), c.work)
		remains, err := s.Remove(t.Context(), place, false)
		if c.refusal != "" {
			s.fails(err, c.refusal)
			s.equal([]any{deck.CodeOf(err), s.sh(s.repo, "git worktree list | wc -l")}, []any{deck.Conflict, 2})
			remains, err = s.Remove(t.Context(), place, true)
		}
		s.must(err)
		_, gone := s.Head(t.Context(), place)
		s.equal([]any{c.work, remains.Branch, gone == nil, s.sh(s.repo, "git worktree list | wc -l; ls ../trees")}, []any{c.work, c.stays, c.stays, 1})
	}
}
