package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/deck"
	"deckd/actors/grant"
	"deckd/api/ops"
	"deckd/config/build"
)

// JSON-RPC's error codes.
const (
	rpcParseError     = -32700
	rpcInvalidRequest = -32600
	rpcUnknownMethod  = -32601
	rpcInvalidParams  = -32602
)

// mcpVersions are those that deckd speaks, the newest first. A later client falls back to one of them.
func mcpVersions() []string { return []string{"2025-11-25", "2025-06-18", "2025-03-26"} }

const assistantTools = `{"tools": [
{"name": "list_briefings", "title": "List briefings", "description": "List the briefings that the user has shared with you from deckd, oldest first.",
 "inputSchema": {"type": "object", "properties": {}}, "annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false}},
{"name": "read_briefing", "title": "Read a briefing", "description": "Read the whole text of one briefing.",
 "inputSchema": {"type": "object", "properties": {"id": {"type": "string", "description": "From list_briefings."}}, "required": ["id"]},
 "annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false}},
{"name": "leave_reply", "title": "Leave a reply", "description": "Leave a text for the user to read in deckd. It runs nothing and reaches no coding agent.",
 "inputSchema": {"type": "object", "properties": {"text": {"type": "string", "description": "Plain text, at most 32 KiB."},
  "briefing": {"type": "string", "description": "The id of the briefing that it answers, if any."}}, "required": ["text"]},
 "annotations": {"readOnlyHint": false, "destructiveHint": false, "openWorldHint": false}}
]}`

type rpcMessage struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

func (m rpcMessage) answer(v visit, result any) error {
	return v.JSON(fiber.Map{"jsonrpc": "2.0", "id": m.ID, "result": result})
}

func (m rpcMessage) fail(v visit, status, code int, message string) error {
	return v.Status(status).JSON(fiber.Map{"jsonrpc": "2.0", "id": m.ID, "error": fiber.Map{"code": code, "message": message}})
}

// serveMCP is MCP's streamable HTTP transport with no session and no stream: one message in, one answer out.
func (r *run) serveMCP(v visit) error {
	token := ops.Bearer(v.Get(fiber.HeaderAuthorization))
	caller, err := r.Grants.Authenticate(v.ctx, v.issuer, token)
	if deck.CodeOf(err) == deck.Unauthorized {
		challenge := fmt.Sprintf("Bearer resource_metadata=%q, scope=%q", v.issuer+resourceMetadataPath+deck.AssistantPath, grant.Scope)
		if token != "" {
			challenge += `, error="invalid_token"`
		}
		v.Set(fiber.HeaderWWWAuthenticate, challenge)
		return v.Status(http.StatusUnauthorized).JSON(grant.Refusal{Code: "invalid_token", Description: err.Error()})
	} else if err != nil {
		return err
	}
	if conn := connOf(v.Ctx); conn.tls != nil {
		conn.tls.Vouch()
	}
	if v.Method() != fiber.MethodPost {
		return onlyMethod(v.Ctx, fiber.MethodPost)
	}
	var m rpcMessage
	body, version := v.Request().Body(), v.Get("Mcp-Protocol-Version")
	switch {
	case !json.Valid(body):
		return m.fail(v, http.StatusBadRequest, rpcParseError, "the body is not JSON")
	case json.Unmarshal(body, &m) != nil || m.Version != "2.0":
		return m.fail(v, http.StatusBadRequest, rpcInvalidRequest, "the body must be one JSON-RPC 2.0 message")
	case m.Method != "initialize" && version != "" && !slices.Contains(mcpVersions(), version):
		return m.fail(v, http.StatusBadRequest, rpcInvalidRequest, fmt.Sprint("deckd speaks the protocol versions ", mcpVersions()))
	case m.ID == nil || m.Method == "": // A notification or a response.
		v.Status(http.StatusAccepted)
		return nil
	}
	switch m.Method {
	case "initialize":
		return m.answer(v, introduce(m.Params))
	case "ping":
		return m.answer(v, struct{}{})
	case "tools/list":
		return m.answer(v, json.RawMessage(assistantTools))
	case "tools/call":
		return r.callTool(v, caller, m)
	}
	return m.fail(v, http.StatusOK, rpcUnknownMethod, "deckd has only tools")
}

func introduce(params json.RawMessage) fiber.Map {
	var asked struct{ ProtocolVersion string }
	if json.Unmarshal(params, &asked) != nil || !slices.Contains(mcpVersions(), asked.ProtocolVersion) {
		asked.ProtocolVersion = mcpVersions()[0]
	}
	return fiber.Map{
		"protocolVersion": asked.ProtocolVersion, "capabilities": fiber.Map{"tools": struct{}{}},
		"serverInfo":   fiber.Map{"name": "deckd", "version": build.Version},
		"instructions": "The user shares briefings with you here, and reads the replies that you leave. You cannot see or steer their coding agents.",
	}
}

func (r *run) callTool(v visit, caller grant.Record, m rpcMessage) error {
	var call struct {
		Name      string
		Arguments struct{ ID, Briefing, Text string }
	}
	if json.Unmarshal(m.Params, &call) != nil {
		return m.fail(v, http.StatusOK, rpcInvalidParams, "a call takes a tool's name and an object of arguments, which are strings")
	}
	var note deck.GrantNote
	var err error
	var text string
	switch call.Name {
	case "list_briefings":
		var list []byte
		list, err = json.Marshal(fiber.Map{"briefings": caller.Briefings})
		text = string(list)
	case "read_briefing":
		note, err = r.Grants.Briefing(v.ctx, caller, call.Arguments.ID)
		text = note.Text
	case "leave_reply":
		note, err = r.Grants.Reply(v.ctx, caller, call.Arguments.Briefing, call.Arguments.Text)
		text = "The reply is kept as " + note.ID + "."
	default:
		return m.fail(v, http.StatusOK, rpcInvalidParams, "no such tool; tools/list has them")
	}
	if err != nil && deck.CodeOf(err) == deck.Internal {
		return err
	} else if err != nil {
		text = err.Error()
	}
	return m.answer(v, fiber.Map{"content": []fiber.Map{{"type": "text", "text": text}}, "isError": err != nil})
}
