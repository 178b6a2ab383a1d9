package deck

import (
	"slices"
	"time"
)

// Scope is what a caller may do.
type Scope string

// View to admin form a ladder; ingest and relay stand apart.
const (
	ScopeView   Scope = "view"
	ScopeAnswer Scope = "answer"
	ScopeAct    Scope = "act"
	ScopeAdmin  Scope = "admin"
	ScopeIngest Scope = "ingest"
	ScopeRelay  Scope = "relay"
)

var ladder = []Scope{ScopeView, ScopeAnswer, ScopeAct, ScopeAdmin}

// Values lists every scope.
func (Scope) Values() []Scope { return append(slices.Clone(ladder), ScopeIngest, ScopeRelay) }

// Includes reports whether holding s is enough where need is required.
func (s Scope) Includes(need Scope) bool {
	if rung := slices.Index(ladder, need); rung >= 0 {
		return slices.Index(ladder, s) >= rung
	}
	return s == need || s == ScopeAdmin && need == ScopeIngest
}

// Names that no device can have.
const (
	Owner        = "owner"    // a caller on the Unix socket
	TerminalUser = "terminal" // a person at the agent's own dialog
	InsideAgent  = "a process inside an agent"
)

// Principal is who makes a call.
type Principal struct {
	Name   string   `json:"name"`
	Scope  Scope    `json:"scope"`
	Device string   `json:"device,omitempty" doc:"The device's id; absent on the Unix socket."`
	Role   DutyRole `json:"role,omitempty" doc:"Of a process inside an agent's session."`
	Task   string   `json:"task,omitempty" doc:"That of a worker or a reviewer."`
}

// Command is what accompanies every action.
type Command struct {
	By Principal
	// Key makes a repeat of the command return the first outcome.
	Key string
}

// DeviceKind says how a device was let in.
type DeviceKind string

// The kinds of device.
const (
	BrowserDevice DeviceKind = "browser"
	TokenDevice   DeviceKind = "token"
	PanelDevice   DeviceKind = "panel" // known by a client certificate

	// deckd drives these.
	SerialDevice     DeviceKind = "serial"
	PixooDevice      DeviceKind = "pixoo"
	TimeboxDevice    DeviceKind = "timebox"
	IDotMatrixDevice DeviceKind = "idotmatrix"
	StreamDeckDevice DeviceKind = "streamdeck"
	UlanziDevice     DeviceKind = "ulanzi"
	AndroidDevice    DeviceKind = "android"
	EinkDevice       DeviceKind = "eink"
)

// Values lists every kind of device.
func (DeviceKind) Values() []DeviceKind {
	return []DeviceKind{
		BrowserDevice, TokenDevice, PanelDevice,
		SerialDevice, PixooDevice, TimeboxDevice, IDotMatrixDevice, StreamDeckDevice, UlanziDevice, AndroidDevice, EinkDevice,
	}
}

// Device is anything that was let in.
type Device struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Kind      DeviceKind `json:"kind"`
	Scope     Scope      `json:"scope"`
	CreatedAt time.Time  `json:"created_at"`

	AdmittedBy string    `json:"admitted_by" doc:"owner, password, or the name of a device."`
	Sponsor    string    `json:"sponsor,omitempty" doc:"The id of the device with which this one is revoked and narrowed."`
	LastSeen   time.Time `json:"last_seen,omitzero"`
	Address    string    `json:"address,omitempty" doc:"Where it was last seen."`
	Connected  bool      `json:"connected,omitempty" doc:"It has the stream open, or its link is up."`

	Hardware *Hardware   `json:"hardware,omitempty" doc:"Of a device that deckd drives, as is link."`
	Link     *LinkHealth `json:"link,omitempty"`
}

// DeviceChange is a device that was revoked, rotated or given a scope.
type DeviceChange struct {
	Device
	Also     []Device `json:"also,omitempty" doc:"The devices that it had let in, which were revoked or narrowed with it."`
	Password bool     `json:"password,omitempty" doc:"It or one of those had set the password, which was removed or narrowed too."`
}

// Rotation is a token's device with its new secret, which is shown only this once.
type Rotation struct {
	DeviceChange
	Token string `json:"token"`
}

// Credential is a new device with its bearer token, which is shown only this once.
type Credential struct {
	Device
	Token string `json:"token"`
}

// Login is a link that admits one browser.
type Login struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Ticket opens one WebSocket for a browser, which cannot send a header there.
type Ticket struct {
	Ticket string `json:"ticket"`
}

// AuditEntry records one action, whether it succeeded or was refused.
type AuditEntry struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Who     string    `json:"who"`
	Device  string    `json:"device,omitempty" doc:"The caller's id, which unlike its name is never used again."`
	Action  string    `json:"action"`
	Target  string    `json:"target,omitempty"`
	Detail  string    `json:"detail,omitempty"`
	Outcome string    `json:"outcome" doc:"ok, or why it failed."`
}
