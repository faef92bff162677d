-- Times are nanoseconds since 1970.
CREATE TABLE files (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  camera   TEXT NOT NULL,
  disk     TEXT NOT NULL,
  name     TEXT NOT NULL,
  state    TEXT NOT NULL,
  since    INTEGER NOT NULL,
  until    INTEGER NOT NULL,
  size     INTEGER NOT NULL,
  contents BLOB NOT NULL
) STRICT;
CREATE INDEX files_by_camera ON files (camera, until);
CREATE INDEX files_by_age ON files (until, size) WHERE state = 'whole';
CREATE INDEX files_to_tidy ON files (disk, state) WHERE state != 'whole';

-- What has been deleted from a file that is not yet rewritten.
CREATE TABLE cuts (
  file  INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
  since INTEGER NOT NULL,
  until INTEGER NOT NULL
) STRICT;
CREATE INDEX cuts_by_file ON cuts (file);

-- Where each disk was last seen. The appliance's own has no node.
CREATE TABLE disks (id TEXT PRIMARY KEY, node TEXT NOT NULL, name TEXT NOT NULL) STRICT;

CREATE TABLE retention (max_age INTEGER NOT NULL, max_bytes INTEGER NOT NULL) STRICT;
INSERT INTO retention VALUES (0, 0);

-- Sums of the files' sizes.
CREATE TABLE totals (disk TEXT NOT NULL, camera TEXT NOT NULL, bytes INTEGER NOT NULL, PRIMARY KEY (disk, camera)) STRICT, WITHOUT ROWID;
CREATE TRIGGER file_grows AFTER UPDATE OF size ON files BEGIN
  INSERT INTO totals VALUES (new.disk, new.camera, new.size - old.size) ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
CREATE TRIGGER file_goes AFTER DELETE ON files BEGIN
  UPDATE totals SET bytes = bytes - old.size WHERE disk = old.disk AND camera = old.camera;
  DELETE FROM totals WHERE disk = old.disk AND camera = old.camera AND bytes = 0;
END;

PRAGMA user_version = 1;
