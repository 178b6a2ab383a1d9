-- +goose Up
-- One row: the prices that the rollups were summed at.
CREATE TABLE pricing (fingerprint TEXT NOT NULL);
INSERT INTO pricing VALUES ('');

-- How far each pass has read each transcript. key, here and below, is a hash of the agent's own name for the thing.
CREATE TABLE transcripts (
    pass  INTEGER NOT NULL,
    key   INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    data  TEXT NOT NULL,
    PRIMARY KEY (pass, key)
) WITHOUT ROWID;

-- label is the title, folder and branch, folded for search. Times are Unix milliseconds.
CREATE TABLE conversations (
    key        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL,
    agent      TEXT NOT NULL,
    project    TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    entries    INTEGER NOT NULL,
    label      TEXT NOT NULL,
    data       TEXT NOT NULL
);
-- It covers the list of chats and a search of labels.
CREATE INDEX conversations_by_update ON conversations (updated_at DESC, key, entries, agent, project, id, label);

-- Each response once. data is packed, since a column for each figure would double the time of a first scan.
-- Keys are random, so they stay in an index of their own, of which a commit rewrites far less than of the table.
CREATE TABLE responses (
    id   INTEGER PRIMARY KEY,
    key  INTEGER NOT NULL UNIQUE,
    data BLOB NOT NULL
);

-- Sums of responses by quarter hour since 1970. cost is in billionths of a dollar; unpriced counts responses.
CREATE TABLE rollups (
    quarter      INTEGER NOT NULL,
    model        TEXT NOT NULL,
    conversation INTEGER NOT NULL,
    responses    INTEGER NOT NULL,
    unpriced     INTEGER NOT NULL,
    cost         INTEGER NOT NULL,
    input        INTEGER NOT NULL,
    output       INTEGER NOT NULL,
    cache_write  INTEGER NOT NULL,
    cache_read   INTEGER NOT NULL,
    PRIMARY KEY (quarter, model, conversation)
) WITHOUT ROWID;
CREATE INDEX rollups_by_conversation ON rollups (conversation);

CREATE TABLE entries (
    id           INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL,
    at           INTEGER NOT NULL,
    key          INTEGER NOT NULL,
    role         TEXT NOT NULL,
    tool         TEXT NOT NULL,
    subagent     INTEGER NOT NULL,
    text         TEXT NOT NULL,
    UNIQUE (conversation, at, key)
);
-- Finds the prompts that a fork has copied.
CREATE INDEX prompts_by_time ON entries (at) WHERE role = 'user' AND NOT subagent;

-- A passage is a stretch of a conversation that is indexed as one. deckd splits and folds the words itself.
CREATE TABLE passages (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL,
    first_at     INTEGER NOT NULL,
    last_at      INTEGER NOT NULL,
    bytes        INTEGER NOT NULL
);
CREATE INDEX passages_by_conversation ON passages (conversation, last_at);
CREATE VIRTUAL TABLE passage_terms USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
-- Merging sixteen segments at once, not four, makes a first scan much cheaper and a search little dearer.
INSERT INTO passage_terms (passage_terms, rank) VALUES ('automerge', 16), ('crisismerge', 32), ('deletemerge', 40), ('hashsize', 2097152);
