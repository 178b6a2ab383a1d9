package codex

import (
	"cmp"
	"context"
	"slices"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

// compactCommand is the only one of Codex's own. Its terminal keeps the others to itself.
var compactCommand = deck.SlashCommand{Name: "compact", Description: "Summarise the conversation, to free its context"}

type model struct {
	Model, DisplayName        string
	IsDefault                 bool
	DefaultReasoningEffort    string
	SupportedReasoningEfforts []struct{ ReasoningEffort string }
}

func (m model) efforts() (efforts []string) {
	for _, option := range m.SupportedReasoningEfforts {
		efforts = append(efforts, option.ReasoningEffort)
	}
	return efforts
}

// askModels also returns the user's settings, with Codex's own default where they name no model.
func askModels(ctx context.Context, conn *appserver.Conn, dir string) (usualSettings, []model, error) {
	var listed struct{ Data []model }
	usual, err := askConfig(ctx, conn, dir)
	if err == nil {
		err = conn.Call(ctx, "model/list", object{}, &listed)
	}
	if i := slices.IndexFunc(listed.Data, func(m model) bool { return m.IsDefault }); i >= 0 {
		usual.Model = cmp.Or(usual.Model, listed.Data[i].Model)
	}
	return usual, listed.Data, err
}

// effortFor is the user's usual effort, unless the model lacks it.
func (u usualSettings) effortFor(name string, models []model) string {
	i := slices.IndexFunc(models, func(m model) bool { return m.Model == name })
	if i < 0 || slices.Contains(models[i].efforts(), u.Effort) {
		return u.Effort
	}
	return models[i].DefaultReasoningEffort
}

type skill struct {
	Name, Description, ShortDescription, Path string
	Enabled                                   bool
}

func askSkills(ctx context.Context, conn *appserver.Conn, dir string) (skills []skill, err error) {
	var listed struct{ Data []struct{ Skills []skill } }
	err = conn.Call(ctx, "skills/list", object{"cwds": []string{dir}, "forceReload": true}, &listed)
	for _, folder := range listed.Data {
		skills = append(skills, slices.DeleteFunc(folder.Skills, func(s skill) bool { return !s.Enabled })...)
	}
	return skills, err
}

// askMenu marks a model as the default, or else the user's usual one.
func askMenu(ctx context.Context, conn *appserver.Conn, dir, defaultModel string) (menu deck.ChatMenu, err error) {
	usual, models, err := askModels(ctx, conn, dir)
	if err != nil {
		return menu, err
	}
	defaultModel = cmp.Or(defaultModel, usual.Model)
	if defaultModel != "" && !slices.ContainsFunc(models, func(m model) bool { return m.Model == defaultModel }) {
		models = slices.Insert(models, 0, model{Model: defaultModel})
	}
	for _, m := range models {
		menu.Models = append(menu.Models, deck.ChatModel{Name: m.Model, Label: cmp.Or(m.DisplayName, m.Model), Efforts: m.efforts(), Default: m.Model == defaultModel})
	}

	type profile struct {
		ID      string
		Allowed bool
	}
	var listed struct{ Data []profile }
	if err := conn.Call(ctx, "permissionProfile/list", object{"cwd": dir}, &listed); err != nil {
		return menu, err
	}
	for _, mode := range presets {
		if slices.Contains(listed.Data, profile{mode.profile, true}) { // An administrator may rule one out.
			menu.Modes = append(menu.Modes, mode.Mode)
		}
	}

	skills, err := askSkills(ctx, conn, dir)
	menu.Commands = []deck.SlashCommand{compactCommand}
	for _, s := range skills {
		if !slices.ContainsFunc(menu.Commands, func(known deck.SlashCommand) bool { return known.Name == s.Name }) {
			menu.Commands = append(menu.Commands, deck.SlashCommand{Name: s.Name, Description: deck.Line(cmp.Or(s.ShortDescription, s.Description), deck.SummaryLimit), Skill: true})
		}
	}
	return menu, err
}
