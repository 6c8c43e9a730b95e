-- Format 1. Columns marked JSON hold JSON text.

CREATE TABLE streams (
    name TEXT PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE,
    revision INTEGER NOT NULL,  -- rises with each write, so that a process sees when another wrote
    description TEXT NOT NULL   -- JSON: a StreamRow
);

CREATE TABLE states (
    stream INTEGER NOT NULL,
    owner TEXT NOT NULL,        -- a policy's name
    state TEXT NOT NULL,        -- JSON
    PRIMARY KEY (stream, owner)
);

CREATE TABLE configs (
    id INTEGER PRIMARY KEY,
    changes TEXT NOT NULL UNIQUE  -- JSON: the values that differ from the stream's defaults
);

CREATE TABLE races (
    id INTEGER PRIMARY KEY,
    stream INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    at REAL NOT NULL,           -- Unix time
    instance TEXT NOT NULL,
    status TEXT NOT NULL,
    seconds REAL NOT NULL,
    objective REAL,
    bound REAL,
    note TEXT NOT NULL,
    plain_seconds REAL,
    champion INTEGER NOT NULL,  -- a config
    sense INTEGER NOT NULL,
    checked TEXT NOT NULL,      -- JSON
    features TEXT NOT NULL      -- JSON
);
CREATE INDEX races_of_stream ON races (stream);

CREATE TABLE runs (
    race INTEGER NOT NULL,
    position INTEGER NOT NULL,
    config INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    threads INTEGER NOT NULL,
    won INTEGER NOT NULL,
    ending TEXT NOT NULL,
    seconds REAL NOT NULL,
    cpu_seconds REAL NOT NULL,
    objective REAL,
    bound REAL,
    note TEXT NOT NULL,
    PRIMARY KEY (race, position)
) WITHOUT ROWID;

-- What the referee has ruled about a config: 'barred', or that the defaults have confirmed its
-- claim of 'infeasible' or 'unbounded'.
CREATE TABLE rulings (
    stream INTEGER NOT NULL,
    ruling TEXT NOT NULL,
    config INTEGER NOT NULL,
    PRIMARY KEY (stream, ruling, config)
) WITHOUT ROWID;

-- What a stream or an import teaches new streams.
CREATE TABLE lessons (
    solver TEXT NOT NULL,
    origin TEXT NOT NULL,       -- 'stream' or 'imported'
    source TEXT NOT NULL,
    lesson TEXT NOT NULL,       -- JSON
    PRIMARY KEY (solver, origin, source)
);
