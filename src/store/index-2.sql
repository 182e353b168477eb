-- From this version on, a large value in `contents.content` is a BLOB of deflated UTF-8.

-- Version 1 remembered a crash of the parser for good, so every file that failed is tried once more.
DELETE FROM files WHERE failure IS NOT NULL;

-- A file that an older reader read is read again.
ALTER TABLE files ADD COLUMN reader INTEGER NOT NULL DEFAULT 1;

-- One byte for each dimension. A passage has no row until it has been embedded.
CREATE TABLE vectors (
    document INTEGER NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    family TEXT NOT NULL,
    passage INTEGER NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (document, family, passage)
);

-- What `corrobora index` was given. It is kept though no mission reads it.
CREATE TABLE kept (path TEXT PRIMARY KEY) WITHOUT ROWID;
