package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"deckd/actors/episode/evidence"
)

// Bounds on one reading of a repository's history.
const (
	historyTimeout  = time.Minute
	maxCommits      = 100_000
	maxHistoryBytes = 1 << 30
	// maxCommitBytes is how much of one commit's lines is looked at.
	maxCommitBytes = 8 << 20
)

// History reads the commits of repositories, for evidence. It runs unasked, so it uses only plumbing that reads objects.
type History struct{}

// Commits implements evidence.History, with four processes.
func (History) Commits(ctx context.Context, project string, since time.Time, wanted func(string) bool, each func(*evidence.Commit)) error {
	gitDir := project
	if found, ok := find(project); ok && found.top == filepath.Clean(project) {
		gitDir = found.gitDir
	} else if !isGitDir(project) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	git, err := disarmed(ctx, project)
	if err != nil {
		return err
	}
	// With no index, git has no reason to look at the checkout's files.
	git.unattended, git.env = true, append(git.env, "GIT_INDEX_FILE="+filepath.Join(gitDir, "no-index", "index"))
	listed, err := git.run("rev-list", "--no-merges", "--date-order", "--reverse", "--max-count="+strconv.Itoa(maxCommits),
		"--max-age="+strconv.FormatInt(max(since.Unix(), 0), 10), "--ignore-missing", "--branches", "HEAD", "--")
	if err != nil || listed == "" {
		return errors.Join(ctx.Err(), err)
	}
	// Names cost little, so only the commits that touch a wanted file are diffed.
	var chosen strings.Builder
	var pending string
	err = git.diffTree(listed+"\n", func(line string) {
		if id, starts := strings.CutPrefix(line, "\x00"); starts {
			pending = id
		} else if pending != "" && wanted(unquoted(line)) {
			chosen.WriteString(pending + "\n")
			pending = ""
		}
	}, "--format=%x00%H", "--name-only", "--no-renames")
	if err != nil || chosen.Len() == 0 {
		return err
	}
	patches := patchReader{each: each}
	err = git.diffTree(chosen.String(), patches.line, "--format=%x00%H %ct %s", "--patch", "--unified=0", "--find-renames", "-l200", "--no-prefix")
	patches.flush()
	return err
}

// diffTree hands over the start of each line of the commits' diffs.
func (r *runner) diffTree(commits string, each func(line string), options ...string) error {
	args := append([]string{"diff-tree", "--stdin", "-r", "--root", "--no-ext-diff", "--no-textconv", "--no-color", "--no-notes", "--ignore-submodules"}, options...)
	var tooMuch error
	err := r.streamFed(commits, func(output *bufio.Reader) bool {
		for size, continued := 0, false; size < maxHistoryBytes; {
			line, more, err := output.ReadLine()
			if err != nil {
				return errors.Is(err, io.EOF)
			}
			if !continued && len(line) > 0 {
				each(string(line))
			}
			size, continued = size+len(line)+1, more
		}
		tooMuch = fmt.Errorf("their diffs exceed %d MiB", maxHistoryBytes>>20)
		return false
	}, args...)
	return errors.Join(r.ctx.Err(), err, tooMuch)
}

// unquoted reads a path as git prints it.
func unquoted(file string) string {
	file = strings.TrimSuffix(file, "\t")
	if plain, err := strconv.Unquote(file); err == nil && file[0] == '"' {
		return plain
	}
	return file
}

// patchReader gathers the lines of one commit after another.
type patchReader struct {
	each   func(*evidence.Commit)
	commit *evidence.Commit
	inHunk bool
	size   int
}

func (p *patchReader) flush() {
	if p.commit != nil {
		p.each(p.commit)
	}
	p.commit, p.inHunk, p.size = nil, false, 0
}

func (p *patchReader) line(line string) {
	if header, starts := strings.CutPrefix(line, "\x00"); starts {
		p.flush()
		id, rest, _ := strings.Cut(header, " ")
		stamp, subject, _ := strings.Cut(rest, " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64) // A commit with no date is before every episode.
		p.commit = &evidence.Commit{ID: id, At: time.Unix(seconds, 0), Reverts: strings.HasPrefix(strings.ToLower(subject), "revert")}
		return
	}
	if p.size += len(line); p.commit == nil || p.size > maxCommitBytes {
		return
	}
	if strings.HasPrefix(line, "diff --git ") {
		p.commit.Files, p.inHunk = append(p.commit.Files, evidence.CommittedFile{}), false
	}
	if len(p.commit.Files) == 0 {
		return
	}
	switch file := &p.commit.Files[len(p.commit.Files)-1]; {
	case line[0] == '@':
		p.inHunk = true
	case p.inHunk && line[0] == '+':
		file.Added = append(file.Added, line[1:])
	case p.inHunk && line[0] == '-':
		file.Removed = append(file.Removed, line[1:])
	case (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")) && line[len("--- "):] != "/dev/null":
		file.Path = unquoted(line[len("--- "):])
	}
}
