package boardsim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The fields of a frame.
const (
	Hello     = 10
	Welcome   = 11
	Ping      = 12
	Pong      = 13
	Subscribe = 14
	Begin     = 20
	Changed   = 21
	Removed   = 22
	End       = 23
	Limits    = 25
	Answer    = 30
	Focus     = 31
	Interrupt = 32
	GetState  = 42
	Send      = 48
	Reply     = 50
)

// schema has each message's fields as NUMBER:NAME:BUFFER. A buffer holds a text with its NUL, or a list's items.
var schema = map[string]string{
	"": "1:seq 10:hello 11:welcome 12:ping 13:pong 14:subscribe 20:snapshotBegin 21:agentChanged 22:agentRemoved 23:snapshotEnd 25:limits " +
		"30:answer 31:focus 32:interrupt 34:move 42:getState 48:sendPrompt 50:result",
	"hello":         "1:protocol 2:boardId:40 3:type:32 4:firmware:24 5:display 6:inputs:4 7:maxFrame",
	"display":       "1:width 2:height",
	"welcome":       "1:protocol 2:serverName:48 3:serverVersion:24 4:deviceName:40 5:scope 6:approved 7:certSerial:40",
	"ping":          "1:timeMs",
	"pong":          "1:timeMs",
	"subscribe":     "1:firstSlot 2:slotCount 3:fields",
	"snapshotBegin": "1:server 2:agentCount",
	"server":        "1:name:48 2:version:24 3:timeMs",
	"agentChanged":  "1:agent",
	"agentRemoved":  "1:id:12",
	"agent": "1:id:12 2:slot 3:title:64 4:aiTitle:96 6:status 8:cwd:128 9:folder:48 10:branch:48 11:model:40 12:modelLabel:24 13:effort:12 " +
		"14:activity 16:waiting 17:error:128 29:subagents:6 36:attentionSlot",
	"activity":   "1:tool:24 2:detail:128",
	"subagents":  "1:id:12 2:title:64",
	"waiting":    "1:id:16 2:kind 3:title:96 4:detail:512 5:context:96 6:options:6",
	"options":    "1:key:8 2:label:96 3:primary",
	"limits":     "1:sets:4",
	"sets":       "5:windows:4",
	"windows":    "1:label:16 2:used",
	"answer":     "1:agentId:12 2:promptId:16 3:key:8",
	"focus":      "1:agentId:12",
	"interrupt":  "1:agentId:12",
	"sendPrompt": "1:agentId:12 2:text:384 4:mode",
	"result":     "1:code 2:error:96",
}

var enums = map[string][]string{
	"scope":  {"", "SCOPE_VIEW", "SCOPE_ACT", "SCOPE_ADMIN"},
	"status": {"", "STATUS_STARTING", "STATUS_RUNNING", "STATUS_WAITING", "STATUS_IDLE", "STATUS_ERROR", "STATUS_EXITED"},
	"kind":   {"", "PROMPT_PERMISSION", "PROMPT_QUESTION", "PROMPT_INPUT"},
}

func eachField(message string, visit func(number int, name string, buffer int)) {
	for field := range strings.FieldsSeq(schema[message]) {
		parts := strings.Split(field+":0", ":")
		number, _ := strconv.Atoi(parts[0])
		buffer, _ := strconv.Atoi(parts[2])
		visit(number, parts[1], buffer)
	}
}

// overflows lists what a board's fixed buffers cannot hold. Real boards drop such a frame whole.
func (m Message) overflows(message string) (faults []string) {
	eachField(message, func(number int, name string, buffer int) {
		if schema[name] == "" {
			if text := m.Text(number); buffer > 0 && (len(text) >= buffer || !utf8.ValidString(text) || strings.Contains(text, "\x00")) {
				faults = append(faults, fmt.Sprintf("%s.%s cannot hold %q", message, name, text))
			}
			return
		}
		if len(m[number]) > max(buffer, 1) {
			faults = append(faults, "too many "+name)
		}
		for _, inner := range m.List(number) {
			faults = append(faults, inner.overflows(name)...)
		}
	})
	return faults
}

func (m Message) object(message string) map[string]any {
	object := map[string]any{}
	eachField(message, func(number int, name string, _ int) {
		for _, value := range m[number] {
			if inner, ok := value.(Message); ok {
				value = inner.object(name)
			} else if name == "inputs" {
				value = m[number]
			}
			object[name] = value
		}
	})
	return object
}

func (m Message) line() []byte {
	text, _ := json.Marshal(m.object(""))
	return append(text, "\r\n"...) // as Arduino's println ends one
}

func fromObject(message string, object map[string]any) Message {
	m := Message{}
	eachField(message, func(number int, name string, _ int) {
		values, listed := object[name].([]any)
		if !listed && object[name] != nil {
			values = []any{object[name]}
		}
		for _, value := range values {
			switch v := value.(type) {
			case map[string]any:
				value = fromObject(name, v)
			case float64:
				value = int(v)
			case bool:
				value = 1
			case string:
				if enums[name] != nil {
					value = slices.Index(enums[name], v)
				} else if name == "timeMs" {
					value, _ = strconv.Atoi(v)
				}
			}
			m[number] = append(m[number], value)
		}
	})
	return m
}
