-- Where the tagger found names in a document, so that it reads each text once. `digest` is that of
-- the tagger and the text, `item` is the document's id, and `tags` has places and no words.
CREATE TABLE store.name_tags (
    digest TEXT NOT NULL, item TEXT NOT NULL, tags JSON NOT NULL, created_at TIMESTAMPTZ DEFAULT now()
);
