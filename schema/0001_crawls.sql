-- +goose Up

CREATE TABLE tenants (
    name       text PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO tenants (name) VALUES ('local');

CREATE TABLE tokens (
    id         text PRIMARY KEY,
    tenant     text NOT NULL REFERENCES tenants,
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- What `drover allow` opened.
CREATE TABLE openings (address text PRIMARY KEY);

-- The server's fetch policy, as digests, which each worker must share.
CREATE TABLE policy (setting text PRIMARY KEY, digest text NOT NULL);

-- Each live server and worker. Its ports and addresses are closed to crawls.
CREATE TABLE processes (
    id         text PRIMARY KEY,
    is_worker  boolean NOT NULL,
    ports      integer[] NOT NULL,
    addresses  text[] NOT NULL,
    expires_at timestamptz NOT NULL
);

-- One row. Workers wind this clock; it stops a second after the last one did,
-- so maxSeconds is not spent on an outage or a sleeping machine.
CREATE TABLE clock (
    seconds     double precision NOT NULL,
    wound_at    timestamptz NOT NULL,
    -- Whoever moves patrolled_at makes the next round of running crawls.
    patrolled_at timestamptz NOT NULL,
    patrol_after bigint NOT NULL
);
INSERT INTO clock VALUES (0, 'epoch', 'epoch', 0);

CREATE FUNCTION live_seconds() RETURNS double precision LANGUAGE sql AS
'SELECT seconds + greatest(0, least(1, extract(epoch FROM clock_timestamp() - wound_at))) FROM clock';

CREATE TABLE crawls (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id       uuid NOT NULL UNIQUE,
    tenant          text NOT NULL REFERENCES tenants,
    url             text NOT NULL,
    is_scrape       boolean NOT NULL,
    spec            jsonb NOT NULL,
    secrets         bytea,
    roots           jsonb NOT NULL,
    scope_version   integer NOT NULL DEFAULT 1,
    -- Pages of two crawls with one digest were fetched and converted alike.
    options_digest  bytea NOT NULL,
    idempotency_key text,
    request_digest  bytea,

    state           text NOT NULL,
    -- Each start or resume is a run, with a workflow of its own.
    run             integer NOT NULL DEFAULT 1,
    launched        boolean NOT NULL DEFAULT false,
    run_started_at  timestamptz NOT NULL DEFAULT now(),
    wake_at         timestamptz NOT NULL DEFAULT now(),
    progress        jsonb NOT NULL,
    last_seq        bigint NOT NULL DEFAULT 0,
    stored_bytes    bigint NOT NULL DEFAULT 0,

    -- A refresh names the crawl it compares with, and the first of their series.
    previous_id     uuid,
    series_id       uuid NOT NULL,
    every           text NOT NULL DEFAULT '',
    created_at      timestamptz NOT NULL DEFAULT now(),
    ended_at        timestamptz,
    -- A deleted crawl is gone for callers at once, and swept in batches.
    deleted         boolean NOT NULL DEFAULT false
) WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0.02);
CREATE UNIQUE INDEX crawls_idempotency ON crawls (tenant, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX crawls_by_tenant ON crawls (tenant, id);
CREATE INDEX crawls_by_seed ON crawls (tenant, md5(url), id);
CREATE INDEX crawls_by_series ON crawls (series_id, id);
CREATE INDEX crawls_running ON crawls (id) WHERE state = 'running';
CREATE INDEX crawls_scheduled ON crawls (series_id) WHERE every <> '';
CREATE INDEX crawls_ended ON crawls (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX crawls_deleted ON crawls (id) WHERE deleted;

-- A lane's row is its lease and its fence: it may commit only while the row
-- exists, and deleting the row hands its claims back.
CREATE TABLE lanes (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    crawl_id     bigint NOT NULL,
    worker       text NOT NULL,
    claims       bigint[] NOT NULL DEFAULT '{}',
    claims_until timestamptz NOT NULL,
    expires_at   timestamptz NOT NULL
) WITH (fillfactor = 50);
ALTER TABLE lanes ALTER claims SET STORAGE EXTERNAL;
CREATE INDEX lanes_by_crawl ON lanes (crawl_id);

CREATE VIEW live_workers AS SELECT id FROM processes WHERE is_worker AND expires_at > clock_timestamp();
CREATE VIEW live_lanes AS
SELECT * FROM lanes WHERE expires_at > clock_timestamp()
    AND worker IN (SELECT id FROM processes WHERE expires_at > clock_timestamp());

-- The frontier: every URL a crawl has met. Its rows change only under the
-- crawl's row lock. This and the other large tables have no foreign keys, which
-- would cost a lookup a row.
CREATE TABLE urls (
    crawl_id   bigint NOT NULL,
    ord        bigint NOT NULL,
    key        uuid NOT NULL,
    not_before timestamptz NOT NULL DEFAULT 'epoch',
    depth      integer NOT NULL,
    rank       integer NOT NULL,
    tries      smallint NOT NULL DEFAULT 0,
    kind       text NOT NULL,
    outcome    text NOT NULL,
    host       text COLLATE "C" NOT NULL,
    url        text NOT NULL,
    referrer   text NOT NULL DEFAULT '',
    reason     text NOT NULL DEFAULT '',
    detail     text NOT NULL DEFAULT '',
    -- In a refresh, the page as it was last stored.
    baseline   json,
    PRIMARY KEY (crawl_id, key)
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 20000);
CREATE INDEX urls_remaining ON urls (crawl_id, host, rank, ord) WHERE outcome = 'remaining';
CREATE INDEX urls_skipped ON urls (crawl_id, ord) WHERE outcome = 'skipped';

-- seq is taken under the crawl's row lock, so its order is commit order.
CREATE TABLE pages (
    crawl_id      bigint NOT NULL,
    seq           bigint NOT NULL,
    key           uuid NOT NULL,
    requested_key uuid,
    markdown_hash bytea,
    status        text NOT NULL,
    change        text,
    url           text COLLATE "C" NOT NULL,
    record        json NOT NULL,
    PRIMARY KEY (crawl_id, seq)
);
CREATE INDEX pages_by_key ON pages (key, crawl_id);
CREATE INDEX pages_by_requested_key ON pages (requested_key, crawl_id) WHERE requested_key IS NOT NULL;
-- By URL within each block of 8,192 rows, so that a prefix is read in commit
-- order at one probe a block, however rare or common it is.
CREATE INDEX pages_by_url ON pages (crawl_id, (seq / 8192), left(url, 256));
CREATE INDEX pages_failed ON pages (crawl_id, seq) WHERE status = 'failed';
CREATE INDEX pages_by_change ON pages (crawl_id, change, seq) WHERE change IS NOT NULL;

-- Content by its hash, in zstd parts of equal length, so that reading a chunk
-- costs the chunk.
CREATE TABLE blobs (
    hash bytea NOT NULL,
    part integer NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (hash, part)
) WITH (toast_tuple_target = 8160);
ALTER TABLE blobs ALTER data SET STORAGE EXTERNAL;

-- Which crawls hold a blob, and the first page of each that did.
CREATE TABLE blob_uses (
    hash     bytea NOT NULL,
    crawl_id bigint NOT NULL,
    seq      bigint NOT NULL,
    PRIMARY KEY (hash, crawl_id)
);

-- The pace of each host, shared by all workers. internal/pace owns the format.
CREATE TABLE hosts (
    host    text COLLATE "C" PRIMARY KEY,
    state   json NOT NULL DEFAULT '{}',
    used_at timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);
