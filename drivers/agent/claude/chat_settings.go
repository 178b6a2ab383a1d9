package claude

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// offer is the answer to the greeting, without the account.
type offer struct {
	Mode    string `json:"current_permission_mode"`
	Version string `json:"claude_code_version"`
	Models  []struct {
		Name    string   `json:"value"`
		Label   string   `json:"displayName"`
		Efforts []string `json:"supportedEffortLevels"`
		Auto    bool     `json:"supportsAutoMode"`
	} `json:"models"`
	Commands []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Short       string `json:"menuDescription"`
		Hint        string `json:"argumentHint"`
		Source      string `json:"source"`
	} `json:"commands"`
}

// Menu implements deck.ChatProcess.
func (c *chat) Menu(context.Context) (menu deck.ChatMenu, err error) {
	auto := false
	for _, model := range c.offer.Models {
		auto = auto || model.Auto
		menu.Models = append(menu.Models, deck.ChatModel{Name: model.Name, Label: model.Label, Efforts: model.Efforts, Default: model.Name == "default"})
	}
	menu.Modes = slices.DeleteFunc(Screen{}.Modes(), func(mode deck.Mode) bool { return mode.Name == "auto" && !auto })
	for _, command := range c.offer.Commands {
		if !strings.HasPrefix(command.Name, "__") && !slices.Contains(leaving, command.Name) {
			menu.Commands = append(menu.Commands, deck.SlashCommand{
				Name: command.Name, Description: deck.Line(cmp.Or(command.Short, command.Description), deck.SummaryLimit),
				Hint: deck.Line(command.Hint, deck.SummaryLimit), Skill: command.Source != "" || command.Short != "",
			})
		}
	}
	return menu, nil
}

// Apply implements deck.ChatProcess.
func (c *chat) Apply(ctx context.Context, wanted deck.ChatSettings) error {
	return c.apply(ctx, wanted, wanted.Mode != "")
}

// apply leaves the mode to the agent while the choice is as it was, unless it is to insist.
func (c *chat) apply(ctx context.Context, wanted deck.ChatSettings, insist bool) error {
	c.mu.Lock()
	before, actual, mode := c.settings, c.mode, cmp.Or(wanted.Mode, c.usual)
	c.mu.Unlock()
	if wanted.Mode == before.Mode && !insist {
		mode = actual
	}
	changes := []change{{c.setModel, before.Model, wanted.Model}, {c.setEffort, before.Effort, wanted.Effort}, {c.setMode, actual, mode}}
	changes = slices.DeleteFunc(changes, func(one change) bool { return one.from == one.to })
	for i, one := range changes {
		if err := one.set(ctx, one.to); err != nil {
			for _, made := range changes[:i] {
				_ = made.set(ctx, made.from) // The first error says more.
			}
			return err
		}
	}
	c.mu.Lock()
	c.settings, c.mode = wanted, mode
	c.mu.Unlock()
	var now struct {
		Applied struct{ Model, Effort string }
	}
	if c.offer.Mode != "" { // Older versions, which name no mode, cannot say.
		_ = c.call(ctx, "get_settings", object{}, &now) // The next turn tells too.
	}
	c.turn.report(deck.Event{Kind: deck.KindFacts, Facts: deck.Facts{
		Model: cmp.Or(now.Applied.Model, wanted.Model), Effort: cmp.Or(now.Applied.Effort, wanted.Effort), Mode: mode, Version: c.offer.Version,
	}})
	return nil
}

type change struct {
	set      func(context.Context, string) error
	from, to string
}

func (c *chat) setModel(ctx context.Context, model string) error {
	return c.call(ctx, "set_model", object{"model": cmp.Or(model, "default")}, nil)
}

func (c *chat) setEffort(ctx context.Context, effort string) error {
	var level any // A null takes the choice back.
	if effort != "" {
		level = effort
	}
	return c.call(ctx, "apply_flag_settings", object{"settings": object{"effortLevel": level}}, nil)
}

func (c *chat) setMode(ctx context.Context, mode string) error {
	err := c.call(ctx, "set_permission_mode", object{"mode": mode}, nil)
	if mode == bypassMode && deck.CodeOf(err) == deck.Conflict {
		return deck.Errorf(deck.Conflict, "Claude Code takes %s only when a chat starts; choose it for a new chat, or turn yolo on", mode)
	}
	return err
}
