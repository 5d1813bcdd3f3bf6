-- Postgres runs this once, on an empty volume. Neither role is a superuser.
\getenv drover_password DROVER_DB_PASSWORD
\getenv temporal_password TEMPORAL_DB_PASSWORD

CREATE ROLE drover LOGIN PASSWORD :'drover_password';
CREATE DATABASE drover OWNER drover;

CREATE ROLE temporal LOGIN PASSWORD :'temporal_password';
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;

REVOKE CONNECT ON DATABASE drover, temporal, temporal_visibility FROM PUBLIC;
