package deck

import "time"

// TaskPlace is a task's folder. Without a Repo it is a plain one.
type TaskPlace struct {
	Repo   string `json:"repo,omitempty"`
	Dir    string `json:"dir,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Base names where the branch began, and BaseCommit is that commit.
	Base       string `json:"base,omitempty"`
	BaseCommit string `json:"base_commit,omitempty"`
	// Merged is a commit that a merged pull request holds, even if the merge has squashed it.
	Merged string `json:"merged,omitempty"`
}

// PlaceWish asks for a task's place.
type PlaceWish struct {
	Task, Title, Repo string
	// Base is a branch or a commit. With Publish it is a branch of the remote, which is fetched; if empty, the remote's default.
	Base    string
	Publish bool
	// After are the places of its blockers. It starts from the last of their branches that Base does not hold yet.
	After []TaskPlace
}

// DefaultJobTimeout bounds a setup or verify command.
const DefaultJobTimeout = 10 * time.Minute
