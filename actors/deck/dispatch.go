package deck

// In place of a machine's name, AnyMachine leaves a new task's to the hub, and AllMachines lists the tasks of each.
const (
	AnyMachine  = "any"
	AllMachines = "all"
)

// RepoIdentity is what the clones of a repository have in common.
type RepoIdentity struct {
	Commit string `json:"commit,omitempty" doc:"Its first."`
	Remote string `json:"remote,omitempty" doc:"The host and path of its origin, as in github.com/acme/shop."`
}

// TaskOffer is what a machine would do with a task.
type TaskOffer struct {
	Repo    string `json:"repo,omitempty" doc:"Its clone of the repository."`
	Holding string `json:"holding,omitempty" doc:"Why the task would not start there now."`
	Busy    int    `json:"busy" doc:"Its tasks that are at work or ready."`
	Places  int    `json:"places" doc:"Its scheduler's concurrency."`
}

// TaskRefOn is how a hub's clients name a worker's task.
func TaskRefOn(machine, id string) string { return machine + "/" + id }
