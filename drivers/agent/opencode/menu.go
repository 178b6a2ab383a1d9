package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

const loginFix = "run `opencode auth login` in a terminal, then send your message again"

// compact belongs to opencode's terminal, so the server does not list it.
var compact = deck.SlashCommand{Name: "compact", Description: "Summarise the conversation to free its context"}

var effortOrder = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// modelRef names a model as prompts do.
type modelRef struct {
	Provider string `json:"providerID"`
	Model    string `json:"modelID"`
	Variant  string `json:"variant,omitempty"`
}

func (m modelRef) name() string { return strings.TrimPrefix(m.Provider+"/"+m.Model, "/") }

func modelNamed(name string) modelRef {
	provider, model, _ := strings.Cut(name, "/")
	return modelRef{Provider: provider, Model: model}
}

func (s *server) menu(ctx context.Context) (menu deck.ChatMenu, err error) {
	var agents []struct {
		Name, Description, Mode string
		Hidden                  bool
	}
	if err = s.call(ctx, http.MethodGet, "/agent", nil, &agents); err != nil {
		return menu, err
	}
	for _, agent := range agents { // The default comes first.
		if !agent.Hidden && agent.Mode != "subagent" {
			menu.Modes = append(menu.Modes, deck.Mode{Name: agent.Name, Label: deck.Line(cmp.Or(agent.Description, agent.Name), deck.SummaryLimit)})
		}
	}
	if menu.Models, err = s.models(ctx); err == nil {
		menu.Commands, err = s.commands(ctx)
	}
	return menu, err
}

func (s *server) commands(ctx context.Context) ([]deck.SlashCommand, error) {
	var listed []struct {
		Name, Description, Source string
		Hints                     []string
	}
	err := s.call(ctx, http.MethodGet, "/command", nil, &listed)
	commands := []deck.SlashCommand{compact}
	for _, c := range listed {
		if c.Name != compact.Name {
			commands = append(commands, deck.SlashCommand{
				Name: c.Name, Description: deck.Line(c.Description, deck.SummaryLimit), Hint: strings.Join(c.Hints, " "), Skill: c.Source == "skill",
			})
		}
	}
	return commands, err
}

// models decodes no more than these fields, since both listings hold API keys.
func (s *server) models(ctx context.Context) (models []deck.ChatModel, err error) {
	var config struct{ Model string }
	var listing struct {
		Default   map[string]string
		Providers []struct {
			ID, Name string
			Models   map[string]struct {
				Name     string
				Variants map[string]struct{}
			}
		}
	}
	if err := cmp.Or(s.call(ctx, http.MethodGet, "/config/providers", nil, &listing), s.call(ctx, http.MethodGet, "/config", nil, &config)); err != nil {
		return nil, err
	}
	// This is the order in which opencode looks for its default.
	preferred := append([]string{config.Model}, recentModels(s.order.Env)...)
	for _, provider := range listing.Providers {
		preferred = append(preferred, provider.ID+"/"+listing.Default[provider.ID])
		for _, id := range slices.Sorted(maps.Keys(provider.Models)) {
			model := provider.Models[id]
			efforts := slices.SortedFunc(maps.Keys(model.Variants), func(a, b string) int {
				return cmp.Or(slices.Index(effortOrder, a)-slices.Index(effortOrder, b), cmp.Compare(a, b))
			})
			models = append(models, deck.ChatModel{Name: provider.ID + "/" + id, Label: cmp.Or(model.Name, id) + " (" + cmp.Or(provider.Name, provider.ID) + ")", Efforts: efforts})
		}
	}
	for _, name := range preferred {
		if i := slices.IndexFunc(models, func(model deck.ChatModel) bool { return model.Name == name }); i >= 0 {
			models[i].Default = true
			break
		}
	}
	if len(models) == 0 {
		return nil, deck.Errorf(deck.Conflict, "opencode is logged in to no provider; %s", loginFix)
	}
	return models, nil
}

func recentModels(env []string) (names []string) {
	state := cmp.Or(deck.Getenv(env, "XDG_STATE_HOME"), filepath.Join(deck.Getenv(env, "HOME"), ".local", "state"))
	var chosen struct{ Recent []modelRef }
	text, _ := watch.ReadFile(filepath.Join(state, Name, "model.json"), 1<<20)
	_ = json.Unmarshal(text, &chosen) // opencode too passes over a file that is missing or damaged.
	for _, model := range chosen.Recent {
		names = append(names, model.name())
	}
	return names
}

// findModel takes a name with or without its provider. No name means the default.
func findModel(models []deck.ChatModel, name string) (string, error) {
	for _, fits := range []func(deck.ChatModel) bool{
		func(m deck.ChatModel) bool { return m.Name == name },
		func(m deck.ChatModel) bool { return m.Default && (name == "" || modelNamed(m.Name).Model == name) },
		func(m deck.ChatModel) bool { return name == "" || modelNamed(m.Name).Model == name },
	} {
		if i := slices.IndexFunc(models, fits); i >= 0 {
			return models[i].Name, nil
		}
	}
	return "", deck.Errorf(deck.Invalid, "opencode has no model %q; `opencode models` lists them, and `opencode auth login` adds a provider", name)
}
