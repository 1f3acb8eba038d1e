-- A database in format 1, as of 2000-01-01 00:00 UTC. Never edit it: every later version must open it.
CREATE TABLE records (key TEXT PRIMARY KEY, value BLOB NOT NULL, expires INTEGER) STRICT, WITHOUT ROWID;
CREATE TABLE counters (key TEXT PRIMARY KEY, value BLOB NOT NULL, expires INTEGER) STRICT, WITHOUT ROWID;
CREATE INDEX records_expires ON records (expires) WHERE expires IS NOT NULL;
CREATE INDEX counters_expires ON counters (expires) WHERE expires IS NOT NULL;
INSERT INTO records VALUES
  ('key:aaaaaaaaaaaa', CAST('{"account":"alice","sha256":"wNWxqQa/33WukxUn/MUaCXkxaxT3mlQFEPaMm8shfTw=","created":"1999-12-01T00:00:00Z"}' AS BLOB), NULL),
  ('key:bbbbbbbbbbbb', CAST('{"account":"alice","sha256":"6lYS/jVv6UqDJpuRbTGBukLQvLmonsjBopDHcrt+Us0=","created":"1999-12-01T00:00:00Z","revoked":"1999-12-02T00:00:00Z"}' AS BLOB), NULL),
  ('limits:alice', CAST('{"per_minute":10,"per_day":100}' AS BLOB), NULL);
-- Two calls this minute, and 40 today.
INSERT INTO counters VALUES ('usage:alice', X'000000dc6ad096600000000000000002000000dc6ff608000000000000000028', 946771200000000);
PRAGMA user_version = 1;
