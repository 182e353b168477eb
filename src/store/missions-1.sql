-- What `list` and `status` show. Large values are in other tables, to keep this one quick to scan.
CREATE TABLE missions (
    id TEXT NOT NULL UNIQUE COLLATE NOCASE, -- folder names ignore case on some systems
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    state TEXT NOT NULL,
    phase TEXT NOT NULL DEFAULT '',
    percent INTEGER NOT NULL DEFAULT 0,
    summary TEXT NOT NULL DEFAULT '',
    error TEXT NOT NULL DEFAULT 'null',
    request TEXT NOT NULL DEFAULT 'null',   -- a pause or cancel, for the owner to act on
    calls INTEGER NOT NULL DEFAULT 0,
    tokens INTEGER NOT NULL DEFAULT 0,
    micro_usd INTEGER NOT NULL DEFAULT 0,
    elapsed_ms INTEGER NOT NULL DEFAULT 0,
    refresh_of TEXT,                        -- the first mission of a series of refreshes
    saved_as TEXT UNIQUE,                   -- the report's name under research/
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
);

CREATE TABLE tasks (
    mission TEXT PRIMARY KEY COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    task TEXT NOT NULL,
    strategy TEXT NOT NULL REFERENCES texts (sha256)
);
CREATE INDEX tasks_by_strategy ON tasks (strategy);

CREATE TABLE reports (
    mission TEXT PRIMARY KEY COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    words TEXT NOT NULL, -- its heading and claims, folded, for searching
    report TEXT NOT NULL
);

-- The missions that a server has run.
CREATE TABLE served (
    mission TEXT PRIMARY KEY COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    desk TEXT,       -- the kind of server that should carry on with it after a restart, if any
    key TEXT UNIQUE, -- the digests of the idempotency key, and of the request that came with it
    request TEXT
);

CREATE TABLE steps (
    mission TEXT NOT NULL COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    place TEXT NOT NULL,                    -- its position in the declared order
    spec TEXT NOT NULL,
    result TEXT NOT NULL DEFAULT 'null',
    sources TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (mission, path)
);

CREATE TABLE journal (
    mission TEXT NOT NULL COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    step TEXT NOT NULL,
    request TEXT NOT NULL,                  -- its hash, taken before credentials are attached
    occurrence INTEGER NOT NULL,
    capability TEXT NOT NULL,
    ended TEXT NOT NULL,                    -- ok, passing (a failure that may pass) or failed
    outcome TEXT NOT NULL,
    sources TEXT NOT NULL,
    PRIMARY KEY (mission, step, request, occurrence)
);
CREATE INDEX journal_by_request ON journal (request);

CREATE TABLE cache (
    request TEXT PRIMARY KEY,
    stored_at TEXT NOT NULL,
    outcome TEXT NOT NULL,
    sources TEXT NOT NULL
);

CREATE TABLE events (
    mission TEXT NOT NULL COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    at TEXT NOT NULL,
    once TEXT,                              -- keeps a step that is run again from repeating itself
    event TEXT NOT NULL,
    PRIMARY KEY (mission, seq)
);
CREATE UNIQUE INDEX events_once ON events (mission, once) WHERE once IS NOT NULL;

CREATE TABLE texts (sha256 TEXT PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE sources (
    id TEXT PRIMARY KEY,
    sha256 TEXT NOT NULL REFERENCES texts (sha256),
    source TEXT NOT NULL
);
CREATE INDEX sources_by_text ON sources (sha256);

CREATE TABLE mission_sources (
    mission TEXT NOT NULL COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    source TEXT NOT NULL REFERENCES sources (id),
    PRIMARY KEY (mission, source)
) WITHOUT ROWID;
CREATE INDEX missions_by_source ON mission_sources (source);

-- Every price of a night that was seen or imported. They outlive their missions.
CREATE TABLE prices (place TEXT NOT NULL, seen TEXT NOT NULL, PRIMARY KEY (place, seen)) WITHOUT ROWID;

CREATE TABLE outbox (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    once TEXT NOT NULL,                     -- what it is a mail of, so that it is queued only once
    mission TEXT NOT NULL COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    sender TEXT NOT NULL,
    recipient TEXT NOT NULL,
    subject TEXT NOT NULL,
    message BLOB NOT NULL,                  -- emptied once it is sent
    state TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    updated_at TEXT NOT NULL,
    UNIQUE (once, recipient)
);
CREATE INDEX outbox_by_mission ON outbox (mission);
