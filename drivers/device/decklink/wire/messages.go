// Package wire encodes Deck Link's frames, in binary and as JSON lines, from one table: the tags of its types.
//
// A tag is `link:"NUMBER JSON-NAME LIMIT"`. The limit is a text's most bytes or a list's most items, and encoding clips to it.
package wire

// Frame is one message. It has one body.
type Frame struct {
	Seq uint32 `link:"1 seq"`

	Hello     *Hello     `link:"10 hello"`
	Welcome   *Welcome   `link:"11 welcome"`
	Ping      *Clock     `link:"12 ping"`
	Pong      *Clock     `link:"13 pong"`
	Subscribe *Subscribe `link:"14 subscribe"`

	SnapshotBegin *SnapshotBegin `link:"20 snapshotBegin"`
	AgentChanged  *AgentChanged  `link:"21 agentChanged"`
	AgentRemoved  *AgentRemoved  `link:"22 agentRemoved"`
	SnapshotEnd   *struct{}      `link:"23 snapshotEnd"`
	Limits        *Limits        `link:"25 limits"`

	Answer     *Answer     `link:"30 answer"`
	Focus      *Target     `link:"31 focus"`
	Interrupt  *Target     `link:"32 interrupt"`
	GetState   *struct{}   `link:"42 getState"`
	SendPrompt *SendPrompt `link:"48 sendPrompt"`
	Result     *Result     `link:"50 result"`

	CertRequest    *CertRequest    `link:"60 certRequest"`
	CertIssued     *CertIssued     `link:"61 certIssued"`
	WifiConfig     *WifiConfig     `link:"62 wifiConfig"`
	NetStatus      *NetStatus      `link:"63 netStatus"`
	FirmwareOffer  *FirmwareOffer  `link:"64 firmwareOffer"`
	FirmwareStatus *FirmwareStatus `link:"65 firmwareStatus"`

	// From 200 on they are deckd's own, and other boards ignore them.
	ScreenConfig *ScreenConfig `link:"200 screenConfig"`
	CertPart     *CertPart     `link:"201 certPart"`
}

// Hello is a board's first frame after every reset.
type Hello struct {
	Protocol uint32   `link:"1 protocol"`
	BoardID  string   `link:"2 boardId 39"`
	Type     string   `link:"3 type 31"`
	Firmware string   `link:"4 firmware 23"`
	Display  *Display `link:"5 display"`
	Inputs   []Input  `link:"6 inputs 4"`
	MaxFrame uint32   `link:"7 maxFrame"`
}

// Display is a screen, in pixels.
type Display struct {
	Width  uint32 `link:"1 width"`
	Height uint32 `link:"2 height"`
	Colour bool   `link:"3 color"`
}

// Welcome says what a board may do.
type Welcome struct {
	Protocol      uint32 `link:"1 protocol"`
	ServerName    string `link:"2 serverName 47"`
	ServerVersion string `link:"3 serverVersion 23"`
	DeviceName    string `link:"4 deviceName 39"`
	Scope         Scope  `link:"5 scope"`
	Approved      bool   `link:"6 approved"`
	CertSerial    string `link:"7 certSerial 39"`
}

// Clock is a ping or its answer.
type Clock struct {
	TimeMs uint64 `link:"1 timeMs"`
}

// Subscribe picks agents by position, and their fields by group.
type Subscribe struct {
	FirstSlot uint32 `link:"1 firstSlot"`
	SlotCount uint32 `link:"2 slotCount"`
	Fields    uint32 `link:"3 fields"`
}

// The bits of Subscribe.Fields.
const (
	TileFields = 1 << iota
	CardFields
	PromptFields
	NumberFields
	LimitFields
)

// Answer is a press.
type Answer struct {
	AgentID  string `link:"1 agentId 11"`
	PromptID string `link:"2 promptId 15"`
	Key      string `link:"3 key 7"`
}

// Target is a command that only names an agent.
type Target struct {
	AgentID string `link:"1 agentId 11"`
}

// SendPrompt is text for an agent.
type SendPrompt struct {
	AgentID   string   `link:"1 agentId 11"`
	Text      string   `link:"2 text 383"`
	Interrupt bool     `link:"3 interrupt"`
	Mode      SendMode `link:"4 mode"`
	Front     bool     `link:"5 front"`
}

// Result answers a request with an HTTP status.
type Result struct {
	Code  uint32 `link:"1 code"`
	Error string `link:"2 error 95"`
}
