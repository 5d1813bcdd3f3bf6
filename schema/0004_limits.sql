-- +goose Up

-- One row: the server's limits on each tenant, which workers apply too. 0 is no limit.
CREATE TABLE tenant_limits (
    max_running      bigint NOT NULL,
    max_stored_bytes bigint NOT NULL
);
INSERT INTO tenant_limits VALUES (0, 0);

ALTER TABLE processes ADD renders boolean NOT NULL DEFAULT false;
CREATE OR REPLACE VIEW live_workers AS SELECT id, renders FROM processes WHERE is_worker AND expires_at > clock_timestamp();

CREATE INDEX urls_listed ON urls (crawl_id) WHERE outcome = 'listed';

-- Scrapes can outnumber crawls by far, and most lookups are not for them.
CREATE INDEX crawls_running_by_tenant ON crawls (tenant) WHERE state = 'running';
CREATE INDEX crawls_without_scrapes ON crawls (id) WHERE NOT is_scrape;
CREATE INDEX crawls_without_scrapes_by_tenant ON crawls (tenant, id) WHERE NOT is_scrape;
DROP INDEX crawls_by_seed;
CREATE INDEX crawls_by_seed ON crawls (tenant, md5(url), id) WHERE NOT is_scrape;

-- Content that a refresh or a scrape took over from an earlier crawl was not counted.
UPDATE crawls SET stored_bytes = held.bytes
FROM (
    SELECT crawl_id, sum(octet_length(data)) AS bytes FROM blob_uses JOIN blobs USING (hash)
    WHERE crawl_id IN (SELECT id FROM crawls WHERE previous_id IS NOT NULL OR is_scrape) GROUP BY crawl_id
) held WHERE id = held.crawl_id AND stored_bytes <> held.bytes;

-- The problems that stored rows show. They are read as text, which no record can make fail.
UPDATE crawls SET progress = progress || jsonb_build_object('problems', found.problems)
FROM (
    SELECT crawl_id, jsonb_object_agg(code, n) AS problems
    FROM (
        SELECT crawl_id, count(*) AS n,
            CASE WHEN status = 'failed' THEN substring(record::text FROM '"error":\{"code":"(\w+)"') ELSE 'TRUNCATED' END AS code
        FROM pages
        WHERE CASE WHEN status = 'failed' THEN record::text !~ '"statusCode":(404|410),' ELSE record::text LIKE '%"truncated":true%' END
        GROUP BY crawl_id, code
    ) counted WHERE code IS NOT NULL GROUP BY crawl_id
) found WHERE id = found.crawl_id;

-- The totals of a tenant's crawls that have ended. Running ones are few and are
-- added when asked, so that their commits do not queue for this row.
CREATE TABLE ended_usage (
    tenant       text PRIMARY KEY,
    crawls       bigint NOT NULL,
    pages        bigint NOT NULL,
    stored_bytes bigint NOT NULL
) WITH (fillfactor = 20);
INSERT INTO ended_usage
SELECT tenant, count(*), coalesce(sum((progress->>'stored')::bigint), 0), sum(stored_bytes)
FROM crawls WHERE state <> 'running' AND NOT deleted GROUP BY tenant;

-- +goose StatementBegin
CREATE FUNCTION track_ended_usage() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    was integer := (TG_OP = 'UPDATE' AND OLD.state <> 'running' AND NOT OLD.deleted)::integer;
    now integer := (NEW.state <> 'running' AND NOT NEW.deleted)::integer;
BEGIN
    INSERT INTO ended_usage AS total VALUES (NEW.tenant, now - was,
        now * coalesce((NEW.progress->>'stored')::bigint, 0) - was * coalesce((OLD.progress->>'stored')::bigint, 0),
        now * NEW.stored_bytes - was * coalesce(OLD.stored_bytes, 0))
    ON CONFLICT (tenant) DO UPDATE SET crawls = total.crawls + excluded.crawls, pages = total.pages + excluded.pages,
        stored_bytes = total.stored_bytes + excluded.stored_bytes;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- A crawl is marked deleted before its row goes, so a DELETE changes no total.
CREATE TRIGGER ended_usage_on_insert AFTER INSERT ON crawls FOR EACH ROW
WHEN (NEW.state <> 'running') EXECUTE FUNCTION track_ended_usage();
CREATE TRIGGER ended_usage_on_update AFTER UPDATE ON crawls FOR EACH ROW
WHEN ((OLD.state <> 'running' OR NEW.state <> 'running')
    AND (OLD.state, OLD.deleted, OLD.stored_bytes) IS DISTINCT FROM (NEW.state, NEW.deleted, NEW.stored_bytes))
EXECUTE FUNCTION track_ended_usage();
