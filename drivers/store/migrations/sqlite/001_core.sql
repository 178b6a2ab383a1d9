-- +goose Up
-- One row: this machine, the first event that a start after a crash must replay, and the last whose body has expired.
CREATE TABLE local_machine (
    id              TEXT NOT NULL,
    epoch           INTEGER NOT NULL,
    replay_from     INTEGER NOT NULL,
    expired_through INTEGER NOT NULL DEFAULT 0,
    restored_at     INTEGER NOT NULL DEFAULT 0
);

-- seq is the order in this store; (machine, epoch, n) is the order on the machine that wrote the event.
CREATE TABLE events (
    seq     INTEGER PRIMARY KEY,
    block   INTEGER NOT NULL,
    machine TEXT NOT NULL,
    epoch   INTEGER NOT NULL,
    n       INTEGER NOT NULL,
    id      TEXT NOT NULL UNIQUE,
    session TEXT NOT NULL,
    data    TEXT NOT NULL
);
-- Leading with the block keeps a commit's index writes on a few pages, however many sessions there are.
CREATE INDEX events_by_session ON events (block, session);

-- body_at, here and in requests, is set while the row has a body that may expire. Times are Unix milliseconds.
CREATE TABLE sessions (
    machine     TEXT NOT NULL,
    id          TEXT NOT NULL,
    ended_at    INTEGER,
    body_at     INTEGER,
    title       TEXT NOT NULL,
    first_seq   INTEGER NOT NULL,
    through_seq INTEGER NOT NULL,
    state       TEXT NOT NULL,
    PRIMARY KEY (machine, id)
);
CREATE INDEX sessions_by_end ON sessions (machine, ended_at, id);
CREATE INDEX sessions_by_title ON sessions (machine, title, ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX sessions_pinned ON sessions (machine, ended_at) WHERE ended_at IS NOT NULL AND state LIKE '%"pin":%';
CREATE INDEX sessions_named ON sessions (machine, ended_at, id, title) WHERE ended_at IS NOT NULL AND state LIKE '%"name":%';
CREATE INDEX sessions_by_body ON sessions (body_at, id) WHERE body_at IS NOT NULL;

CREATE TABLE requests (
    id      TEXT PRIMARY KEY,
    machine TEXT NOT NULL,
    body_at INTEGER,
    data    TEXT NOT NULL
);
CREATE INDEX requests_by_body ON requests (body_at, id) WHERE body_at IS NOT NULL;

CREATE TABLE devices (
    id         TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    data       TEXT NOT NULL
);

-- At most one row.
CREATE TABLE password (
    data TEXT NOT NULL
);

CREATE TABLE audit (
    id   TEXT PRIMARY KEY,
    data TEXT NOT NULL
);

CREATE TABLE budgets (
    id   TEXT PRIMARY KEY,
    data TEXT NOT NULL
);

CREATE TABLE limits (
    machine TEXT PRIMARY KEY,
    data    TEXT NOT NULL
);

CREATE TABLE hats (
    project TEXT PRIMARY KEY,
    hat     TEXT NOT NULL
);

-- The ends of turns and of waits, for the digest. at is in Unix microseconds and waited in nanoseconds.
CREATE TABLE moments (
    at      INTEGER NOT NULL,
    machine TEXT NOT NULL,
    session TEXT NOT NULL,
    outcome TEXT NOT NULL,
    waited  INTEGER NOT NULL,
    PRIMARY KEY (at, machine, session, outcome)
) WITHOUT ROWID;

CREATE TABLE alerts (
    machine TEXT PRIMARY KEY,
    data    TEXT NOT NULL
);

CREATE TABLE rules (
    id   TEXT PRIMARY KEY,
    data TEXT NOT NULL
);

CREATE TABLE chats (
    machine TEXT NOT NULL,
    session TEXT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (machine, session)
);

-- Lists: the tags and the offered folders of a conversation, and with an empty session the macros and the dev servers.
CREATE TABLE workspace (
    machine TEXT NOT NULL,
    topic   TEXT NOT NULL,
    session TEXT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (machine, topic, session)
);

-- data is what a list shows, and body the rest. The other columns repeat what queries choose by; parent is 0 for none.
CREATE TABLE tasks (
    id        INTEGER PRIMARY KEY,
    machine   TEXT NOT NULL,
    key       TEXT UNIQUE,
    version   INTEGER NOT NULL,
    status    TEXT NOT NULL,
    priority  INTEGER NOT NULL,
    agent     TEXT NOT NULL,
    parent    INTEGER NOT NULL,
    startable INTEGER NOT NULL,
    proposed  INTEGER NOT NULL,
    needs     INTEGER NOT NULL,
    live      INTEGER NOT NULL,
    data      TEXT NOT NULL,
    body      TEXT NOT NULL
);
CREATE INDEX tasks_startable ON tasks (machine, priority, id, agent, startable) WHERE startable = 1;
CREATE INDEX tasks_by_status ON tasks (status, id);
CREATE INDEX tasks_by_parent ON tasks (parent, id) WHERE parent <> 0;
CREATE INDEX tasks_proposed ON tasks (id) WHERE proposed = 1;
CREATE INDEX tasks_needing ON tasks (id) WHERE needs = 1;
CREATE INDEX tasks_live ON tasks (id) WHERE live = 1;

CREATE TABLE task_blockers (
    task    INTEGER NOT NULL,
    blocker INTEGER NOT NULL,
    PRIMARY KEY (task, blocker)
);
CREATE INDEX task_blockers_by_blocker ON task_blockers (blocker);

-- Ids sort by time. task is 0 for none.
CREATE TABLE task_events (
    id      TEXT PRIMARY KEY,
    kind    TEXT NOT NULL,
    task    INTEGER NOT NULL,
    session TEXT NOT NULL,
    data    TEXT NOT NULL
);
CREATE INDEX task_events_by_task ON task_events (task, id);
CREATE INDEX task_events_by_session ON task_events (session, task);
CREATE INDEX task_events_by_kind ON task_events (kind, id);

CREATE TABLE schedules (
    machine TEXT PRIMARY KEY,
    data    TEXT NOT NULL
);

CREATE TABLE crons (
    machine TEXT NOT NULL,
    id      TEXT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (machine, id)
);

CREATE TABLE memories (
    id   INTEGER PRIMARY KEY,
    data TEXT NOT NULL
);

-- One row has all the memories of a term, so that a long task's text reads few rows.
CREATE TABLE memory_terms (
    term     TEXT PRIMARY KEY,
    postings TEXT NOT NULL
);

CREATE TABLE orchestrators (
    machine TEXT PRIMARY KEY,
    data    TEXT NOT NULL
);

-- The place whose weather readers show, and its last forecast.
CREATE TABLE weather (
    machine TEXT PRIMARY KEY,
    data    TEXT NOT NULL
);

-- The workers that relay to this hub, each with the last of its events that is stored.
CREATE TABLE machines (
    id        TEXT PRIMARY KEY,
    links     INTEGER NOT NULL,
    cursor_n  INTEGER NOT NULL,
    cursor_id TEXT NOT NULL,
    data      TEXT NOT NULL
);

CREATE TABLE relayed_sessions (
    machine  TEXT NOT NULL,
    id       TEXT NOT NULL,
    ended_at INTEGER,
    title    TEXT NOT NULL,
    data     TEXT NOT NULL,
    PRIMARY KEY (machine, id)
);
CREATE INDEX relayed_sessions_by_end ON relayed_sessions (ended_at);

CREATE TABLE relayed_events (
    machine TEXT NOT NULL,
    id      TEXT NOT NULL,
    session TEXT NOT NULL,
    epoch   INTEGER NOT NULL,
    n       INTEGER NOT NULL,
    body_at INTEGER,
    data    TEXT NOT NULL,
    PRIMARY KEY (id, machine)
);
CREATE INDEX relayed_events_by_body ON relayed_events (body_at, id) WHERE body_at IS NOT NULL;
CREATE INDEX relayed_events_by_session ON relayed_events (machine, session, n);

CREATE TABLE judge_tallies (
    machine TEXT PRIMARY KEY,
    data    TEXT NOT NULL
);

-- No score reads these. A series is a digest of the judge and the sample.
CREATE TABLE reference_verdicts (
    machine TEXT NOT NULL,
    episode TEXT NOT NULL,
    series  TEXT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (machine, episode, series)
);

-- data is an episode with its verdicts, and reading what it takes to follow its edits. The other columns repeat what queries choose by.
CREATE TABLE episodes (
    id           TEXT PRIMARY KEY,
    machine      TEXT NOT NULL,
    session      TEXT NOT NULL,
    ended_at     INTEGER NOT NULL,
    agent        TEXT NOT NULL,
    model        TEXT NOT NULL,
    category     TEXT NOT NULL,
    project      TEXT NOT NULL,
    project_name TEXT NOT NULL,
    task         TEXT NOT NULL,
    band         TEXT NOT NULL,
    score        REAL,
    cost         REAL,
    seconds      REAL NOT NULL,
    gradeable    INTEGER NOT NULL,
    judged       INTEGER NOT NULL,
    labelled     INTEGER NOT NULL,
    judge_from   INTEGER,
    following    INTEGER NOT NULL,
    body_at      INTEGER,
    data         TEXT NOT NULL,
    reading      TEXT
);
CREATE INDEX episodes_by_session ON episodes (session);
-- It covers a scorecard and every filter, so a list reads only the rows that it shows.
CREATE INDEX episodes_by_end ON episodes (ended_at, id, gradeable, agent, model, category, score, cost, seconds, project, project_name, task, band, judged, labelled, judge_from);
CREATE INDEX episodes_following ON episodes (project, following) WHERE following > 0;
CREATE INDEX episodes_by_body ON episodes (body_at, id) WHERE body_at IS NOT NULL;

-- How each session stood when it was last cut into episodes.
CREATE TABLE episode_bookmarks (
    machine TEXT NOT NULL,
    session TEXT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (machine, session)
);

CREATE TABLE relayed_requests (
    id      TEXT PRIMARY KEY,
    machine TEXT NOT NULL,
    body_at INTEGER,
    data    TEXT NOT NULL
);
CREATE INDEX relayed_requests_by_body ON relayed_requests (body_at, id) WHERE body_at IS NOT NULL;

-- Where a hub has sent the task of each idempotency key.
CREATE TABLE placements (
    key     TEXT PRIMARY KEY,
    machine TEXT NOT NULL,
    repo    TEXT NOT NULL
);

-- The alerts that workers have handed over. A settled one stays for a while, so that a repeat is known. at is in Unix microseconds.
CREATE TABLE relayed_alerts (
    machine TEXT NOT NULL,
    id      TEXT NOT NULL,
    at      INTEGER NOT NULL,
    shown   INTEGER NOT NULL,
    settled INTEGER NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (machine, id)
);
CREATE INDEX relayed_alerts_unsettled ON relayed_alerts (at) WHERE settled = 0;

-- The workers' usage, as in the history's conversations and rollups. digest, here and below, is the worker's.
CREATE TABLE relayed_conversations (
    machine    TEXT NOT NULL,
    session    TEXT NOT NULL,
    digest     INTEGER NOT NULL,
    agent      TEXT NOT NULL,
    project    TEXT NOT NULL,
    title      TEXT NOT NULL,
    agent_cost INTEGER NOT NULL,
    PRIMARY KEY (machine, session)
);

CREATE TABLE relayed_rollups (
    machine     TEXT NOT NULL,
    session     TEXT NOT NULL,
    quarter     INTEGER NOT NULL,
    model       TEXT NOT NULL,
    responses   INTEGER NOT NULL,
    unpriced    INTEGER NOT NULL,
    cost        INTEGER NOT NULL,
    input       INTEGER NOT NULL,
    output      INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    cache_read  INTEGER NOT NULL,
    PRIMARY KEY (session, machine, quarter, model)
) WITHOUT ROWID;
CREATE INDEX relayed_rollups_by_quarter ON relayed_rollups (quarter);

-- Apart from episodes, so that nothing which judges or follows those can take one for this machine's.
CREATE TABLE relayed_episodes (
    machine      TEXT NOT NULL,
    id           TEXT NOT NULL,
    digest       INTEGER NOT NULL,
    session      TEXT NOT NULL,
    ended_at     INTEGER NOT NULL,
    agent        TEXT NOT NULL,
    model        TEXT NOT NULL,
    category     TEXT NOT NULL,
    project      TEXT NOT NULL,
    project_name TEXT NOT NULL,
    task         TEXT NOT NULL,
    band         TEXT NOT NULL,
    score        REAL,
    cost         REAL,
    seconds      REAL NOT NULL,
    gradeable    INTEGER NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (machine, id)
);
CREATE INDEX relayed_episodes_by_id ON relayed_episodes (id);
CREATE INDEX relayed_episodes_by_session ON relayed_episodes (session);
CREATE INDEX relayed_episodes_by_end ON relayed_episodes (ended_at, id);

-- It has a row while the endpoint for outside assistants is on.
CREATE TABLE grants_on (
    id INTEGER PRIMARY KEY
);

CREATE TABLE grants (
    id   TEXT PRIMARY KEY,
    data TEXT NOT NULL
);

-- The texts of a grant's briefings and replies, and its avatar.
CREATE TABLE grant_contents (
    grant_id TEXT NOT NULL,
    name     TEXT NOT NULL,
    body     BLOB NOT NULL,
    PRIMARY KEY (grant_id, name)
);
