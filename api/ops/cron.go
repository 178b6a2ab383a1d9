package ops

import "deckd/actors/deck"

// CronRef names a cron.
type CronRef struct {
	ID string `json:"-" path:"id" doc:"Its id or its name."`
}

// The operations on crons.
var (
	ListCrons = declare[None, []deck.Cron](Spec{
		Name: "listCrons", Route: "GET /v1/crons", Scope: deck.ScopeView, Agent: true,
		Doc: "List the crons by name, with when each next adds its task.",
	})
	AddCron = declare[deck.NewCron, deck.Cron](Spec{
		Name: "addCron", Route: "POST /v1/crons", Scope: deck.ScopeAct, Audited: true,
		Doc: "Add a cron, which adds a task on a schedule.",
	})
	EnableCron = declare[CronRef, deck.Cron](Spec{
		Name: "enableCron", Route: "POST /v1/crons/{id}/enable", Scope: deck.ScopeAct, Audited: true,
		Doc: "Let a cron fire from now on.",
	})
	DisableCron = declare[CronRef, deck.Cron](Spec{
		Name: "disableCron", Route: "POST /v1/crons/{id}/disable", Scope: deck.ScopeAct, Audited: true,
		Doc: "Keep a cron from firing.",
	})
	RunCron = declare[CronRef, deck.CronRun](Spec{
		Name: "runCron", Route: "POST /v1/crons/{id}/run", Scope: deck.ScopeAct, Audited: true,
		Doc: "Add a cron's task now, even if the cron is disabled or its last task is not over.",
	})
	RemoveCron = declare[CronRef, deck.Cron](Spec{
		Name: "removeCron", Route: "DELETE /v1/crons/{id}", Scope: deck.ScopeAct, Audited: true,
		Doc: "Remove a cron. Its tasks stay.",
	})
	SetUpDream = declare[deck.DreamSetup, deck.Cron](Spec{
		Name: "setUpDream", Route: "PUT /v1/dream", Scope: deck.ScopeAct, Audited: true,
		Doc: "Make the cron of the nightly reflection, disabled, or change the one that is there.",
	})
)
