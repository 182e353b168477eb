-- From this version on, a large value in `contents.content` is a BLOB of deflated UTF-8.

-- Version 1 remembered a crash of the parser for good, so every file that failed is tried once more.
DELETE FROM files WHERE failure IS NOT NULL;
