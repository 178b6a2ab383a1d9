package server

import (
	"net/http"

	"deckd/actors/deck"
	"deckd/actors/orchestrator"
	"deckd/api/ops"
)

func (r *run) routeOrchestrator() {
	read(r, ops.GetOrchestrator, r.Orchestrator.Status)
	handle(r, ops.StartOrchestrator, func(c *call, in deck.Casting) (deck.Orchestrator, error) {
		started, err := r.Orchestrator.Start(c.ctx, c.Command, in)
		c.target, c.detail = started.Session, describe(in)
		return started, err
	})
	handle(r, ops.StopOrchestrator, func(c *call, _ ops.None) (deck.Orchestrator, error) {
		c.target = r.Orchestrator.Status().Session
		return deck.Orchestrator{}, r.Orchestrator.Stop(c.ctx, c.Command)
	})
	handle(r, ops.MessageWorker, func(c *call, in ops.TaskMessage) (deck.Message, error) {
		c.detail = deck.Line(in.Text, deck.SummaryLimit)
		return r.Orchestrator.Message(c.ctx, c.Command, in.ID, in.Text)
	})
	handle(r, ops.EscalateTask, func(c *call, in ops.TaskEscalation) (deck.TaskDetail, error) {
		c.detail = deck.Line(in.Reason, deck.SummaryLimit)
		return r.Orchestrator.Escalate(c.ctx, c.Command, in.ID, in.Reason)
	})
	handle(r, ops.ListRepositories, func(c *call, in ops.RepositoryQuery) ([]string, error) {
		if c.conn.hub != nil {
			folders, err := r.taskFolders(c.ctx, c)
			return append([]string{}, sharedFolders(c.terms(), r.Dispatcher.Roots(folders))...), err
		}
		return r.Orchestrator.Repositories(c.ctx, in.Task)
	})
	handle(r, ops.GetMyTask, func(c *call, _ ops.None) (deck.TaskDetail, error) { return r.Tasks.Get(c.ctx, c.By.Task) })
	handle(r, ops.DiffMyTask, func(c *call, in ops.MyDiffQuery) (deck.TaskDiff, error) {
		return r.Tasks.Diff(c.ctx, c.By.Task, in.Stat)
	})
}

// rationed holds each change by the orchestrator to its allowance. It can always escalate.
func (r *run) rationed(c *call, op *ops.Spec, serve func() error) error {
	if c.By.Role != deck.AsMain || op.Method == http.MethodGet || op == ops.EscalateTask.Spec {
		return serve()
	}
	action := orchestrator.Action{Spawns: op == ops.StartTask.Spec}
	switch op {
	case ops.StartTask.Spec, ops.RequeueTask.Spec, ops.ResumeTask.Spec, ops.ReviewTask.Spec, ops.MessageWorker.Spec:
		action.Tries = c.target
	}
	return r.Orchestrator.Spend(c.ctx, action, serve)
}
