package evidence

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"deckd/actors/deck"
)

// History is the commits of repositories.
type History interface {
	// Commits hands over, parents first, the commits on local branches since a time that change a wanted file. It leaves out merges.
	// A folder that is no repository has none.
	Commits(ctx context.Context, project string, since time.Time, wanted func(file string) bool, each func(*Commit)) error
}

// Commit is the lines that a commit changes.
type Commit struct {
	ID string
	At time.Time
	// Reverts means that its subject says so.
	Reverts bool
	Files   []CommittedFile
}

// CommittedFile is a commit's change to one file, whose path starts at the repository's root.
type CommittedFile struct {
	Path           string
	Added, Removed []string
}

// Follow brings the fate of the edits of one repository's episodes up to date. After an error the readings are as they were.
func Follow(ctx context.Context, history History, project string, readings []*Reading) error {
	now := time.Now()
	index, since := chronicle{}, now.Unix()
	var traces []*Trace
	for _, reading := range readings {
		if reading.Settled(now) {
			continue
		}
		traces, since = append(traces, reading.Edits), min(since, reading.Edits.From)
		for _, f := range reading.Edits.Files {
			for _, mark := range slices.Concat(f.Added.list(), f.Removed.list(), []uint32{anyLine}) {
				index[lineKey{path.Base(f.Path), mark}] = nil
			}
		}
	}
	if len(traces) == 0 {
		return nil
	}
	if err := history.Commits(ctx, project, time.Unix(since, 0), index.wants, index.add); err != nil {
		return fmt.Errorf("read the commits of %s: %w", deck.Line(project, deck.PathLimit), err)
	}
	for _, events := range index {
		slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	}
	for _, t := range traces {
		t.Fate, t.Final = index.fate(t), now.After(time.Unix(t.To, 0).Add(Horizon))
	}
	return nil
}

// anyLine is the mark under which every change of a file is listed.
const anyLine = 0

// lineKey goes by a file's name alone, since an episode's paths may start in another folder, or in a worktree that is gone.
type lineKey struct {
	name string
	mark uint32
}

// revision is one commit's change to one file.
type revision struct {
	commit, path   string
	at             int64
	reverts        bool
	added, removed int
	// sum is the opposite of that of the change that takes it back.
	sum uint32
}

type event struct {
	*revision
	adds bool
}

// chronicle lists the revisions that added or removed each line of interest.
type chronicle map[lineKey][]event

func (c chronicle) wants(file string) bool {
	_, wanted := c[lineKey{path.Base(file), anyLine}]
	return wanted
}

func (c chronicle) add(commit *Commit) {
	anywhere := map[uint32]bool{}
	for _, f := range commit.Files {
		for _, line := range f.Added {
			anywhere[markOf(line)] = true
		}
	}
	for _, f := range commit.Files {
		if !c.wants(f.Path) {
			continue
		}
		net := map[uint32]int{}
		for _, line := range f.Added {
			net[markOf(line)]++
		}
		for _, line := range f.Removed {
			net[markOf(line)]--
		}
		delete(net, anyLine)
		r := &revision{commit: commit.ID, path: f.Path, at: commit.At.Unix(), reverts: commit.Reverts}
		c.list(anyLine, event{r, true})
		for mark, n := range net {
			switch {
			case n > 0:
				r.added, r.sum = r.added+1, r.sum+mark
				c.list(mark, event{r, true})
			case n < 0 && !anywhere[mark]: // A line that moves to another file lives on.
				r.removed, r.sum = r.removed+1, r.sum-mark
				c.list(mark, event{r, false})
			}
		}
	}
}

func (c chronicle) list(mark uint32, e event) {
	key := lineKey{path.Base(e.path), mark}
	if events, wanted := c[key]; wanted {
		c[key] = append(events, e)
	}
}

