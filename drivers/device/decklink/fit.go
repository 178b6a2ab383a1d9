package decklink

import (
	"image"
	"slices"

	"deckd/actors/deck"
	"deckd/actors/device/tile"
	"deckd/drivers/device/decklink/wire"
)

// room is what a board can take.
type room struct {
	format wire.Format
	limit  int
	screen image.Point // zero if the board names none
}

// encode returns nil for a frame that is too large.
func (r room) encode(frame *wire.Frame) []byte {
	if data, size := r.format.Encode(frame); size <= r.limit {
		return data
	}
	return nil
}

// shows reports whether the screen has room for a prompt and each of its options in turn. A board that names no screen is trusted.
func (r room) shows(prompt *wire.Prompt) bool {
	return r.screen == image.Point{} || !slices.ContainsFunc(prompt.Options, func(option wire.Option) bool {
		return !tile.Holds(r.screen, prompt.Title+": "+prompt.Detail+"\n"+option.Label)
	})
}

// fit settles what an entry sends, and returns its frame. All else gives way before a prompt that could be approved is cut.
func (r room) fit(e *entry, withPrompt bool) []byte {
	ask := e.tile.Ask
	if ask == nil || !withPrompt {
		return r.shrink(e, nil, true)
	}
	prompt := promptOf(ask, true)
	if ask.Elsewhere == "" && wire.Clip(prompt) && r.shows(prompt) {
		if data := r.shrink(e, prompt, false); data != nil {
			e.whole = true
			return data
		}
	}
	return r.shrink(e, promptOf(ask, false), true)
}

// shrink cuts ever more from the texts until the frame fits. It returns nil if only cutting the prompt would do, and it may not.
func (r room) shrink(e *entry, prompt *wire.Prompt, cutPrompt bool) []byte {
	a := new(*e.full)
	a.ID, a.Waiting, a.Subagents = agentID(e.tile.ID), prompt, slices.Clone(a.Subagents)
	texts := []*string{&a.Title, &a.AITitle, &a.Cwd, &a.Folder, &a.Branch, &a.Model, &a.ModelLabel, &a.Error}
	if a.Activity != nil {
		a.Activity = new(*a.Activity)
		texts = append(texts, &a.Activity.Tool, &a.Activity.Detail)
	}
	e.sent = a
	frame := &wire.Frame{AgentChanged: &wire.AgentChanged{Agent: a}}
	data := r.encode(frame)
	cut := func(size int, texts ...*string) {
		for _, text := range texts {
			*text = deck.Clip(*text, size)
		}
		data = r.encode(frame)
	}
	for size := 64; data == nil && size >= 16; size /= 2 {
		a.Subagents = nil
		cut(size, texts...)
	}
	if data == nil {
		*a = wire.Agent{ID: a.ID, Slot: a.Slot, Title: a.Title, Tool: a.Tool, Status: a.Status, Unseen: a.Unseen, AttentionSlot: a.AttentionSlot, Waiting: prompt}
		data = r.encode(frame)
	}
	for size := 448; data == nil && cutPrompt && size >= len("…"); size = size * 3 / 4 {
		texts = []*string{&a.Title, &prompt.Title, &prompt.Detail}
		for i := range prompt.Options {
			texts = append(texts, &prompt.Options[i].Label)
		}
		cut(size, texts...)
	}
	return data
}
