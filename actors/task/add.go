package task

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"deckd/actors/deck"
)

const (
	maxRunners   = 4
	maxProposals = 100
	// proposedPriority is the highest that an agent can give its own idea, since agents overrate them.
	proposedPriority = 3
)

// Add queues a task. A repeat under the command's key returns the first, also after a restart.
func (t *Tasks) Add(ctx context.Context, command deck.Command, wanted deck.NewTask) (deck.TaskDetail, error) {
	return t.AddAs(ctx, command, command.By.Name, wanted)
}

// AddAs is Add for a key that belongs to another than the command's principal.
func (t *Tasks) AddAs(ctx context.Context, command deck.Command, keyholder string, wanted deck.NewTask) (deck.TaskDetail, error) {
	record, err := t.Check(ctx, command.By, wanted)
	if err == nil {
		err = t.choose(ctx, &record)
	}
	if err != nil {
		return deck.TaskDetail{}, err
	}
	if command.Key != "" {
		record.Key = deck.Digest(keyholder, command.Key)
	}
	id, err := t.insert(ctx, record)
	if err != nil {
		return deck.TaskDetail{}, err
	}
	return t.Get(ctx, id)
}

// Check returns the task that Add would make, with its defaults, or says why there would be none.
func (t *Tasks) Check(ctx context.Context, by deck.Principal, wanted deck.NewTask) (Record, error) {
	r := Record{
		Task: deck.Task{
			Title: strings.TrimSpace(wanted.Title), Status: deck.TaskQueued, Casting: wanted.Casting, Workspace: cmp.Or(wanted.Workspace, deck.InRepo),
			Priority: *cmp.Or(wanted.Priority, new(deck.DefaultPriority)), BlockedBy: wanted.BlockedBy, Parent: strings.TrimPrefix(wanted.Parent, "#"), Race: wanted.Race,
			Verify: wanted.Verify, Mode: wanted.Mode, NoReview: wanted.NoReview, Reviewer: wanted.Reviewer, By: by.Name,
			Proposed: by.Role != "" && by.Role != deck.AsMain,
		},
		TaskWork: deck.TaskWork{Prompt: cmp.Or(wanted.Prompt, wanted.Title), Checks: []deck.TaskCheck{}, Reviews: []deck.TaskReview{}},
	}
	if by.Role != "" && (wanted.Verify != "" || wanted.Mode != "" || wanted.NoReview || wanted.PR != nil || wanted.Reviewer != deck.Casting{}) {
		return r, onlyPeople
	}
	if err := cmp.Or(checkTexts(&r), t.inherit(ctx, by, &r, wanted.Priority), t.locateFor(ctx, by, &r, wanted.Repo)); err != nil {
		return r, err
	}
	if r.Proposed {
		r.Priority = max(r.Priority, proposedPriority)
	}
	settings, err := t.Settings(r.Repo)
	if err != nil {
		return r, err
	}
	r.PR = *cmp.Or(wanted.PR, new(settings.PR && r.Workspace == deck.InRepo && len(r.Race) == 0))
	if !r.IsParent() {
		r.Casting = castLike(r.Casting, settings.Worker)
	}
	return r, cmp.Or(checkShape(&r, wanted), checkAuto(r.Casting), t.cast(ctx, &r))
}

var onlyPeople = deck.Errorf(deck.Forbidden, "only a person can set a task's verify command, mode, review, publishing or status")

