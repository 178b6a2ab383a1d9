package sim

// story is the turn that a simulated agent plays again and again.
type story struct {
	project, branch, title, model, mode, prompt string
	play                                        func(*agent)
}

const (
	opus   = "claude-opus-5-6"
	sonnet = "claude-sonnet-5-6"
)

func (a *agent) file(name string) fields { return fields{"file_path": a.cwd() + "/" + name} }

func (a *agent) edit(name, before, after string) fields {
	input := a.file(name)
	input["old_string"], input["new_string"] = before, after
	return input
}

func shell(command, description string) fields {
	return fields{"command": command, "description": description}
}

func question(text, header string, multiple bool, labels ...string) fields {
	var options []fields
	for _, label := range labels {
		options = append(options, fields{"label": label})
	}
	return fields{"question": text, "header": header, "multiSelect": multiple, "options": options}
}

var stories = []story{
	{"checkout", "fix/retry-storm", "Stop the payment retry storm", opus, "default", "Payments retry without backoff when the gateway is down. Fix it.", func(a *agent) {
		a.use("Grep", fields{"pattern": "func retry"}, 1)
		a.ask("Bash", shell("go test ./payments/... -run TestRetry -race", "Run the retry tests"), fields{
			"type": "addRules", "behavior": "allow", "destination": "localSettings",
			"rules": []fields{{"toolName": "Bash", "ruleContent": "go test *"}},
		})
		a.ask("Edit", a.edit("payments/retry.go",
			"for attempt := range maxAttempts {\n\ttime.Sleep(time.Second)\n",
			"for attempt := range maxAttempts {\n\ttime.Sleep(jitter(baseDelay << attempt))\n",
		), fields{"type": "setMode", "mode": "acceptEdits", "destination": "session"})
		a.reply("Retries now back off with jitter, and the tests pass. Should the refund path get the same treatment?")
	}},
	{"website", "main", "Dark mode for the docs", sonnet, "acceptEdits", "Add a dark theme to the docs.", func(a *agent) {
		for _, name := range []string{"theme.css", "layout.tsx", "search.tsx"} {
			a.use("Read", a.file("src/"+name), 3)
			a.use("Edit", a.edit("src/"+name, "#ffffff", "var(--surface)"), 5)
		}
		a.use("Bash", shell("npm run build", "Build the site"), 12)
		a.reply("The docs follow the system theme now. Two screenshots still have white backgrounds; shall I retake them?")
	}},
	{"infra", "upgrade/postgres-17", "Upgrade the staging database", opus, "default", "Move staging to PostgreSQL 17.", func(a *agent) {
		a.use("Read", a.file("staging/database.tf"), 5)
		a.use("Bash", shell("pg_dump --schema-only staging | wc -l", "Size up the schema"), 8)
		a.ask("Bash", shell("sudo rm -rf /var/lib/postgresql/15 && git push --force origin upgrade/postgres-17", "Remove the old cluster and publish"))
		a.reply("Staging runs on 17, and the old cluster is gone.")
	}},
	{"mobile", "feature/offline", "Offline sync", opus, "plan", "Plan offline support for the notes screen.", func(a *agent) {
		a.delegate("Explore", func() {
			a.use("Glob", fields{"pattern": "app/**/*Store.kt"}, 6)
			a.use("Read", a.file("app/notes/NoteStore.kt"), 9)
		})
		a.ask("AskUserQuestion", fields{"questions": []fields{
			question("Which side wins a conflict?", "Conflicts", false, "Newest edit", "The server", "Keep both"),
			question("What should work offline?", "Scope", true, "Reading", "Editing", "Search"),
		}})
		a.ask("ExitPlanMode", fields{"plan": "## Offline notes\n\n1. Keep notes in a local table with a `dirty` flag.\n" +
			"2. Queue edits and replay them in order on reconnect.\n3. Show a badge on notes that are **not yet synced**."})
		a.reply("The plan is approved. I will start with the local table.")
	}},
	{"checkout", "chore/deps", "Audit the dependencies", sonnet, "default", "Check our dependencies for known problems.", func(a *agent) {
		a.use("Bash", shell("go list -m -u all", "List modules with updates"), 3)
		a.compact()
		a.delegate("general-purpose", func() {
			a.use("WebFetch", fields{"url": "https://example.com/advisories"}, 10)
			a.ask("Bash", shell("go mod verify", "Verify the module cache"))
		})
		a.send("StopFailure", fields{"error": "rate_limit", "last_assistant_message": "API Error: Request rejected (429)"})
	}},
	{"data-pipeline", "main", "Why is the nightly job slow?", sonnet, "default", "The nightly job went from 9 to 40 minutes. Why?", func(a *agent) {
		a.use("Read", a.file("jobs/nightly.sql"), 1)
		a.reply("The join on `orders.customer_id` lost its index in last week's migration, so it scans 41 million rows.\n\n" +
			"I can add the index back, or partition the table by month. Which do you prefer?")
	}},
}
