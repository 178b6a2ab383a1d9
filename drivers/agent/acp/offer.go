package acp

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"deckd/actors/deck"
)

const maxOffered = 1000

// entered is the answer to a session's start. Its models are an older form that the SDK has dropped, and Gemini CLI uses.
type entered struct {
	SessionID     sdk.SessionId             `json:"sessionId"`
	ConfigOptions []sdk.SessionConfigOption `json:"configOptions"`
	Modes         sdk.SessionModeState      `json:"modes"`
	Models        struct {
		Current   string                           `json:"currentModelId"`
		Available []struct{ ModelID, Name string } `json:"availableModels"`
	} `json:"models"`
}

// offer is what the agent lets a person choose.
type offer struct {
	model, effort, mode setting
	commands            []deck.SlashCommand
}

type setting struct {
	option         sdk.SessionConfigId // empty where it has a method of its own
	options        []deck.Mode
	usual, current string
	chosen         string // as last applied
}

func (s *setting) add(name, label string) {
	if len(s.options) < maxOffered && len(name) <= deck.NameLimit {
		s.options = append(s.options, deck.Mode{Name: name, Label: deck.Line(label, deck.SummaryLimit)})
	}
}

func (o *offer) enter(e entered) {
	o.model, o.mode = setting{current: e.Models.Current}, setting{current: string(e.Modes.CurrentModeId)}
	for _, model := range e.Models.Available {
		o.model.add(model.ModelID, model.Name)
	}
	for _, mode := range e.Modes.AvailableModes {
		o.mode.add(string(mode.Id), *cmp.Or(mode.Description, &mode.Name))
	}
	o.configure(e.ConfigOptions)
	o.model.usual, o.effort.usual, o.mode.usual = o.model.current, o.effort.current, o.mode.current
}

// configure takes the whole list of options.
func (o *offer) configure(all []sdk.SessionConfigOption) {
	settings := map[sdk.SessionConfigOptionCategory]*setting{
		sdk.SessionConfigOptionCategoryModel: &o.model, sdk.SessionConfigOptionCategoryThoughtLevel: &o.effort, sdk.SessionConfigOptionCategoryMode: &o.mode,
	}
	o.effort.options, o.effort.current = nil, ""  // Another model may have none.
	for _, option := range slices.Backward(all) { // The first of a category counts.
		from := option.Select
		if from == nil || from.Category == nil || settings[*from.Category] == nil {
			continue
		}
		var values []sdk.SessionConfigSelectOption
		if from.Options.Ungrouped != nil {
			values = *from.Options.Ungrouped
		} else if from.Options.Grouped != nil {
			for _, group := range *from.Options.Grouped {
				values = append(values, group.Options...)
			}
		}
		s := settings[*from.Category]
		s.option, s.current, s.options = from.Id, string(from.CurrentValue), nil
		for _, value := range values {
			if s == &o.mode && value.Description != nil {
				value.Name = *value.Description
			}
			s.add(string(value.Value), value.Name)
		}
	}
}

func (o *offer) announce(commands []sdk.AvailableCommand) {
	o.commands = nil
	for _, from := range commands[:min(len(commands), maxOffered)] {
		command := deck.SlashCommand{Name: deck.Line(from.Name, deck.NameLimit), Description: deck.Line(from.Description, deck.SummaryLimit)}
		if from.Input != nil && from.Input.Unstructured != nil {
			command.Hint = deck.Line(from.Input.Unstructured.Hint, deck.SummaryLimit)
		}
		o.commands = append(o.commands, command)
	}
}

// Menu implements deck.ChatProcess. An agent's own yolo is left out: deckd's has that name, and keeps to the rules.
func (c *chat) Menu(context.Context) (deck.ChatMenu, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := &c.offer
	menu := deck.ChatMenu{Commands: o.commands, Modes: slices.DeleteFunc(slices.Clone(o.mode.options), func(m deck.Mode) bool { return m.Name == "yolo" })}
	var efforts []string
	for _, effort := range o.effort.options {
		efforts = append(efforts, effort.Name)
	}
	for _, model := range o.model.options {
		menu.Models = append(menu.Models, deck.ChatModel{Name: model.Name, Label: model.Label, Default: model.Name == o.model.usual, Efforts: efforts})
	}
	return menu, nil
}

// Apply implements deck.ChatProcess.
func (c *chat) Apply(ctx context.Context, settings deck.ChatSettings) error {
	err := c.checkFolders(settings.Folders)
	if err == nil {
		err = c.choose(ctx, &c.offer.model, "model", settings.Model)
	}
	if err == nil {
		err = c.choose(ctx, &c.offer.effort, "effort", settings.Effort)
	}
	if err == nil {
		err = c.choose(ctx, &c.offer.mode, "mode", settings.Mode)
	}
	return err
}

func (c *chat) choose(ctx context.Context, s *setting, what, chosen string) error {
	c.mu.Lock()
	before := *s
	c.mu.Unlock()
	value := cmp.Or(chosen, before.usual)
	if chosen == "" && (before.chosen == "" || value == "" || len(before.options) == 0) {
		return nil
	}
	if len(before.options) == 0 {
		return deck.Errorf(deck.Invalid, "%s offers no choice of %s", c.chatter.Name, what)
	}
	method, params := sdk.AgentMethodSessionSetConfigOption, object{"sessionId": c.native, "configId": before.option, "value": value}
	if before.option == "" {
		method, params = "session/set_"+what, object{"sessionId": c.native, what + "Id": value}
	}
	var answer entered
	if value != before.current {
		var err error
		if answer, err = call[entered](ctx, c.wire, method, params); err != nil {
			return c.worded(err)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.current, s.chosen = value, chosen; len(answer.ConfigOptions) > 0 {
		c.offer.configure(answer.ConfigOptions)
	}
	c.tell(deck.Facts{})
	return nil
}
