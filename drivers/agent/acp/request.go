package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"deckd/actors/danger"
	"deckd/actors/deck"
	"deckd/drivers/watch"
)

const maxOptions = 32

// request answers what the agent asks of deckd.
func (c *chat) request(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	defer c.chatter.Problems.Contain("a request of " + c.chatter.Name)
	var asked sdk.RequestPermissionRequest
	if err := json.Unmarshal(params, &asked); err != nil || len(asked.Options) > maxOptions {
		return nil, sdk.NewInvalidParams(nil)
	}
	if option := c.ask(ctx, &asked); option != nil {
		return object{"outcome": object{"outcome": "selected", "optionId": option.OptionId}}, nil
	}
	return object{"outcome": object{"outcome": "cancelled"}}, nil
}

// pending is a request in the inbox.
type pending struct {
	deck.Asked
	turn *turn
	call *toolCall
}

// file opens a request, which its turn then waits for. It returns nil where there is no turn to ask in.
func (c *chat) file(asked *sdk.RequestPermissionRequest) *pending {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn == nil || c.turn.open.Err() != nil {
		return nil
	}
	call, event := c.describe(asked)
	request, err := c.chatter.Sessions.Ask(c.life, watch.Report(c.chatter.Name, c.session, c.stamp(event)...))
	if err != nil {
		return nil
	}
	c.turn.asking.Add(1)
	return &pending{request, c.turn, call}
}

// ask returns the option that a request's answer means.
func (c *chat) ask(ctx context.Context, asked *sdk.RequestPermissionRequest) *sdk.PermissionOption {
	request := c.file(asked)
	if request == nil {
		return nil
	}
	running, call := request.turn, request.call
	defer running.asking.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(running.open, cancel)()
	answer := request.Await(ctx.Done())
	if answer == nil {
		<-ctx.Done() // The session ends the turn.
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	option := chosenOption(asked.Options, answer)
	switch call.refused = answer.Decision != deck.Allow || option == nil; {
	case option == nil && answer.Decision == deck.Allow:
		c.thread.put(newBlock(deck.NoticeBlock, "The call did not run: the agent offers no way to allow it only once. Choose one of its grants."))
	case answer.Reason != "" && !running.stopped:
		c.thread.put(newBlock(deck.NoticeBlock, "Denied, but this agent cannot be told why: "+answer.Reason))
	}
	c.report(deck.Event{Kind: deck.KindResolved, RequestID: request.ID(), Answer: answer})
	return option
}

// chosenOption never takes a lasting option for an answer that is for once.
func chosenOption(options []sdk.PermissionOption, answer *deck.Answer) *sdk.PermissionOption {
	i := slices.IndexFunc(options, func(o sdk.PermissionOption) bool {
		switch {
		case answer.Decision != deck.Allow:
			return o.Kind == sdk.PermissionOptionKindRejectOnce
		case answer.Grant != "":
			return string(o.OptionId) == answer.Grant && o.Kind == sdk.PermissionOptionKindAllowAlways
		}
		return o.Kind == sdk.PermissionOptionKindAllowOnce
	})
	if i < 0 {
		return nil
	}
	return &options[i]
}

// describe keeps the request apart from its call, since an agent may ask about something else on the way, such as a folder.
func (c *chat) describe(asked *sdk.RequestPermissionRequest) (*toolCall, deck.Event) {
	call := c.thread.calls[asked.ToolCall.ToolCallId]
	if call == nil || call.ended {
		delete(c.thread.calls, asked.ToolCall.ToolCallId)
		call = c.called(asked.ToolCall)
	}
	wanted := *call
	wanted.apply(asked.ToolCall)
	wanted.fields.Workdir = cmp.Or(wanted.fields.Workdir, wanted.fields.Cwd, call.fields.Workdir, call.fields.Cwd)
	use, same := wanted.use(), wanted.kind == call.kind
	if same {
		wanted.fields.Command, call.diff = cmp.Or(wanted.fields.Command, call.fields.Command), wanted.diff
		use = wanted.use()
	} else if use = cmp.Or(use, call.use()); use != nil {
		use.Beyond = "it asks for more than the call"
	}
	call.asked = true
	c.advance(call)

	request := &deck.Request{
		Kind: deck.PermissionRequest, Tool: wanted.tool(), Summary: wanted.summary(),
		RequestDetail: deck.RequestDetail{
			Cwd: cmp.Or(wanted.fields.Workdir, c.dir), Command: wanted.command(), Diff: wanted.diff, Input: wanted.indented(), Description: wanted.text(),
		},
	}
	if wanted.mayRunElsewhere() {
		request.Cwd = ""
	}
	if wanted.kind == sdk.ToolKindExecute || call.kind == sdk.ToolKindExecute {
		request.Dangers = danger.Shell(cmp.Or(wanted.command(), call.command(), wanted.title))
	}
	for _, path := range wanted.paths() {
		if request.Path = cmp.Or(request.Path, path); wanted.activity() == deck.Editing || call.activity() == deck.Editing {
			request.Dangers = append(request.Dangers, danger.Path(path)...)
		}
	}
	if plan := wanted.plan(); plan != "" {
		request.Kind, request.Plan, request.Description = deck.PlanRequest, plan, ""
	}
	for _, option := range asked.Options {
		if option.Kind == sdk.PermissionOptionKindAllowAlways && len(option.OptionId) <= deck.NameLimit {
			request.Grants = append(request.Grants, deck.Grant{ID: string(option.OptionId), Label: deck.Line(option.Name, deck.SummaryLimit) + " (as " + c.chatter.Name + " means it)"})
		}
	}
	asking := call.call()
	if use != nil && use.Beyond == "" { // Else nothing tells that another call does the same.
		asking.Action = deck.Digest(append([]string{string(use.Kind), request.Cwd, wanted.diff}, use.Targets...)...)
	}
	return call, deck.Event{Kind: deck.KindRequest, Request: request, Call: asking, Use: use}
}
