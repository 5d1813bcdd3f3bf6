#!/bin/sh
# Writes .env with new secrets. It never replaces one: the database holds its passwords.
set -eu
cd "$(dirname "$0")"
if [ -e .env ]; then
	echo ".env exists; it is left as it is" >&2
	exit 1
fi
secrets=$(for name in POSTGRES_PASSWORD DROVER_DB_PASSWORD TEMPORAL_DB_PASSWORD DROVER_SECRET_KEY DROVER_OPERATOR_TOKEN; do
	value=$(openssl rand -hex 32) || exit
	echo "$name=$value"
done)
umask 077
echo "$secrets" >.env
