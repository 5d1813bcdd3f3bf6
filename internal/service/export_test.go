package service

// NotDurable is the one failed check that a test's Postgres may cause.
const NotDurable = notDurable
