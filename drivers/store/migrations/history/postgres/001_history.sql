-- +goose Up
-- One row: the prices that the rollups were summed at.
CREATE TABLE pricing (fingerprint TEXT NOT NULL);
INSERT INTO pricing VALUES ('');

-- How far each pass has read each transcript. key, here and below, is a hash of the agent's own name for the thing.
CREATE TABLE transcripts (
    pass  BIGINT NOT NULL,
    key   BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    data  TEXT NOT NULL,
    PRIMARY KEY (pass, key)
);

-- label is the title, folder and branch, folded for search. Times are Unix milliseconds.
CREATE TABLE conversations (
    key        BIGINT PRIMARY KEY,
    id         TEXT NOT NULL,
    agent      TEXT NOT NULL,
    project    TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    entries    BIGINT NOT NULL,
    label      TEXT NOT NULL,
    data       TEXT NOT NULL
);
CREATE INDEX conversations_by_update ON conversations (updated_at DESC, key);

-- Each response once. data is packed, since a column for each figure would double the time of a first scan.
CREATE TABLE responses (
    id   BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key  BIGINT NOT NULL UNIQUE,
    data BYTEA NOT NULL
);

-- Sums of responses by quarter hour since 1970. cost is in billionths of a dollar; unpriced counts responses.
CREATE TABLE rollups (
    quarter      BIGINT NOT NULL,
    model        TEXT NOT NULL,
    conversation BIGINT NOT NULL,
    responses    BIGINT NOT NULL,
    unpriced     BIGINT NOT NULL,
    cost         BIGINT NOT NULL,
    input        BIGINT NOT NULL,
    output       BIGINT NOT NULL,
    cache_write  BIGINT NOT NULL,
    cache_read   BIGINT NOT NULL,
    PRIMARY KEY (quarter, model, conversation)
);
CREATE INDEX rollups_by_conversation ON rollups (conversation);

CREATE TABLE entries (
    id           BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    conversation BIGINT NOT NULL,
    at           BIGINT NOT NULL,
    key          BIGINT NOT NULL,
    role         TEXT NOT NULL,
    tool         TEXT NOT NULL,
    subagent     BOOLEAN NOT NULL,
    text         TEXT NOT NULL,
    UNIQUE (conversation, at, key)
);
-- Finds the prompts that a fork has copied.
CREATE INDEX prompts_by_time ON entries (at) WHERE role = 'user' AND NOT subagent;

-- A passage is a stretch of a conversation that is indexed as one. deckd splits and folds the words itself.
CREATE TABLE passages (
    id           BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    conversation BIGINT NOT NULL,
    first_at     BIGINT NOT NULL,
    last_at      BIGINT NOT NULL,
    bytes        BIGINT NOT NULL
);
CREATE INDEX passages_by_conversation ON passages (conversation, last_at);
CREATE TABLE passage_terms (
    rowid BIGINT PRIMARY KEY,
    terms TSVECTOR NOT NULL
);
CREATE INDEX passage_terms_by_term ON passage_terms USING GIN (terms);
