package prices

import (
	"strings"
	"time"
)

// spellings lists the ids under which a model may have its price, the most exact first. Each step drops only
// what says how the model was reached or which snapshot it is, so no id ever becomes that of another model.
func spellings(id string) []string {
	all := []string{id}
	for _, step := range []func(string) string{
		strings.ToLower, withoutContextMark, withoutProviders, withoutBedrock, withVertexDate, withoutClaudeAlias, withoutDate,
	} {
		if next := step(id); next != id {
			id, all = next, append(all, next)
		}
	}
	return all
}

func withoutContextMark(id string) string { return strings.TrimSuffix(id, "[1m]") }

func withoutProviders(id string) string {
	provider, rest, found := strings.Cut(id, "/")
	switch provider {
	case "anthropic", "openai", "chatgpt", "azure", "google", "gemini", "models", "openrouter",
		"bedrock", "amazon-bedrock", "vertex_ai", "google-vertex", "google-vertex-anthropic":
		if found {
			return withoutProviders(rest)
		}
	}
	return id
}

// withoutBedrock takes the model out of us.anthropic.MODEL-v1:0, also at the end of an ARN.
func withoutBedrock(id string) string {
	name := id
	if strings.HasPrefix(id, "arn:aws") {
		name = id[strings.LastIndexByte(id, '/')+1:]
	}
	for _, region := range []string{"global.", "us.", "us-gov.", "eu.", "apac.", "jp.", "au."} {
		name = strings.TrimPrefix(name, region)
	}
	name, found := strings.CutPrefix(name, "anthropic.")
	if !found {
		return id
	}
	return withoutRevision(strings.TrimSuffix(name, ":0"))
}

func withoutRevision(id string) string {
	return strings.TrimSuffix(strings.TrimSuffix(id, "-v1"), "-v2")
}

// withVertexDate turns MODEL-v2@20241022 into MODEL-20241022.
func withVertexDate(id string) string {
	switch name, date, _ := strings.Cut(id, "@"); {
	case date == "default":
		return name
	case isDate("20060102", date):
		return withoutRevision(name) + "-" + date
	}
	return id
}

// withoutClaudeAlias undoes claude-sonnet-4.5 and claude-3-5-haiku-latest. Elsewhere "-latest" moves between models.
func withoutClaudeAlias(id string) string {
	if !strings.HasPrefix(id, "claude-") {
		return id
	}
	return strings.ReplaceAll(strings.TrimSuffix(id, "-latest"), ".", "-")
}

func withoutDate(id string) string {
	for _, layout := range []string{"-20060102", "-2006-01-02"} {
		if at := len(id) - len(layout); at > 0 && isDate(layout, id[at:]) {
			return id[:at]
		}
	}
	return id
}

func isDate(layout, text string) bool {
	_, err := time.Parse(layout, text)
	return err == nil
}