// during returns the first events of a line in a trace's time.
func (c chronicle) during(t *Trace, f *TracedFile, mark uint32) (found []event) {
	const most = 32
	events := c[lineKey{path.Base(f.Path), mark}]
	start, _ := slices.BinarySearchFunc(events, t.From, func(e event, at int64) int { return cmp.Compare(e.at, at) })
	for _, e := range events[start:min(len(events), start+most)] {
		if e.at <= t.To+int64(Horizon.Seconds()) && sameFile(e.path, f.Path) {
			found = append(found, e)
		}
	}
	return found
}

// course is what became of some edits: the revision that brought them in, and the one that took them out again.
type course struct {
	landed, ended *revision
	lines, lost   int
}

// course follows lines that were added, or else removed.
func (c chronicle) course(t *Trace, f *TracedFile, lines marks, adds bool) (result course) {
	for _, mark := range lines.list() {
		events := c.during(t, f, mark)
		first := slices.IndexFunc(events, func(e event) bool { return e.adds == adds })
		if first < 0 {
			continue
		}
		if result.lines++; result.landed == nil || events[first].at > result.landed.at {
			result.landed = events[first].revision
		}
		if last := events[len(events)-1]; last.adds != adds {
			result.lost, result.ended = result.lost+1, last.revision
		}
	}
	if 3*result.lost < 2*result.lines {
		result.ended = nil
	}
	return result
}

// fileFate reports too whether the revision that ended the edits put back what was there before.
func (c chronicle) fileFate(t *Trace, f *TracedFile) (result course, reverted bool) {
	added, removed := c.course(t, f, f.Added, true), c.course(t, f, f.Removed, false)
	switch {
	case len(f.Added) > 0:
		if 2*added.lines > len(f.Added)/4 || f.Whole && added.landed != nil && added.landed.removed > 0 && 2*added.lines > added.landed.added {
			result = added
		}
	case len(f.Removed) > 0:
		if 2*removed.lines > len(f.Removed)/4 && removed.landed.added <= removed.landed.removed/2 {
			result = removed
		}
	default:
		for _, e := range c.during(t, f, anyLine) {
			if e.at <= t.To && result.landed == nil {
				result.landed = e.revision
			} else if result.landed != nil && e.sum != 0 && e.sum == -result.landed.sum {
				result.ended = e.revision
			}
		}
	}
	end := result.ended
	return result, end != nil && (end.reverts || end.sum == -result.landed.sum || removed.ended == end || end.added == 0 && len(f.Removed) == 0)
}

func (c chronicle) fate(t *Trace) *deck.Clue {
	var landed, ended, reverted int
	var landing, ending string
	for i := range t.Files {
		result, undone := c.fileFate(t, &t.Files[i])
		if result.landed == nil {
			continue
		}
		if landed, landing = landed+1, cmp.Or(landing, result.landed.commit); undone {
			reverted, ending = reverted+1, result.ended.commit
		} else if result.ended != nil {
			ended, ending = ended+1, cmp.Or(ending, result.ended.commit)
		}
	}
	const shortID = 7
	clue := func(kind string, weight float64, text string) *deck.Clue {
		return &deck.Clue{Kind: kind, Weight: rounded(weight), Text: text, Turns: t.Turns}
	}
	committed := fmt.Sprintf("were committed in %.*s", shortID, landing)
	switch {
	case landed == 0 && t.Fate != nil:
		return clue("commit_gone", 0, "Its edits were committed, but no local branch has them any more.")
	case landed == 0:
		return nil
	case 2*reverted >= landed:
		return clue("reverted", weightReverted, fmt.Sprintf("Its edits %s, and taken back in %.*s.", committed, shortID, ending))
	case reverted+ended == landed:
		return clue("rewritten", 0, fmt.Sprintf("Its edits %s, and rewritten in %.*s.", committed, shortID, ending))
	case landed-reverted-ended < len(t.Files):
		kept := landed - reverted - ended
		return clue("committed", t.Worth*float64(kept)/float64(len(t.Files)), fmt.Sprintf("Its edits to %d of %d files %s, and have stayed.", kept, len(t.Files), committed))
	}
	return clue("committed", t.Worth, "Its edits "+committed+", and have stayed.")
}
