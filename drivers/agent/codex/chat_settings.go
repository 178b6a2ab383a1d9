package codex

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

// Codex's own permission profiles.
const readOnly, workspace, fullAccess = ":read-only", ":workspace", ":danger-full-access"

const planMode, onRequest, byUser = "plan", "on-request", "user"

// preset is a mode of a chat.
type preset struct {
	deck.Mode
	profile   string
	approvals any // a word, or an object in the user's own settings
	reviewer  string
}

// presets are those of /permissions in Codex's terminal, and plan.
var presets = []preset{
	{deck.Mode{Name: "read-only", Label: "reads, and asks before it edits or goes online"}, readOnly, onRequest, byUser},
	{deck.Mode{Name: "ask", Label: "edits and runs in its folders, and asks to go beyond them or online"}, workspace, onRequest, byUser},
	{deck.Mode{Name: "auto-review", Label: "as ask, but a model approves what it finds safe"}, workspace, onRequest, "auto_review"},
	{deck.Mode{Name: "full-access", Label: "edits any file and goes online, and never asks"}, fullAccess, "never", byUser},
	{deck.Mode{Name: planMode, Label: "only reads, and proposes a plan"}, readOnly, onRequest, byUser},
}

// name is that of the preset with these permissions, or else says what they are.
func (p preset) name() string {
	approvals, _ := p.approvals.(string)
	for _, known := range presets {
		if known.profile == p.profile && known.approvals == approvals && known.reviewer == p.reviewer {
			return known.Name
		}
	}
	return cmp.Or(approvals, "granular") + ", " + strings.TrimPrefix(p.profile, ":")
}

// profiles are keyed by the sandbox's name in the protocol, and in config.toml.
var profiles = map[string]string{
	"readOnly": readOnly, "workspaceWrite": workspace, "dangerFullAccess": fullAccess,
	"read-only": readOnly, "workspace-write": workspace, "danger-full-access": fullAccess,
}

// loadedThread is the reply to a thread's start, resumption or fork.
type loadedThread struct {
	Thread                  appserver.Thread
	Model, ReasoningEffort  string
	ApprovalPolicy          any
	ApprovalsReviewer       string
	Sandbox                 struct{ Type string }
	ActivePermissionProfile struct{ ID string }
	CollaborationMode       struct{ Mode string }
}

func (l loadedThread) settings() deck.Facts {
	profile := cmp.Or(l.ActivePermissionProfile.ID, profiles[l.Sandbox.Type], l.Sandbox.Type)
	mode := preset{profile: profile, approvals: l.ApprovalPolicy, reviewer: l.ApprovalsReviewer}.name()
	if l.CollaborationMode.Mode == planMode {
		mode = planMode
	}
	return deck.Facts{Model: l.Model, Effort: l.ReasoningEffort, Mode: mode}
}

// usualSettings are the user's for a folder, from all of Codex's layers.
type usualSettings struct {
	Model     string
	Provider  string              `json:"model_provider"`
	Effort    string              `json:"model_reasoning_effort"`
	Approvals any                 `json:"approval_policy"`
	Reviewer  string              `json:"approvals_reviewer"`
	Sandbox   string              `json:"sandbox_mode"`
	Profile   string              `json:"default_permissions"`
	Servers   map[string]struct{} `json:"mcp_servers"`
	Workspace struct {
		Roots []string `json:"writable_roots"`
	} `json:"sandbox_workspace_write"`
}

func askConfig(ctx context.Context, conn *appserver.Conn, dir string) (usualSettings, error) {
	var read struct{ Config usualSettings }
	err := conn.Call(ctx, "config/read", object{"cwd": dir}, &read)
	return read.Config, err
}

func (u usualSettings) provider() string { return cmp.Or(u.Provider, "openai") }

// preset is the strictest where the user has set no sandbox.
func (u usualSettings) preset() preset {
	p := preset{profile: cmp.Or(u.Profile, profiles[u.Sandbox], readOnly), approvals: u.Approvals, reviewer: cmp.Or(u.Reviewer, byUser)}
	if p.approvals == nil {
		p.approvals = onRequest
	}
	p.Name = p.name()
	return p
}

// apply changes what differs from the last choice. A choice that is taken back returns to the user's own settings.
func (p *chat) apply(ctx context.Context, conn *appserver.Conn, wanted deck.ChatSettings) error {
	was, now := p.chosen, p.now
	if wanted.Model == was.Model && wanted.Effort == was.Effort && wanted.Mode == was.Mode {
		return nil
	}
	usual, models, err := askModels(ctx, conn, p.order.Dir)
	if err != nil {
		return err
	}
	if wanted.Model != was.Model {
		now.Model = cmp.Or(wanted.Model, usual.Model, now.Model)
	}
	if wanted.Effort != was.Effort || now.Model != p.now.Model {
		now.Effort = cmp.Or(wanted.Effort, usual.effortFor(now.Model, models))
	}
	params := object{"threadId": p.id}
	if wanted.Mode != was.Mode {
		mode := usual.preset()
		if i := slices.IndexFunc(presets, func(known preset) bool { return known.Name == wanted.Mode }); i >= 0 {
			mode = presets[i]
		} else if wanted.Mode != "" {
			return deck.Errorf(deck.Invalid, "codex has no mode %q; use read-only, ask, auto-review, full-access or plan", wanted.Mode)
		}
		now.Mode, params["permissions"], params["approvalPolicy"], params["approvalsReviewer"] = mode.Name, mode.profile, mode.approvals, mode.reviewer
	}
	way := "default"
	if now.Mode == planMode {
		way = planMode
	}
	params["collaborationMode"] = collaboration(way, now.Model, now.Effort)
	if err = conn.Call(ctx, "thread/settings/update", params, nil); err == nil {
		p.chosen, p.now = wanted, now
	}
	return err
}
