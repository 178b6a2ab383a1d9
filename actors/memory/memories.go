// Package memory keeps lessons, and finds those that bear on a task.
//
// The store has a list of memories for each term, and the ranking is done here. So both databases
// give the same order, no text is syntax to either, and nothing stays in memory between two calls.
package memory

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"deckd/actors/deck"
	"deckd/actors/ledger/words"
	"deckd/actors/task"
)

const maxTagBytes = 40

// Posting says that a memory has a term. Its weight is below MaxWeight.
type Posting struct{ Memory, Weight int }

// Store keeps memories with their terms, and has the tasks whose workers add them.
type Store interface {
	// AddMemory gives the memory a number that none has had. Calls do not overlap.
	AddMemory(ctx context.Context, memory deck.Memory, weights map[string]int) (id string, err error)
	// RemoveMemory takes the weights that AddMemory got.
	RemoveMemory(ctx context.Context, id int, weights map[string]int) error
	// Memories returns those that exist, in the order given.
	Memories(ctx context.Context, ids []int) ([]deck.Memory, error)
	// Postings returns each term's, oldest first.
	Postings(ctx context.Context, terms []string) (map[string][]Posting, error)
	// PostingsUnder returns those of the terms that start with a text and are longer.
	PostingsUnder(ctx context.Context, start string) (map[string][]Posting, error)
	Task(ctx context.Context, id string) (task.Record, error)
}

// Memories is safe for concurrent use.
type Memories struct {
	Store Store
	// Locate returns the root of the repository that holds a folder.
	Locate func(ctx context.Context, dir string) (string, error)
	// Changed is told of each change. An event has none of the text, which it would keep after the memory has gone.
	Changed func(ctx context.Context, event deck.TaskEvent)

	writing sync.Mutex
}

// Add keeps a memory, unless the very same is there.
func (m *Memories) Add(ctx context.Context, by deck.Principal, wanted deck.NewMemory) (added deck.AddedMemory, err error) {
	added.Memory = deck.Memory{
		Text: strings.TrimSpace(wanted.Text), By: by.Name, Role: by.Role, Task: by.Task, CreatedAt: time.Now().UTC().Truncate(time.Millisecond),
	}
	if added.Tags, err = cleanTags(wanted.Tags); err == nil {
		err = checkText(added.Text)
	}
	if err == nil {
		added.Repo, err = m.repoFor(ctx, by, wanted.Repo)
	}
	if err != nil {
		return added, err
	}
	m.writing.Lock()
	defer m.writing.Unlock()
	if added.Similar, err = m.similar(ctx, added.Memory); err != nil {
		return added, err
	}
	for i, other := range added.Similar {
		if other.Text == added.Text && other.Repo == added.Repo && slices.Equal(other.Tags, added.Tags) {
			return deck.AddedMemory{Memory: other, Known: true, Similar: slices.Delete(added.Similar, i, i+1)}, nil
		}
	}
	if err = m.checkRoom(ctx, by.Task); err == nil {
		added.ID, err = m.Store.AddMemory(ctx, added.Memory, postings(added.Memory))
	}
	if err == nil {
		m.Changed(ctx, deck.TaskEvent{Kind: "memory.added", Task: by.Task, By: by.Name, Text: "memory " + added.ID})
	}
	return added, err
}

func checkText(text string) error {
	switch {
	case len(text) > deck.MaxMemoryBytes:
		return deck.Errorf(deck.TooLarge, "a memory has at most %d bytes and this one has %d; keep one fact in each", deck.MaxMemoryBytes, len(text))
	case strings.ContainsRune(text, 0) || !utf8.ValidString(text):
		return deck.Errorf(deck.Invalid, "the memory is not text: it holds a NUL or is not UTF-8")
	case len(split(text)) == 0:
		return deck.Errorf(deck.Invalid, "a memory needs a word by which it can be found")
	}
	return nil
}

// cleanTags also splits at commas, so that each tag can be asked for.
func cleanTags(given []string) ([]string, error) {
	tags := []string{}
	for tag := range strings.SplitSeq(strings.Join(given, ","), ",") {
		switch tag = strings.TrimSpace(tag); {
		case len(tag) > maxTagBytes || tag != deck.Line(tag, maxTagBytes) || strings.ContainsRune(tag, 0) || !utf8.ValidString(tag):
			return nil, deck.Errorf(deck.Invalid, "a tag is one line of text, of at most %d bytes", maxTagBytes)
		case tag == "" || slices.ContainsFunc(tags, func(other string) bool { return words.Fold(other) == words.Fold(tag) }):
		case len(tags) == deck.MaxMemoryTags:
			return nil, deck.Errorf(deck.TooLarge, "a memory has at most %d tags", deck.MaxMemoryTags)
		default:
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

// repoFor keeps what a worker has read in one repository from the workers of the others.
func (m *Memories) repoFor(ctx context.Context, by deck.Principal, dir string) (string, error) {
	if by.Task != "" {
		if own, err := m.Store.Task(ctx, by.Task); err != nil || own.Repo != "" {
			return own.Repo, err
		}
	}
	return m.RepoOf(ctx, dir)
}

// RepoOf returns the repository that holds a folder, or none for none.
func (m *Memories) RepoOf(ctx context.Context, dir string) (string, error) {
	switch {
	case dir == "":
		return "", nil
	case !filepath.IsAbs(dir) || len(dir) > deck.PathLimit:
		return "", deck.Errorf(deck.Invalid, "name the repository by an absolute path")
	}
	return m.Locate(ctx, dir)
}

func (m *Memories) checkRoom(ctx context.Context, task string) error {
	lists, err := m.Store.Postings(ctx, []string{everyMemory, taskTerm(task)})
	switch {
	case len(lists[everyMemory]) >= deck.MaxMemories:
		return deck.Errorf(deck.TooMany, "there are %d memories already; remove some first", deck.MaxMemories)
	case len(lists[taskTerm(task)]) >= deck.MaxTaskMemories:
		return deck.Errorf(deck.TooMany, "task %s has added its %d memories already", task, deck.MaxTaskMemories)
	}
	return err
}

// Remove forgets a memory.
func (m *Memories) Remove(ctx context.Context, by deck.Principal, id string) (deck.Memory, error) {
	m.writing.Lock()
	defer m.writing.Unlock()
	number, _ := strconv.Atoi(strings.TrimPrefix(id, "#")) // No memory has the number 0.
	found, err := m.Store.Memories(ctx, []int{number})
	if len(found) == 0 {
		return deck.Memory{}, cmp.Or(err, deck.Errorf(deck.NotFound, "no memory has the id %q", deck.Line(id, deck.NameLimit)))
	}
	if err = m.Store.RemoveMemory(ctx, number, postings(found[0])); err == nil {
		m.Changed(ctx, deck.TaskEvent{Kind: "memory.removed", By: by.Name, Text: "memory " + found[0].ID})
	}
	return found[0], err
}
