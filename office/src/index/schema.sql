CREATE TABLE IF NOT EXISTS progress (clients INTEGER NOT NULL, consignments INTEGER NOT NULL);
INSERT INTO progress SELECT 0, 0 WHERE NOT EXISTS (SELECT * FROM progress);

-- The index holds nothing from beyond this point in the history of Redis's data.
CREATE TABLE IF NOT EXISTS position (term INTEGER NOT NULL, writes INTEGER NOT NULL);
INSERT INTO position SELECT 0, 0 WHERE NOT EXISTS (SELECT * FROM position);

-- `sort` and `words` are in lower-case ASCII.
CREATE TABLE IF NOT EXISTS clients (
    n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, sort TEXT NOT NULL, email TEXT, plain_id TEXT NOT NULL,
    is_blocked INTEGER NOT NULL, is_of_rehearsals INTEGER NOT NULL, words TEXT NOT NULL, summary TEXT NOT NULL,
    -- As a bank statement would write it.
    surname TEXT
);
CREATE INDEX IF NOT EXISTS by_surname ON clients (surname);
CREATE INDEX IF NOT EXISTS blocked ON clients (id) WHERE is_blocked;
CREATE INDEX IF NOT EXISTS by_name ON clients (sort, id);
CREATE INDEX IF NOT EXISTS by_email ON clients (email);
CREATE INDEX IF NOT EXISTS by_plain_id ON clients (plain_id);

-- Each client who has ever had another's email or plain id. Only these can be duplicates now.
CREATE TABLE IF NOT EXISTS once_alike (n INTEGER PRIMARY KEY);
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (words, tokenize = 'trigram', content = 'clients', content_rowid = 'n');
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);

-- Sales that have ended, each as it was at one version.
CREATE TABLE IF NOT EXISTS sales (sale TEXT PRIMARY KEY, version INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS accounts (sale TEXT, bidder TEXT, account TEXT NOT NULL, PRIMARY KEY (sale, bidder)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS titles (sale TEXT, lot TEXT, title TEXT NOT NULL, PRIMARY KEY (sale, lot)) WITHOUT ROWID;

-- Real accounts alone. `entry` and `standing` are in the links' binary encoding.
CREATE TABLE IF NOT EXISTS journal (
    date TEXT, at INTEGER, client TEXT, n INTEGER, entry BLOB NOT NULL,
    -- The amount of a payment.
    paid INTEGER,
    PRIMARY KEY (date, at, client, n)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS payments ON journal (paid, date) WHERE paid IS NOT NULL;
CREATE TABLE IF NOT EXISTS journalled (client TEXT PRIMARY KEY, entries INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS standings (client TEXT PRIMARY KEY, standing BLOB NOT NULL);

-- What the public may see of sales that are not drafts. `price` is the hammer price, or else the low estimate or the start.
CREATE TABLE IF NOT EXISTS offers (
    sale TEXT PRIMARY KEY, version INTEGER NOT NULL, title TEXT NOT NULL, currency TEXT NOT NULL,
    is_rehearsal INTEGER NOT NULL, has_ended INTEGER NOT NULL, date INTEGER, needs_settling INTEGER NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS offers_in_order ON offers (has_ended, date IS NULL, iif(has_ended, -date, date), sale);
CREATE TABLE IF NOT EXISTS lots (
    n INTEGER PRIMARY KEY, sale TEXT NOT NULL, place INTEGER NOT NULL, lot TEXT NOT NULL, category TEXT COLLATE NOCASE,
    price INTEGER NOT NULL, closed_as TEXT, summary TEXT NOT NULL,
    -- Of all that `summary` and the words are made from.
    digest INTEGER NOT NULL,
    -- A code, which no search shows.
    seller TEXT, has_items INTEGER NOT NULL,
    UNIQUE (sale, place)
);
CREATE INDEX IF NOT EXISTS by_seller ON lots (seller) WHERE seller IS NOT NULL;
CREATE INDEX IF NOT EXISTS sold_for_sellers ON lots (sale, lot, closed_as, seller) WHERE closed_as = 'sold' AND seller IS NOT NULL;
-- Each lot that a statement has given as sold.
CREATE TABLE IF NOT EXISTS settled (sale TEXT, lot TEXT, PRIMARY KEY (sale, lot)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS categories (
    sale TEXT, category TEXT COLLATE NOCASE, lots INTEGER NOT NULL, PRIMARY KEY (sale, category)
) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS lot_words USING fts5 (words, tokenize = 'unicode61', content = '', contentless_delete = 1);
CREATE VIRTUAL TABLE IF NOT EXISTS lot_stems USING fts5 (words, tokenize = 'porter unicode61', content = '', contentless_delete = 1);

-- Whose each consignment now is.
CREATE TABLE IF NOT EXISTS consigned (consignment INTEGER PRIMARY KEY, client TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS by_consignor ON consigned (client);
-- Summaries lie apart, so that a search which goes through every item reads little.
CREATE TABLE IF NOT EXISTS items (
    n INTEGER PRIMARY KEY, consignment INTEGER NOT NULL, state TEXT NOT NULL, location TEXT COLLATE NOCASE,
    category TEXT COLLATE NOCASE, sale TEXT, is_unsold INTEGER NOT NULL, sort TEXT NOT NULL, estimate INTEGER NOT NULL,
    digest INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS item_summaries (n INTEGER PRIMARY KEY, summary TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS items_by_consignment ON items (consignment DESC);
CREATE INDEX IF NOT EXISTS items_by_state ON items (state, consignment DESC);
CREATE INDEX IF NOT EXISTS items_by_location ON items (location, state);
CREATE INDEX IF NOT EXISTS items_by_category ON items (category);
CREATE VIRTUAL TABLE IF NOT EXISTS item_words USING fts5 (words, tokenize = 'unicode61', content = '', contentless_delete = 1);
CREATE VIRTUAL TABLE IF NOT EXISTS item_stems USING fts5 (words, tokenize = 'porter unicode61', content = '', contentless_delete = 1);

PRAGMA user_version = 1;
