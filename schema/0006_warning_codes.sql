-- +goose Up

-- Warnings were stored as a sentence alone. This gives each its code.
-- +goose StatementBegin
CREATE FUNCTION code_of_warning(sentence text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN sentence LIKE 'This is a bot challenge %' THEN 'CHALLENGE'
        WHEN sentence LIKE 'The page is an empty shell %' THEN 'NEEDS_BROWSER'
        WHEN sentence ~ '^(targetSelector|includeTags) matched nothing ' THEN 'SELECTOR_UNMATCHED'
        WHEN sentence LIKE 'The page is too large %' THEN 'TRUNCATED'
        WHEN sentence ~ '^The page( has more than \d+|''s) links' THEN 'TOO_MANY_LINKS'
        WHEN sentence LIKE 'The page nests elements %' THEN 'TOO_DEEP'
        WHEN sentence LIKE 'The PDF has no text%' THEN 'NO_TEXT'
        WHEN sentence LIKE 'The page could not be converted %' THEN 'UNREADABLE'
    END
$$;
-- +goose StatementEnd

-- A record is edited as text, since one that holds \u0000 cannot be read as jsonb. Quotes within
-- a string are escaped, so only the key can match. The result is null if there is no code to add.
-- +goose StatementBegin
CREATE FUNCTION with_warning_code(record json) RETURNS json LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(record::text, ',"warning":"',
        ',"warningCode":"' || code_of_warning(substring(record::text FROM ',"warning":"([^"]*)')) || '","warning":"')::json
$$;
-- +goose StatementEnd

UPDATE pages SET record = with_warning_code(record)
WHERE record::text LIKE '%,"warning":"%' AND with_warning_code(record) IS NOT NULL;

-- A refresh stores a copy of the baseline when the site answers 304.
UPDATE urls SET baseline = with_warning_code(baseline)
WHERE baseline::text LIKE '%,"warning":"%' AND with_warning_code(baseline) IS NOT NULL;

UPDATE crawls SET progress = progress || jsonb_build_object('warningCode', code_of_warning(progress->>'warning'))
WHERE code_of_warning(progress->>'warning') IS NOT NULL;

DROP FUNCTION with_warning_code, code_of_warning;
