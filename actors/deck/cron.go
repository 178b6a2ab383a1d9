package deck

import "time"

// The cron that `deckctl dream setup` makes.
const (
	DreamName     = "dreaming"
	DreamSchedule = "0 4 * * *"
)

// NewCron asks for a cron.
type NewCron struct {
	Name     string  `json:"name"`
	Schedule string  `json:"schedule" doc:"Five fields as in a crontab, or such as @daily or @every 90m."`
	Zone     string  `json:"zone,omitempty" doc:"Such as Europe/Berlin; deckd's own by default, which is called Local."`
	Disabled bool    `json:"disabled,omitempty"`
	Task     NewTask `json:"task" doc:"Without blockers or a parent. Its title is the cron's name by default."`
}

// Cron adds a task on a schedule.
type Cron struct {
	ID       string  `json:"id"`
	Name     string  `json:"name"`
	Schedule string  `json:"schedule"`
	Zone     string  `json:"zone"`
	Enabled  bool    `json:"enabled"`
	Task     NewTask `json:"task"`
	Dream    bool    `json:"dream,omitempty" doc:"It is the nightly reflection."`
	Focus    string  `json:"focus,omitempty" doc:"The one repository that the reflection is about."`

	NextAt     time.Time  `json:"next_at,omitzero" doc:"With its zone's offset; absent while it is disabled."`
	LastAt     time.Time  `json:"last_at,omitzero" doc:"When it last added a task."`
	LastTask   string     `json:"last_task,omitempty"`
	LastStatus TaskStatus `json:"last_status,omitempty"`
	Skipped    int        `json:"skipped,omitempty" doc:"How often it has been skipped since."`
	Failure    string     `json:"failure,omitempty" doc:"Why it added no task when it was last due."`
	Held       bool       `json:"held,omitempty" doc:"The scheduler is off, so its tasks do not start by themselves."`

	By        string    `json:"by"`
	CreatedAt time.Time `json:"created_at"`
}

// CronRun is the task that a cron has been told to add.
type CronRun struct {
	TaskDetail
	Cron Cron `json:"cron"`
}

// DreamSetup makes the nightly reflection. What it leaves empty stays as it is.
type DreamSetup struct {
	Schedule string `json:"schedule,omitempty" doc:"0 4 * * * at first."`
	Zone     string `json:"zone,omitempty" doc:"Counts the first time, and with a schedule."`
	Repo     string `json:"repo,omitempty" doc:"A folder in the one repository to reflect on; all at first."`
	Casting
}
