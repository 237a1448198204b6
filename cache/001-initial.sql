-- Schema version 1. Each later version is a further file that migrates from the one before it, and
-- PRAGMA user_version counts the files applied. docs/cache.md describes the tables.

-- Code, sources, headers and preludes, each stored once.
CREATE TABLE blobs (
  id       INTEGER PRIMARY KEY,
  digest   BLOB NOT NULL UNIQUE, -- SHA-256 of data
  checksum INTEGER NOT NULL,     -- XXH3 of data, checked on every read
  size     INTEGER NOT NULL,
  data     BLOB NOT NULL
);

CREATE TABLE entries (
  id        INTEGER PRIMARY KEY,
  key       TEXT NOT NULL UNIQUE, -- of job_key and the inputs in record
  job_key   BLOB NOT NULL,        -- SHA-256 of the toolchain's identity and the job
  kernel    TEXT NOT NULL,
  target    TEXT NOT NULL,
  params    TEXT NOT NULL,        -- NAME=VALUE, a line each
  toolchain TEXT NOT NULL,
  size      INTEGER NOT NULL,     -- of the code
  created   INTEGER NOT NULL,     -- seconds since 1970
  seconds   REAL NOT NULL,        -- that the compile took
  code      INTEGER NOT NULL REFERENCES blobs,
  checksum  INTEGER NOT NULL,     -- ties job_key, record and the code together
  record    BLOB NOT NULL,        -- inputs, log, options and metadata
  job       BLOB NOT NULL         -- what job_key was made from
);
CREATE INDEX entries_by_job ON entries (job_key);

-- The sources and headers that an entry's job and record name by digest.
CREATE TABLE entry_sources (
  entry INTEGER NOT NULL REFERENCES entries,
  blob  INTEGER NOT NULL REFERENCES blobs,
  PRIMARY KEY (entry, blob)
) WITHOUT ROWID;

CREATE TABLE preludes (
  key       BLOB PRIMARY KEY, -- of the toolchain, the target and the options
  toolchain TEXT NOT NULL,
  blob      INTEGER NOT NULL REFERENCES blobs,
  checksum  INTEGER NOT NULL  -- ties key and the blob together
) WITHOUT ROWID;

-- What is known of this machine's files: content hashes and toolchains, each with the stat results
-- that it holds for. It only spares work, and means nothing on another machine.
CREATE TABLE local_facts (
  subject  TEXT PRIMARY KEY,
  checksum INTEGER NOT NULL,
  fact     BLOB NOT NULL
) WITHOUT ROWID;
