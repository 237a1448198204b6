-- A pack, version 1. Its tables are the cache's, so that the same statements read both, but it has no
-- times, and `preludes` and `uses` stay empty. It has the table of tuning.sql too, with winners alone.
-- A file with any other schema is refused.
CREATE TABLE blobs (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, checksum INTEGER NOT NULL,
  size INTEGER NOT NULL, data BLOB NOT NULL);
CREATE TABLE entries (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, job_key BLOB NOT NULL,
  kernel TEXT NOT NULL, target TEXT NOT NULL, params TEXT NOT NULL, toolchain TEXT NOT NULL,
  size INTEGER NOT NULL, created INTEGER NOT NULL, seconds REAL NOT NULL, code INTEGER NOT NULL,
  checksum INTEGER NOT NULL, record BLOB NOT NULL, job BLOB NOT NULL);
CREATE TABLE entry_sources (entry INTEGER NOT NULL, blob INTEGER NOT NULL,
  PRIMARY KEY (entry, blob)) WITHOUT ROWID;
CREATE TABLE preludes (key BLOB PRIMARY KEY, blob INTEGER, checksum INTEGER) WITHOUT ROWID;
CREATE TABLE uses (id INTEGER PRIMARY KEY, used INTEGER);

-- Finds entries without a toolchain's identity. `lookup` is the job's portable hash, and `seal` a
-- checksum that ties it to the entry's job_key and toolchain.
CREATE TABLE portable (lookup BLOB NOT NULL, entry INTEGER NOT NULL, seal INTEGER NOT NULL,
  PRIMARY KEY (lookup, entry)) WITHOUT ROWID;
