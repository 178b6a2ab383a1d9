package ledger

import (
	"deckd/actors/deck"
	"deckd/actors/ledger/words"
)

// passageBytes weighs the size of the index against the text that a search reads for each snippet.
const passageBytes = 24 << 10

// index stores the batches' entries, and indexes anew the passages that they fall into.
func index(tx Tx, batches []*batch, conversations map[Key]*Conversation) (err error) {
	var entries []*Entry
	distinct := map[[3]int64]*Entry{}
	spans := map[Key]Passage{}
	for _, b := range batches {
		for i := range b.entries {
			e := &b.entries[i]
			at := e.At.UnixMilli()
			identity := [3]int64{int64(e.Conversation), at, int64(e.Key)}
			if known := distinct[identity]; known == nil {
				distinct[identity], entries = e, append(entries, e)
			} else if len(e.Text) > len(known.Text) {
				known.Text = e.Text
			}
			if e.Role != deck.ToolRole {
				spans[e.Conversation] = widen(spans[e.Conversation], Passage{Conversation: e.Conversation, First: at, Last: at})
			}
		}
	}
	if err := tx.SaveEntries(entries); err != nil {
		return err
	}
	var terms words.Terms
	var passages []Indexed
	for key, conversation := range conversations {
		if conversation.Entries, err = tx.CountEntries(key); err != nil {
			return err
		}
		if span, spoke := spans[key]; spoke {
			if passages, err = recut(tx, span, &terms, passages); err != nil {
				return err
			}
		}
	}
	return tx.SavePassages(passages)
}

func widen(span, by Passage) Passage {
	if span == (Passage{}) {
		return by
	}
	span.First, span.Last, span.Bytes = min(span.First, by.First), max(span.Last, by.Last), span.Bytes+by.Bytes
	return span
}

// recut cuts a span into passages again, so that neither a file read twice nor one that grows line by line adds any.
func recut(tx Tx, span Passage, terms *words.Terms, passages []Indexed) ([]Indexed, error) {
	replaced, err := tx.TakePassages(span, passageBytes)
	if err != nil {
		return nil, err
	}
	for _, passage := range replaced {
		span = widen(span, passage)
	}
	var open Passage
	finish := func() { passages, open = append(passages, Indexed{open, terms.Take()}), Passage{} }
	err = tx.Said(span, func(e Entry) bool {
		// Entries of one moment stay together if they can, as a passage is known by its times.
		at := e.At.UnixMilli()
		if open.Bytes >= passageBytes && at > open.Last || open.Bytes+len(e.Text) > deck.EntryLimit && open.Bytes > 0 {
			finish()
		}
		terms.Add(e.Text)
		open = widen(open, Passage{span.Conversation, at, at, len(e.Text)})
		return true
	})
	if open.Bytes > 0 {
		finish()
	}
	return passages, err
}
