-- +goose Up

-- A server whose disk is nearly full holds this advisory lock. Crawls then wait
-- in every process, as on a full disk, and leave the rest to deletions.
-- +goose StatementBegin
CREATE FUNCTION require_room() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock_shared(1919905645) THEN
        RAISE disk_full USING MESSAGE = 'the disk is nearly full';
    END IF;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION require_room_to_insert() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM require_room();
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER needs_room BEFORE INSERT ON crawls EXECUTE FUNCTION require_room_to_insert();
CREATE TRIGGER needs_room BEFORE INSERT ON lanes EXECUTE FUNCTION require_room_to_insert();
CREATE TRIGGER needs_room BEFORE INSERT ON urls EXECUTE FUNCTION require_room_to_insert();
CREATE TRIGGER needs_room BEFORE INSERT ON pages EXECUTE FUNCTION require_room_to_insert();
CREATE TRIGGER needs_room BEFORE INSERT ON search_spans EXECUTE FUNCTION require_room_to_insert();
