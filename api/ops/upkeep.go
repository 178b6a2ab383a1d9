package ops

import "deckd/actors/deck"

// PruneOptions say what to prune.
type PruneOptions struct {
	OlderThan string `json:"older_than,omitempty" doc:"Such as 30d or 12h. By default the retention setting, or 30d if that is off."`
	Apply     bool   `json:"apply,omitempty" doc:"Without it, nothing changes."`
}

// Download stands for a body that is a file, not JSON.
type Download []byte

// The operations that look after the store.
var (
	Prune = declare[PruneOptions, deck.Pruning](Spec{
		Name: "prune", Route: "POST /v1/prune", Scope: deck.ScopeAdmin, Audited: true, Patient: true,
		Doc: "Say which old event bodies would expire, or expire them and give their space back.",
	})
	Backup = declare[None, Download](Spec{
		Name: "backup", Route: "POST /v1/backups", Scope: deck.ScopeAdmin, Audited: true, Patient: true,
		Doc: "Download a consistent copy of the whole store, as a .tar.gz file.",
	})
)
