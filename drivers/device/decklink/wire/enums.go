package wire

import (
	"slices"
	"strings"
)

// enum is a number that JSON writes as a prefix and a word. Its words count from 0.
type enum interface{ words() (prefix, words string) }

// Input is something that a person presses or turns.
type Input int32

func (Input) words() (string, string) {
	return "INPUT_", "UNSPECIFIED BUTTON ENCODER TOUCH KNOB MOTION"
}

// Scope is what a board may do.
type Scope int32

func (Scope) words() (string, string) {
	return "SCOPE_", "UNSPECIFIED VIEW ACT ADMIN"
}

// The values of Scope.
const (
	ScopeView Scope = iota + 1
	ScopeAct
)

// Tool is an agent's program.
type Tool int32

func (Tool) words() (string, string) {
	return "TOOL_", "UNSPECIFIED CLAUDE CODEX GEMINI SHELL OPENCODE SIM"
}

// Status is an agent's state.
type Status int32

func (Status) words() (string, string) {
	return "STATUS_", "UNSPECIFIED STARTING RUNNING WAITING IDLE ERROR EXITED"
}

// The values of Status.
const (
	Starting Status = iota + 1
	Running
	Waiting
	Idle
	Errored
	Exited
)

// PromptKind says what a prompt asks for.
type PromptKind int32

func (PromptKind) words() (string, string) {
	return "PROMPT_", "UNSPECIFIED PERMISSION QUESTION INPUT"
}

// The values of PromptKind.
const (
	PermissionPrompt PromptKind = iota + 1
	QuestionPrompt
	InputPrompt
)

// SendMode says when text goes to an agent.
type SendMode int32

func (SendMode) words() (string, string) {
	return "SEND_", "NOW INTERRUPT QUEUE TYPE"
}

// The values of SendMode.
const (
	SendNow SendMode = iota
	SendInterrupt
	SendQueue
	SendType
)

// LimitLevel says how much of a window is gone.
type LimitLevel int32

func (LimitLevel) words() (string, string) {
	return "LIMIT_", "OK NEAR LOW OUT"
}

// The values of LimitLevel.
const (
	LimitOK LimitLevel = iota
	LimitNear
	LimitLow
	LimitOut
)

// Transport is what a frame came over.
type Transport int32

func (Transport) words() (string, string) {
	return "TRANSPORT_", "UNSPECIFIED SERIAL WIFI BLE"
}

// WifiState says how a board stands with its network.
type WifiState int32

func (WifiState) words() (string, string) {
	return "WIFI_", "UNSPECIFIED UNSUPPORTED NOT_SET IDLE JOINING CONNECTED WRONG_PASSWORD NO_NETWORK FAILED DECK_UNREACHABLE CERT_REJECTED"
}

// The values of WifiState.
const (
	WifiUnsupported WifiState = iota + 1
	WifiNotSet
	WifiIdle
	WifiJoining
	WifiConnected
	WifiWrongPassword
	WifiNoNetwork
	WifiFailed
	WifiDeckUnreachable
	WifiCertRejected
)

// FirmwareState is a step of an update.
type FirmwareState int32

func (FirmwareState) words() (string, string) {
	return "FIRMWARE_", "UNSPECIFIED DOWNLOADING VERIFYING RESTARTING FAILED REFUSED"
}

// The values of FirmwareState.
const (
	FirmwareDownloading FirmwareState = iota + 1
	FirmwareVerifying
	FirmwareRestarting
	FirmwareFailed
	FirmwareRefused
)

// ToolNamed returns the tool for an agent's name, or 0.
func ToolNamed(agent string) Tool {
	_, words := Tool(0).words()
	return Tool(max(slices.Index(strings.Fields(words), strings.ToUpper(agent)), 0)) //nolint:gosec // One of a few.
}
