-- Schema version 2: what eviction and explaining need.

-- When each entry and prelude was last made or hit. Hits reach this by way of the usage file.
CREATE TABLE uses (
  id   INTEGER PRIMARY KEY, -- an entry's id, or the negated id of a prelude's blob
  used INTEGER NOT NULL     -- microseconds since 1970
);
INSERT INTO uses SELECT id, created * 1000000 FROM entries;
INSERT OR IGNORE INTO uses SELECT -blob, strftime('%s', 'now') * 1000000 FROM preludes;
CREATE INDEX uses_by_time ON uses (used);

CREATE INDEX entries_by_name ON entries (kernel, params);
CREATE INDEX entries_by_code ON entries (code);
CREATE INDEX entry_sources_by_blob ON entry_sources (blob);

-- Deleting an entry or a prelude takes with it whatever nothing else points to.
CREATE VIEW unused_blobs AS SELECT id FROM blobs b
  WHERE NOT EXISTS (SELECT 1 FROM entries WHERE code = b.id)
    AND NOT EXISTS (SELECT 1 FROM entry_sources WHERE blob = b.id)
    AND NOT EXISTS (SELECT 1 FROM preludes WHERE blob = b.id);

CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
  DELETE FROM uses WHERE id = old.id;
  DELETE FROM entry_sources WHERE entry = old.id;
  DELETE FROM blobs WHERE id = (SELECT id FROM unused_blobs WHERE id = old.code);
END;

CREATE TRIGGER source_deleted AFTER DELETE ON entry_sources BEGIN
  DELETE FROM blobs WHERE id = (SELECT id FROM unused_blobs WHERE id = old.blob);
END;

CREATE TRIGGER prelude_deleted AFTER DELETE ON preludes BEGIN
  DELETE FROM uses WHERE id = -old.blob;
  DELETE FROM blobs WHERE id = (SELECT id FROM unused_blobs WHERE id = old.blob);
END;
