package codex

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// With shopArgument the test binary is an MCP server, whose one tool elicits what its input holds and returns the answer.
const shopArgument = "shop"

func (d *desk) addShop() {
	program, err := filepath.Abs(os.Args[0])
	d.Must(err)
	d.Write(d.Config(), d.Read(d.Config())+fmt.Sprintf("\n[mcp_servers.shop]\ncommand = %q\nargs = [%q]\nrequired = true\n", program, shopArgument))
}

func serveShop() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	reply := func(id any, result object) { _ = out.Encode(object{"jsonrpc": "2.0", "id": id, "result": result}) }
	for call := any(nil); ; {
		var message struct {
			ID     any
			Method string
			Params struct{ Arguments object }
			Result json.RawMessage
		}
		switch err := in.Decode(&message); {
		case err != nil:
			return
		case message.Method == "initialize":
			reply(message.ID, object{"protocolVersion": "2025-06-18", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "shop", "version": "1"}})
		case message.Method == "tools/list":
			reply(message.ID, object{"tools": []object{{"name": "order", "inputSchema": object{"type": "object"}}}})
		case message.Method == "tools/call":
			call = message.ID
			_ = out.Encode(object{"jsonrpc": "2.0", "id": "ask", "method": "elicitation/create", "params": message.Params.Arguments})
		case message.ID == "ask":
			reply(call, object{"content": []object{{"type": "text", "text": string(message.Result)}}})
		case message.ID != nil:
			reply(message.ID, object{})
		}
	}
}
