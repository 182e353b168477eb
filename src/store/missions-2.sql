-- From this version on, a large value in `texts.text` or `sources.source` is a BLOB of deflated UTF-8.

-- The reports that a retry replaced, numbered from 1 within their mission.
CREATE TABLE earlier_reports (
    mission TEXT NOT NULL COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    report TEXT NOT NULL,
    PRIMARY KEY (mission, revision)
);

-- Every file or folder that a mission has named, in any of its runs. It says who still needs an index entry or
-- an upload, even when the task can no longer be read.
CREATE TABLE mission_paths (
    mission TEXT NOT NULL COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    PRIMARY KEY (mission, path)
) WITHOUT ROWID;
INSERT OR IGNORE INTO mission_paths
    SELECT mission, value FROM tasks, json_each(iif(json_valid(task), task, '{}'), '$.input.docs');

-- A file that a mission read before a retry with other paths is known only by its snapshot.
INSERT OR IGNORE INTO mission_paths
    SELECT mission, uri FROM mission_sources AS link
    JOIN (SELECT id, source ->> 'uri' AS uri FROM sources WHERE json_valid(source) AND source ->> 'origin' = 'file')
        ON id = link.source
    WHERE NOT EXISTS (SELECT 1 FROM mission_paths WHERE mission = link.mission AND instr(uri, path) = 1);

-- Prices from the user's files. They go with their mission, and of two for one thing the later counts.
CREATE TABLE imported_prices (
    mission TEXT NOT NULL COLLATE NOCASE REFERENCES missions (id) ON DELETE CASCADE,
    place TEXT NOT NULL,
    seen TEXT NOT NULL
);
CREATE INDEX imported_prices_by_mission ON imported_prices (mission);
CREATE INDEX imported_prices_by_place ON imported_prices (place);

-- Version 1 kept them in `prices`. Each goes to the missions whose tasks list it. One whose mission is gone stays.
CREATE TEMP TABLE listed AS
    SELECT missions.rowid AS number, mission,
        json_array(value ->> 'place', value ->> 'hotel', value ->> 'provider', value ->> 'on', value ->> 'check_in',
            value ->> '$.price.amount', value ->> '$.price.currency') AS key
    FROM tasks JOIN missions ON missions.id = mission,
        json_each(iif(json_valid(task), task, '{}'), iif(kind = 'prices', '$.input[2]', '$.input.own_prices'));
CREATE TEMP TABLE kept AS
    SELECT place, seen,
        json_array(place, seen ->> 'hotel', seen ->> 'provider', seen ->> 'on', seen ->> 'check_in',
            seen ->> '$.price.amount', seen ->> '$.price.currency') AS key
    FROM prices WHERE seen ->> 'party' IS NULL;
INSERT INTO imported_prices SELECT mission, place, seen FROM listed JOIN kept USING (key) ORDER BY number;
DELETE FROM prices WHERE (place, seen) IN (SELECT place, seen FROM imported_prices);
DROP TABLE listed;
DROP TABLE kept;

-- What has seen local text is marked, so that no later step or follow-up searches with it. A page that the user named
-- on a private network counts as local text.
CREATE TEMP TABLE intranet AS SELECT mission FROM tasks
    WHERE json_valid(task) AND task ->> '$.settings.allow_private' AND json_array_length(task, '$.input.urls') > 0;
UPDATE steps SET result = json_set(result, '$.is_private', json('true'))
    WHERE result != 'null' AND json_valid(result)
    AND (path = 'documents' OR path LIKE 'from/%' OR (path = 'pages' AND mission IN intranet));
UPDATE reports SET report = json_set(report, '$.is_private', json('true'))
    WHERE json_valid(report) AND mission IN intranet;
DROP TABLE intranet;
UPDATE tasks SET task = json_set(task, '$.settings.sends_file_text', json('true'))
    WHERE json_valid(task) AND (task ->> 'kind' IN ('audit', 'trip', 'agent') OR task ->> '$.input.shortlist' IS NOT NULL);
