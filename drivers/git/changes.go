package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

// Limits on a diff.
const (
	maxFiles       = 3000
	maxPatchBytes  = 512 << 10
	maxDiffBytes   = 8 << 20
	changesTimeout = 30 * time.Second
)

// Changes compares the checkout around dir with the commit that it was on at a moment, or for a zero one with HEAD.
// It changes nothing in the repository, and runs no program that the repository's own config names.
func Changes(ctx context.Context, dir string, since time.Time) (changes deck.Changes, err error) {
	ctx, cancel := context.WithTimeout(ctx, changesTimeout)
	defer cancel()
	scratch, err := os.MkdirTemp("", "deckd-diff-")
	if err != nil {
		return changes, err
	}
	defer os.RemoveAll(scratch)
	git, err := inert(ctx, dir)
	if err == nil {
		err = git.stageElsewhere(scratch, nil)
	}
	if err == nil {
		changes.Root, changes.Base = git.dir, git.headAt(since)
		err = git.diff(&changes)
	}
	if ctx.Err() != nil {
		err = errors.New("it took too long; is a large folder missing from .gitignore?")
	}
	if err != nil {
		return changes, deck.Errorf(deck.Conflict, "cannot show the changes in %s: %v", deck.Line(dir, deck.PathLimit), err)
	}
	return changes, nil
}

// inert returns a disarmed runner at the checkout's root.
func inert(ctx context.Context, dir string) (runner, error) {
	git, err := disarmed(ctx, dir)
	if err == nil {
		git.dir, err = git.run("rev-parse", "--show-toplevel")
	}
	return git, err
}

// disarmed returns a runner that starts no other program. An agent can write to its repository's config, and deckd runs outside its sandbox.
func disarmed(ctx context.Context, dir string) (runner, error) {
	git := runner{ctx: ctx, dir: dir, env: []string{"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0"}}
	settings := [][2]string{
		{"core.fsmonitor", ""}, {"core.hooksPath", os.DevNull}, {"core.splitIndex", "false"}, {"core.bigFileThreshold", "2m"},
		{"log.showSignature", "false"}, {"diff.suppressBlankEmpty", "false"}, {"core.safecrlf", "false"},
	}
	listed, err := git.run("config", "--list", "--name-only", "--show-scope", "-z")
	if err != nil {
		return git, err
	}
	for fields := strings.Split(listed, "\x00"); len(fields) >= 2; fields = fields[2:] {
		if scope, name := fields[0], fields[1]; strings.HasPrefix(name, "filter.") && scope != "system" && scope != "global" {
			settings = append(settings, [2]string{name, ""})
		}
	}
	git.configure(settings)
	return git, nil
}

// stageElsewhere makes untracked files count, by marking them in a copy of the index.
func (r *runner) stageElsewhere(scratch string, except pathSet) error {
	index, err := r.run("rev-parse", "--git-path", "index")
	if err != nil {
		return err
	}
	objects, err := r.run("rev-parse", "--git-path", "objects")
	if err != nil {
		return err
	}
	index, duplicate := resolve(r.dir, index), filepath.Join(scratch, "index")
	if original, info, err := watch.Open(index); err == nil {
		defer original.Close()
		// By the index's time git tells which files may have changed just as it was written.
		text, err := io.ReadAll(original)
		if err = errors.Join(err, os.WriteFile(duplicate, text, 0o600), os.Chtimes(duplicate, time.Time{}, info.ModTime())); err != nil {
			return err
		}
	}
	alternates := filepath.Join(scratch, "info", "alternates")
	if err := errors.Join(os.Mkdir(filepath.Dir(alternates), 0o700), os.WriteFile(alternates, []byte(resolve(r.dir, objects)), 0o600)); err != nil {
		return err
	}
	r.env = append(r.env, "GIT_INDEX_FILE="+duplicate, "GIT_OBJECT_DIRECTORY="+scratch)
	untracked, err := r.run("ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return err
	}
	empty, err := r.run("hash-object", "-w", "--stdin")
	// An entry with no content and no times is one that git compares afresh. Unlike `git add`, this enters no nested repository.
	var entries strings.Builder
	for path := range strings.SplitSeq(untracked, "\x00") {
		if path != "" && !strings.HasSuffix(path, "/") && !except.holds(path) {
			entries.WriteString("100644 " + empty + "\t" + path + "\x00")
		}
	}
	if err == nil && entries.Len() > 0 {
		_, err = r.feed(entries.String(), "update-index", "--add", "--replace", "-z", "--index-info")
	}
	return err
}

// headAt finds, by the reflog, the last commit that the present HEAD shares with that of a moment. It is empty if there was none.
func (r *runner) headAt(moment time.Time) string {
	head, _ := r.run("rev-parse", "--verify", "--quiet", "HEAD")
	if head == "" || moment.IsZero() {
		return head
	}
	then := head
	reflog, _ := r.run("log", "--walk-reflogs", "--date=unix", "--format=%gd %H %gs", "HEAD") // Without one, only HEAD is known.
	for line := range strings.Lines(reflog) {
		var at int64
		if _, err := fmt.Sscanf(line, "HEAD@{%d} %s", &at, &then); err != nil || at <= moment.Unix() {
			break
		}
		if strings.Contains(line, then+" commit (initial)") {
			return ""
		}
	}
	shared, _ := r.run("merge-base", then, head)
	return cmp.Or(shared, head)
}

func (r *runner) diff(changes *deck.Changes) (err error) {
	base := changes.Base
	if base == "" {
		if base, err = r.run("hash-object", "-w", "-t", "tree", "--stdin"); err != nil {
			return err
		}
	}
	return r.compare(changes, "--patch", "--unified=3", base)
}

func (r *runner) compare(changes *deck.Changes, args ...string) error {
	return r.stream(func(output *bufio.Reader) (whole bool) { return readDiff(output, changes) }, slices.Concat([]string{
		"diff", "--raw", "--numstat", "-z", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv",
		"--no-relative", "--submodule=short", "--ignore-submodules=dirty", "-O" + os.DevNull,
	}, args, []string{"--"})...)
}
