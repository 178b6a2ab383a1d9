package deck

import "time"

// InChat is the origin of a session that deckd drives without a terminal.
const InChat = "chat"

// Limits on a chat.
const (
	MaxImages  = 10
	MaxFolders = 20
	// OutputLimit is what a tool's card keeps of each of its command, input, output and diff.
	OutputLimit = 16 << 10
)

// BlockKind says what a block of a conversation is.
type BlockKind string

// The kinds of block.
const (
	UserBlock     BlockKind = "user"
	ReplyBlock    BlockKind = "reply" // Markdown
	ThinkingBlock BlockKind = "thinking"
	ToolBlock     BlockKind = "tool"
	NoticeBlock   BlockKind = "notice" // a compaction, an interruption, the output of a slash command
	ErrorBlock    BlockKind = "error"  // why a turn failed, with the fix where there is one
)

// Values lists every kind of block.
func (BlockKind) Values() []BlockKind {
	return []BlockKind{UserBlock, ReplyBlock, ThinkingBlock, ToolBlock, NoticeBlock, ErrorBlock}
}

// Block is one piece of a conversation's main thread.
type Block struct {
	ID    string    `json:"id" doc:"Unique in its conversation. That of a user block is the same at every reading, and names it for a fork."`
	Kind  BlockKind `json:"kind"`
	At    time.Time `json:"at"`
	Text  string    `json:"text,omitempty"`
	Open  bool      `json:"open,omitempty" doc:"It still streams or runs."`
	Tool  ToolCard  `json:"tool,omitzero"`
	Media []Media   `json:"media,omitempty"`
	// Steers marks a user block that joined a running turn. Only a Rereader sets it.
	Steers bool `json:"-"`
	// Dir is the folder that a prompt's turn ran in. Only a Rereader sets it, if the agent records that.
	Dir string `json:"-"`
}

// StoppedNotice is the text of the notice that ends a turn which a person has stopped.
const StoppedNotice = "The turn was stopped."

// ToolCard is a call with its result.
type ToolCard struct {
	Name     string   `json:"name"`
	Summary  string   `json:"summary,omitempty"`
	Activity Activity `json:"activity,omitempty"`
	Command  string   `json:"command,omitempty" doc:"Of a shell call."`
	Diff     string   `json:"diff,omitempty" doc:"Of an edit, unified."`
	Input    string   `json:"input,omitempty" doc:"Of any other call, as indented JSON."`
	Output   string   `json:"output,omitempty"`
	Result   Result   `json:"result,omitempty"`
	Clipped  bool     `json:"clipped,omitempty"`
}

// Media is an image, video or sound that was sent, returned or named.
type Media struct {
	Type string `json:"type" doc:"A MIME type."`
	Path string `json:"path" doc:"On deckd's machine."`
	// Base64 is how a driver hands over what has no file. deckd gives it one.
	Base64 string `json:"-"`
}

// Fit cuts a block's texts to what deckd shows.
func (b *Block) Fit() {
	b.Text = Clip(b.Text, EntryLimit)
	tool := &b.Tool
	tool.Name, tool.Summary = Line(tool.Name, NameLimit), Line(tool.Summary, SummaryLimit)
	for _, text := range []*string{&tool.Command, &tool.Diff, &tool.Input, &tool.Output} {
		tool.Clipped = tool.Clipped || len(*text) > OutputLimit
		*text = ClipMiddle(*text, OutputLimit)
	}
}

// Thread is a stretch of a conversation, oldest first.
type Thread struct {
	Blocks []Block `json:"blocks"`
	Before string  `json:"before,omitempty" doc:"The cursor for the blocks before these; absent at the conversation's start."`
}

// ChatSettings are a person's choices for a chat. An empty one leaves the choice to the agent.
type ChatSettings struct {
	Model   string   `json:"model,omitempty"`
	Effort  string   `json:"effort,omitempty"`
	Mode    string   `json:"mode,omitempty"`
	Folders []string `json:"folders,omitempty" doc:"Where the agent may work besides the chat's own folder."`
	Yolo    bool     `json:"yolo,omitempty" doc:"deckd allows each permission request that no rule denies, and audits that."`
}

// Chat is any conversation as a chat shows it: one that deckd drives, one in a terminal, or a past one, whose state is ended.
type Chat struct {
	SessionDetail
	Settings ChatSettings `json:"settings"`
	NoFork   bool         `json:"no_fork,omitempty" doc:"Its agent cannot fork a conversation."`
}

// ChatMenu is what an agent offers in a folder.
type ChatMenu struct {
	Models   []ChatModel    `json:"models"`
	Modes    []Mode         `json:"modes"`
	Commands []SlashCommand `json:"commands"`
}

// ChatModel is a model that can be chosen.
type ChatModel struct {
	Name    string   `json:"name" doc:"As the settings take it."`
	Label   string   `json:"label"`
	Efforts []string `json:"efforts,omitempty"`
	Default bool     `json:"default,omitempty"`
}

// SlashCommand is run by a message that starts with a slash and its name.
type SlashCommand struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Hint        string `json:"hint,omitempty" doc:"What its arguments are."`
	Skill       bool   `json:"skill,omitempty"`
}

// ChatOptions are what a new chat can be.
type ChatOptions struct {
	Agents  []string `json:"agents" doc:"Those on deckd's PATH that can chat."`
	Folders []string `json:"folders" doc:"Those that a caller on TCP may name, the most recent first."`
}

// ChatUpdateType says what a message of a chat's stream carries.
type ChatUpdateType string

// The types of update.
const (
	StateUpdate     ChatUpdateType = "state"  // chat replaces what the client has
	ThreadUpdate    ChatUpdateType = "thread" // thread replaces all the client's blocks
	BlockUpdate     ChatUpdateType = "block"  // block replaces the one with its id, or else comes last
	TextUpdate      ChatUpdateType = "text"   // text is added to the block with the id
	HeartbeatUpdate ChatUpdateType = "heartbeat"
)

// Values lists every type of update.
func (ChatUpdateType) Values() []ChatUpdateType {
	return []ChatUpdateType{StateUpdate, ThreadUpdate, BlockUpdate, TextUpdate, HeartbeatUpdate}
}

// ChatUpdate is one message of a chat's stream, which opens with a state and a thread.
type ChatUpdate struct {
	Type   ChatUpdateType `json:"type"`
	Chat   *Chat          `json:"chat,omitempty"`
	Thread *Thread        `json:"thread,omitempty"`
	Block  *Block         `json:"block,omitempty"`
	ID     string         `json:"id,omitempty"`
	Text   string         `json:"text,omitempty"`
}

// Driving is what a chat event says.
type Driving struct {
	Running bool   `json:"running,omitempty" doc:"deckd has a process for it."`
	Yolo    string `json:"yolo,omitempty" doc:"Who has allowed all its requests."`
}

// DeckdStopped is why a chat's turn fails when its process ends with deckd.
const DeckdStopped = "deckd stopped during the turn; your next message goes on from there"

// ProcessGone says that a chat has no process any more. A turn that was running fails for the reason.
func ProcessGone(why string) Event { return Event{Kind: KindChat, Text: why, Driving: &Driving{}} }
