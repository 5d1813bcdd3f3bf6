-- +goose Up

-- A run whose events are not all delivered. The events themselves are derived
-- from this row and the crawl's pages, so a commit writes nothing for them.
CREATE TABLE webhook_runs (
    crawl_id  bigint NOT NULL REFERENCES crawls ON DELETE CASCADE,
    run       integer NOT NULL,
    -- The cursor: whether "started" was delivered, and the last page that was.
    announced boolean NOT NULL DEFAULT false,
    sent_seq  bigint NOT NULL,
    -- How the run ended, which a resume overwrites in crawls.
    ending    jsonb,
    -- When to make sure that a workflow is delivering. NULL once given up.
    check_at  timestamptz DEFAULT now(),
    PRIMARY KEY (crawl_id, run)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX webhook_runs_due ON webhook_runs (check_at) WHERE check_at IS NOT NULL;

-- +goose StatementBegin
CREATE FUNCTION track_webhook_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' OR NEW.run <> OLD.run THEN
        UPDATE webhook_runs SET check_at = now() WHERE crawl_id = NEW.id AND check_at IS NULL;
        INSERT INTO webhook_runs (crawl_id, run, sent_seq) VALUES (NEW.id, NEW.run, NEW.last_seq);
    END IF;
    IF NEW.state <> 'running' THEN
        UPDATE webhook_runs SET ending = jsonb_build_object('state', NEW.state, 'lastSeq', NEW.last_seq,
            'stoppedBy', NEW.progress->'stoppedBy', 'error', NEW.progress->'error')
        WHERE crawl_id = NEW.id AND run = NEW.run;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER webhook_first_run AFTER INSERT ON crawls FOR EACH ROW
WHEN (NEW.spec->'webhook' = 'true') EXECUTE FUNCTION track_webhook_run();

CREATE TRIGGER webhook_state_change AFTER UPDATE ON crawls FOR EACH ROW
WHEN ((NEW.state <> OLD.state OR NEW.run <> OLD.run) AND NEW.spec->'webhook' = 'true') EXECUTE FUNCTION track_webhook_run();