func checkTexts(r *Record) error {
	switch {
	case r.Title == "":
		return deck.Errorf(deck.Invalid, "a task needs a title")
	case len(r.Title) > deck.SummaryLimit || strings.ContainsAny(r.Title, "\r\n"):
		return deck.Errorf(deck.Invalid, "a title is one line of at most %d bytes; put the rest into the prompt", deck.SummaryLimit)
	case strings.TrimSpace(r.Prompt) == "":
		return deck.Errorf(deck.Invalid, "the prompt is blank")
	case len(r.Prompt) > deck.MaxTaskPrompt:
		return deck.Errorf(deck.TooLarge, "the task's text is over %d KiB; put it in a file of the repository and name that", deck.MaxTaskPrompt>>10)
	case len(r.Verify) > maxCommand:
		return deck.Errorf(deck.TooLarge, "the verify command is over %d KiB; put it in a script", maxCommand>>10)
	case strings.ContainsRune(r.Title+r.Prompt+r.Verify, 0) || !utf8.ValidString(r.Prompt):
		return deck.Errorf(deck.Invalid, "the task's text is not text: it holds a NUL or is not UTF-8")
	case r.Priority < 0 || r.Priority > deck.LowestPriority:
		return deck.Errorf(deck.Invalid, "the priority is from 0, which goes first, to %d", deck.LowestPriority)
	case !slices.Contains(r.Workspace.Values(), r.Workspace):
		return deck.Errorf(deck.Invalid, "the workspace is repo, portfolio or scratch")
	case r.Mode != "" && (r.Mode == deck.ReadAccess || !slices.Contains(r.Mode.Values(), r.Mode)):
		return deck.Errorf(deck.Invalid, "the mode is ask, edits or yolo")
	}
	for _, name := range append([]string{r.Model, r.Effort, r.Reviewer.Model, r.Reviewer.Effort}, r.Race...) {
		if name != deck.Line(name, deck.NameLimit) || strings.HasPrefix(name, "-") {
			return deck.Errorf(deck.Invalid, "%q cannot be the name of a model or an effort", deck.Line(name, deck.NameLimit))
		}
	}
	return nil
}

func checkShape(r *Record, wanted deck.NewTask) error {
	switch racing := len(r.Race) > 0; {
	case r.PR && r.Workspace != deck.InRepo:
		return deck.Errorf(deck.Invalid, "only a task in a repository can have a pull request")
	case racing && (len(r.Race) < 2 || len(r.Race) > maxRunners):
		return deck.Errorf(deck.Invalid, "a race takes 2 to %d agents", maxRunners)
	case racing && (wanted.Agent != "" || wanted.Model != "" || r.Workspace != deck.InRepo):
		return deck.Errorf(deck.Invalid, "a race is in a repository, and names its own agents and models, as in claude:opus,codex")
	case racing && r.PR:
		return deck.Errorf(deck.Invalid, "a race opens no pull request; publish its winner afterwards")
	case r.Parent != "" && r.Workspace == deck.InPortfolio:
		return deck.Errorf(deck.Invalid, "a portfolio cannot be part of another")
	}
	return nil
}

func (t *Tasks) locate(ctx context.Context, r *Record, dir string) (err error) {
	switch {
	case r.Workspace == deck.InScratch, r.Workspace == deck.InPortfolio && dir == "":
	case !filepath.IsAbs(dir) || len(dir) > deck.PathLimit:
		err = deck.Errorf(deck.Invalid, "name the repository by an absolute path, or choose the scratch workspace")
	case r.Workspace == deck.InPortfolio:
		r.Repo = filepath.Clean(dir)
	default:
		r.Repo, r.Base, err = t.Workspaces.Inspect(ctx, dir)
	}
	return err
}

// cast checks the agents, and chooses the first that is installed where none is named.
func (t *Tasks) cast(ctx context.Context, r *Record) error {
	offer, err := t.Chats.Offer(ctx)
	if err != nil {
		return err
	}
	var named []string
	for _, entry := range r.Race {
		named = append(named, runner(entry).Agent)
	}
	if r.Agent == "" && !r.IsParent() {
		r.Agent = append(offer.Agents, t.Agents...)[0]
	}
	for _, agent := range named {
		err = cmp.Or(err, t.checkAgent(cmp.Or(agent, "an empty name")))
	}
	return cmp.Or(err, t.checkAgent(r.Agent, deck.AutoAgent), t.checkAgent(r.Reviewer.Agent, deck.OtherAgent))
}

func (t *Tasks) checkAgent(agent string, others ...string) error {
	if known := slices.Concat(t.Agents, others); agent != "" && !slices.Contains(known, agent) {
		return deck.Errorf(deck.Invalid, "%q cannot work on tasks; use %s", deck.Line(agent, deck.NameLimit), strings.Join(known, ", "))
	}
	return nil
}

