package deck

import "time"

// Limits on tags. A tag's length is in characters.
const (
	MaxTags      = 10
	MaxTagLength = 30
)

// ListedChat is any conversation as a list shows it.
type ListedChat struct {
	ID        string    `json:"id"`
	Agent     string    `json:"agent"`
	Title     string    `json:"title"`
	Project   string    `json:"project" doc:"The path of the repository, or else of the first folder."`
	Cwd       string    `json:"cwd"`
	State     State     `json:"state" doc:"ended for one that is not on the board."`
	Origin    string    `json:"origin,omitempty" doc:"Of one that is on the board."`
	UpdatedAt time.Time `json:"updated_at"`
	Tags      []string  `json:"tags"`
	Snippet   string    `json:"snippet,omitempty" doc:"As in a hit of searchHistory."`
	Matches   []string  `json:"matches,omitempty"`
}

// ChatCount counts the conversations of a project or a tag.
type ChatCount struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// ChatList is a page of conversations.
type ChatList struct {
	Chats    []ListedChat `json:"chats" doc:"The most recent first."`
	More     bool         `json:"more"`
	Projects []ChatCount  `json:"projects" doc:"Those of this page by path, the most recent first, whatever the filters."`
	Tags     []ChatCount  `json:"tags" doc:"All that are in use, the commonest first, whatever the filters."`
	Scanning bool         `json:"scanning" doc:"deckd has not yet read all that the agents had written when it started."`
}

// Tagged is a conversation's tags.
type Tagged struct {
	ID   string   `json:"id"`
	Tags []string `json:"tags"`
}

// Project is a folder in one of the project roots.
type Project struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// ProjectIndex tells an agent which projects there are.
type ProjectIndex struct {
	Sent bool   `json:"sent" doc:"projects.index is on, so chats get it."`
	Text string `json:"text"`
}

// Macro is a button that runs a shell command.
type Macro struct {
	ID      string `json:"id,omitempty" doc:"Leave it out to add one."`
	Label   string `json:"label"`
	Emoji   string `json:"emoji,omitempty"`
	Command string `json:"command"`
	Seconds int    `json:"seconds,omitempty" doc:"Its time limit: 300 by default, at most 3600."`
	Restart bool   `json:"restart,omitempty" doc:"Restart deckd once it has succeeded."`
}

// DevServer is a project's development server.
type DevServer struct {
	Project string `json:"project" doc:"Its folder. Over TCP, one of the folders of chatOptions."`
	URL     string `json:"url" doc:"A URL, or only a port."`
	Command string `json:"command,omitempty" doc:"Starts or restarts it. Only an admin is shown it."`
}

// ProbedServer is a dev server as it is now.
type ProbedServer struct {
	DevServer
	Running     bool `json:"running" doc:"Something listens on its port, on loopback."`
	Restartable bool `json:"restartable" doc:"It has a command."`
}

// RunState says how a command stands.
type RunState string

// The states of a run.
const (
	RunGoing     RunState = "running"
	RunSucceeded RunState = "succeeded"
	RunFailed    RunState = "failed"
	RunStopped   RunState = "stopped"
)

// Values lists every state of a run.
func (RunState) Values() []RunState { return []RunState{RunGoing, RunSucceeded, RunFailed, RunStopped} }

// Run is one use of a macro, or one restart of a dev server.
type Run struct {
	ID       string   `json:"id"`
	Version  int      `json:"version" doc:"Grows with each change."`
	Label    string   `json:"label"`
	Dir      string   `json:"dir"`
	State    RunState `json:"state"`
	ExitCode *int     `json:"exit_code,omitempty" doc:"Absent unless the command has exited by itself."`
	Note     string   `json:"note,omitempty" doc:"What else there is to say of its end."`
	Output   string   `json:"output" doc:"The last 64 KiB of standard output and error."`
	Clipped  bool     `json:"clipped,omitempty"`
}

// Topic is something that clients fetch, and fetch again when the stream says that it has changed.
type Topic string

// The topics.
const (
	TagsTopic     Topic = "tags"
	OffersTopic   Topic = "offers"
	MacrosTopic   Topic = "macros"
	ServersTopic  Topic = "servers"
	TasksTopic    Topic = "tasks" // with an id, that task; without, the scheduler or the events
	MachinesTopic Topic = "machines"
	EpisodesTopic Topic = "episodes"
	CronsTopic    Topic = "crons"
	MemoryTopic   Topic = "memory"
	DevicesTopic  Topic = "devices" // those that deckd drives
)

// Values lists every topic.
func (Topic) Values() []Topic {
	return []Topic{TagsTopic, OffersTopic, MacrosTopic, ServersTopic, TasksTopic, EpisodesTopic, CronsTopic, MemoryTopic, MachinesTopic, DevicesTopic}
}

// ChangedMessage names a topic that has changed, and for tags and offers their conversation. A snapshot stands for all topics.
type ChangedMessage struct {
	Patch
	Topic Topic `json:"topic"`
}
