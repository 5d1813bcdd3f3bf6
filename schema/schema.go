// Package schema holds Drover's numbered SQL migrations. A released migration
// is never edited; a change is a new file.
package schema

import "embed"

// Migrations are the files, in goose's format.
//
//go:embed *.sql
var Migrations embed.FS