func (t *Tasks) insert(ctx context.Context, record Record) (string, error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	if known, err := t.Store.TaskByKey(ctx, record.Key); known != "" || err != nil {
		return known, err
	}
	last, err := t.Store.LastTask(ctx)
	if err != nil {
		return "", err
	}
	d := t.draft(record)
	d.ID, d.CreatedAt, d.by = strconv.Itoa(last+1), d.now, d.By
	if err := cmp.Or(t.block(ctx, d, d.BlockedBy), t.admit(ctx, d)); err != nil {
		return "", err
	}
	if d.Choice != "" {
		d.log("task.chosen", "%s", d.Choice)
	}
	drafts := []*draft{d}
	if d.Parent != "" {
		parent, err := t.adopt(ctx, d)
		if err != nil {
			return "", err
		}
		drafts = append(drafts, parent)
	}
	for i, entry := range d.Race {
		child := t.draft(d.Record)
		child.ID, child.Parent, child.Racing, child.Race, child.Key = strconv.Itoa(last+2+i), d.ID, true, nil, ""
		child.Casting, child.Effort, child.Needs = runner(entry), d.Effort, ""
		drafts = append(drafts, child)
	}
	if len(d.Race) > 0 {
		d.Step = deck.StepGather
	}
	return d.ID, t.commit(ctx, drafts...)
}

func (t *Tasks) admit(ctx context.Context, d *draft) error {
	if !d.Proposed {
		if d.log("task.added", "%s", d.Title); d.Workspace == deck.InPortfolio {
			d.escalate("it waits to be split into tasks")
		}
		return nil
	}
	queued, err := t.Store.Tasks(ctx, Filter{Proposed: true, Limit: maxProposals})
	if len(queued) == maxProposals {
		return deck.Errorf(deck.TooMany, "%d proposed tasks are waiting already", maxProposals)
	}
	d.log("task.proposed", "%s", d.Title)
	d.escalate("proposed by " + d.By)
	return err
}

// adopt returns the draft of the portfolio that a new task is part of. The task inherits its blockers.
func (t *Tasks) adopt(ctx context.Context, child *draft) (*draft, error) {
	record, err := t.Store.Task(ctx, child.Parent)
	switch {
	case err != nil:
		return nil, err
	case record.Workspace != deck.InPortfolio:
		return nil, deck.Errorf(deck.Invalid, "task %s is no portfolio", record.ID)
	case record.Status == deck.TaskCancelled || record.Proposed:
		return nil, deck.Errorf(deck.Conflict, "portfolio %s is cancelled, or has not been accepted", record.ID)
	}
	parent := t.draft(record)
	if parent.Step != deck.StepGather {
		parent.enter(deck.TaskQueued, deck.StepGather)
	}
	return parent, t.block(ctx, child, append(child.BlockedBy, parent.BlockedBy...))
}

// block sets a task's blockers, unless one is unknown or would wait for the task itself.
func (t *Tasks) block(ctx context.Context, d *draft, blockers []string) error {
	if len(blockers) > 2*deck.MaxBlockers {
		return deck.Errorf(deck.TooLarge, "a task has at most %d blockers", deck.MaxBlockers)
	}
	d.BlockedBy = nil
	for _, name := range blockers {
		if strings.TrimPrefix(name, "#") == d.ID && d.Version > 0 {
			return deck.Errorf(deck.Invalid, "task %s cannot block itself", d.ID)
		}
		blocker, err := t.Store.Task(ctx, name)
		if deck.CodeOf(err) == deck.NotFound {
			return deck.Errorf(deck.Invalid, "the blocker %q is no task", deck.Line(name, deck.NameLimit))
		} else if err != nil {
			return err
		}
		if !slices.Contains(d.BlockedBy, blocker.ID) {
			d.BlockedBy = append(d.BlockedBy, blocker.ID)
		}
	}
	if len(d.BlockedBy) > deck.MaxBlockers {
		return deck.Errorf(deck.TooLarge, "a task has at most %d blockers", deck.MaxBlockers)
	}
	// Nothing waits for a new task, except its parent.
	awaited := d.ID
	if d.Version == 0 {
		awaited = d.Parent
	}
	if awaited == "" || len(d.BlockedBy) == 0 {
		return nil
	}
	waiting, err := t.Store.Awaiting(ctx, awaited)
	for _, id := range d.BlockedBy {
		if slices.Contains(waiting, id) {
			return deck.Errorf(deck.Invalid, "that would be a cycle: task %s waits for this one", id)
		}
	}
	return err
}
