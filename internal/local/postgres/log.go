package postgres

import (
	"bufio"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const keptLines = 8

// serverOutput passes Postgres's log on to ours, and keeps its end to explain a failure.
type serverOutput struct {
	ended chan struct{}
	mu    sync.Mutex
	tail  []string
}

// followLog reads Postgres's log until Postgres has ended and the caller has closed the returned writer.
// The log is a pipe, not a file, so that Postgres can still say that the disk is full.
func (s *Server) followLog() (*serverOutput, *os.File, error) {
	reader, writer, err := openPipe(filepath.Join(s.dir, "log.pipe"))
	if err != nil {
		return nil, nil, err
	}
	output := &serverOutput{ended: make(chan struct{})}
	go func() {
		defer close(output.ended)
		defer reader.Close()
		output.read(reader, s.log)
	}()
	return output, writer, nil
}

func (o *serverOutput) read(from io.Reader, log *slog.Logger) {
	lines := bufio.NewReader(from)
	for {
		piece, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		line := string(piece)
		if strings.HasPrefix(line, "PANIC:") || strings.Contains(line, "terminated by signal") || strings.Contains(line, "could not write") {
			log.Warn("Postgres reports a fault", "message", line)
		}
		if strings.Contains(line, "the database system is starting up") {
			continue // the answer to each of our own probes
		}
		o.mu.Lock()
		o.tail = append(o.tail[max(0, len(o.tail)+1-keptLines):], line)
		o.mu.Unlock()
	}
}

// lastLines is the end of the log of a Postgres that has exited.
func (o *serverOutput) lastLines() string {
	select {
	case <-o.ended:
	case <-time.After(time.Second): // one of its children lingers
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.Join(o.tail, "\n")
}
