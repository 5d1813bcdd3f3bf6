-- +goose Up

-- A shelf is the index of one tenant's crawls of one seed, so that a refresh
-- finds its unchanged pages there. Its id is a hash of the two, and is also the
-- advisory lock of whoever writes to it.
CREATE TABLE search_shelves (
    id        bigint PRIMARY KEY,
    tenant    text NOT NULL,
    spans     bigint NOT NULL,
    languages text[] NOT NULL
) WITH (fillfactor = 50);
CREATE INDEX search_shelves_by_tenant ON search_shelves (tenant);

-- A span is a run of passages of one page, short enough for a tsvector to keep
-- every position. Most pages are one span. It serves each page that has its key
-- and Markdown.
CREATE TABLE search_spans (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    shelf         bigint NOT NULL,
    key           uuid NOT NULL,
    start         integer NOT NULL,
    words         integer NOT NULL,
    is_last       boolean NOT NULL,
    markdown_hash bytea NOT NULL,
    url           text COLLATE "C" NOT NULL,
    passages      bytea NOT NULL,
    terms         tsvector NOT NULL,
    UNIQUE (shelf, key, markdown_hash, start)
-- A search visits many rows and reads the terms of few, so those lie apart.
) WITH (toast_tuple_target = 512);
ALTER TABLE search_spans ALTER terms SET STORAGE EXTERNAL, ALTER url SET STORAGE MAIN;
-- No plan depends on them, and gathering them would read every vector.
ALTER TABLE search_spans ALTER terms SET STATISTICS 0, ALTER passages SET STATISTICS 0;
-- Every lookup reads the whole pending list, so it is kept short.
CREATE INDEX search_spans_by_term ON search_spans USING gin (terms) WITH (gin_pending_list_limit = 1024);

-- A crawl is indexed as far as row seq, and the next row as far as resume_at.
CREATE TABLE search_progress (
    crawl_id  bigint PRIMARY KEY,
    seq       bigint NOT NULL,
    resume_at integer NOT NULL,
    pages     bigint NOT NULL,
    served_at timestamptz NOT NULL
) WITH (fillfactor = 50);

-- Crawls that may have rows to index. Each run adds a row of its own, so it
-- neither waits for the indexer nor is lost when the run before is struck off.
CREATE TABLE search_queue (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    crawl_id bigint NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 200);
INSERT INTO search_queue (crawl_id) SELECT id FROM crawls;

-- Deleted crawls, whose shelf has been cleared of unused spans up to a key.
CREATE TABLE search_sweeps (
    crawl_id bigint PRIMARY KEY,
    tenant   text NOT NULL,
    url      text NOT NULL,
    next_key uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000'
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 200);

-- +goose StatementBegin
CREATE FUNCTION search_follow_crawl() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        INSERT INTO search_sweeps (crawl_id, tenant, url) VALUES (OLD.id, OLD.tenant, OLD.url);
    ELSE
        INSERT INTO search_queue (crawl_id) VALUES (NEW.id);
    END IF;
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER search_follows AFTER INSERT OR DELETE ON crawls
    FOR EACH ROW EXECUTE FUNCTION search_follow_crawl();
CREATE TRIGGER search_follows_resume AFTER UPDATE OF run ON crawls
    FOR EACH ROW WHEN (NEW.run <> OLD.run) EXECUTE FUNCTION search_follow_crawl();
