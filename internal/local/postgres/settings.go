package postgres

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/drover/drover/internal/local/disk"
)

// bufferMiB is an eighth of the memory, up to what holds the index of ten million URLs.
func bufferMiB() uint64 {
	memory, _ := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)() // unknown is 0
	return min(max(memory>>20/8, 128), 1024)
}

// walMiB keeps the log from taking more than a sixteenth of a small disk.
func walMiB(dir string) int64 {
	const least, most = 48, 2048
	space, err := disk.Measure(dir)
	if err != nil {
		return most
	}
	return min(max(space.Total>>20/16, least), most)
}

// settings are passed at each start, not stored with the data, so that a new version's take effect.
func (s *Server) settings(socketDir string) []string {
	settings := []string{
		"listen_addresses=",
		"port=" + port,
		`unix_socket_directories="` + strings.ReplaceAll(socketDir, `"`, `""`) + `"`,
		"unix_socket_permissions=0700",
		"max_connections=300", // Temporal's pools, the server's, and a dozen workers'

		"fsync=on",
		"synchronous_commit=on",

		// The frontier's indexes stay in memory, and checkpoints are rare enough
		// that their pages are seldom logged whole.
		fmt.Sprintf("shared_buffers=%dMB", bufferMiB()),
		"wal_buffers=16MB",
		fmt.Sprintf("max_wal_size=%dMB", walMiB(s.dir)),
		"checkpoint_timeout=15min",
		"work_mem=16MB",
		"maintenance_work_mem=128MB",

		// Queries are short: compiling them or starting helpers costs more than it saves.
		"jit=off",
		"max_parallel_workers_per_gather=0",
		"random_page_cost=1.1",

		// Queues leave a dead row for each claim, and grow from nothing in seconds.
		"autovacuum_naptime=15s",
		"autovacuum_vacuum_scale_factor=0.05",
		"autovacuum_vacuum_cost_limit=2000",

		// Nothing replicates this server.
		"max_logical_replication_workers=0",

		// Clients get their own errors, whose statements and details may hold secrets.
		"log_min_messages=log",
		"log_min_error_statement=panic",
		"log_checkpoints=off",
		"log_line_prefix=",
		"timezone=UTC",
	}
	if runtime.GOOS != "windows" {
		// The default lies in /dev/shm, which systemd clears when the user logs out (RemoveIPC). The rest
		// survives that: Linux's semaphores have no name, and the SysV segment lasts while it is attached.
		settings = append(settings, "dynamic_shared_memory_type=mmap")
	}
	if s.disposable {
		settings = append(settings, "fsync=off", "full_page_writes=off")
	}
	for i, setting := range settings {
		settings[i] = "--" + setting
	}
	return settings
}
