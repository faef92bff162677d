-- A page is half an hour of one source's samples, packed as page.go says.
CREATE TABLE pages (
    page    INTEGER NOT NULL,
    camera  TEXT    NOT NULL,
    zone    TEXT    NOT NULL,
    demo    INTEGER NOT NULL,
    samples BLOB    NOT NULL,
    PRIMARY KEY (page, camera, zone, demo)
) STRICT;

-- Times are seconds since 1970.
CREATE TABLE events (
    id        TEXT    PRIMARY KEY,
    name      TEXT    NOT NULL,
    since     INTEGER NOT NULL,
    until     INTEGER NOT NULL,
    time_zone TEXT    NOT NULL
) STRICT;

PRAGMA user_version = 1;
