package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"deckd/config/need"
)

func TestProjectAndBranchAgreeWithGit(t *testing.T) {
	program, root := need.Program(t, "git"), t.TempDir()
	git := func(args ...string) string {
		command := exec.Command(program, append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		command.Dir, command.Env = root, []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %s", args, out)
		}
		return strings.TrimSpace(string(out))
	}
	git("init", "-b", "feature/x", "app")
	git("-C", "app", "commit", "--allow-empty", "-m", "first")
	git("-C", "app", "worktree", "add", "-b", "other", "../linked")
	git("-C", "app", "worktree", "add", "--detach", "../detached")
	git("clone", "--bare", "app", "bare.git")
	git("-C", "bare.git", "worktree", "add", "-b", "third", "../of-bare")
	if err := os.MkdirAll(filepath.Join(root, "app/deep/down"), 0o700); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{
		"app/deep/down": "app feature/x", "linked": "app other", "of-bare": "bare third",
		"detached": "app " + git("-C", "app", "rev-parse", "--short=7", "HEAD"),
	} {
		if found, _ := find(filepath.Join(root, dir)); found.name()+" "+found.branch() != want {
			t.Errorf("%s: got %s %s, want %s", dir, found.name(), found.branch(), want)
		}
	}
	if found, ok := find("relative"); ok {
		t.Errorf("got %+v", found)
	}
}
