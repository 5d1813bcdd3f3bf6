//go:build unix

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/drover/drover/bench/rig"
)

const nginxConfig = `
daemon off;
master_process off;
pid %[1]s/nginx.pid;
error_log %[1]s/error.log crit;
events {}
http {
	types { text/html html; }
	default_type application/octet-stream;
	sendfile on;
	keepalive_requests 10000000;
	log_format answers '$status $sent_http_content_type $uri';
	access_log %[1]s/access.log answers;
	server { listen %[2]s; root %[3]q; }
}`

// nginx serves the site, since it takes less of the CPU from the crawlers than a Go server would.
type nginx struct {
	address, folder string
	command         *exec.Cmd
}

func startNginx(site string) *nginx {
	n := &nginx{address: "127.0.0.1:" + rig.FreePort(), folder: rig.Must(os.MkdirTemp("", "drover-race-"))}
	config := filepath.Join(n.folder, "nginx.conf")
	rig.Check(os.WriteFile(config, fmt.Appendf(nil, nginxConfig, n.folder, n.address, rig.Must(filepath.Abs(site))), 0o600))
	n.command = exec.Command("nginx", "-c", config)
	n.command.Stderr = os.Stderr
	rig.Check(n.command.Start())
	rig.Until(10*time.Second, "nginx", func() bool {
		connection, err := net.Dial("tcp", n.address)
		return err == nil && connection.Close() == nil
	})
	return n
}

// takePages returns how many different pages were served since the last call.
func (n *nginx) takePages() int {
	log := filepath.Join(n.folder, "access.log")
	pages := map[string]bool{}
	for line := range strings.Lines(string(rig.Must(os.ReadFile(log)))) {
		if strings.HasPrefix(line, "200 text/html") {
			pages[line] = true
		}
	}
	rig.Check(os.Truncate(log, 0))
	return len(pages)
}

func (n *nginx) stop() {
	rig.Check(n.command.Process.Signal(syscall.SIGTERM))
	rig.Check(n.command.Wait())
	rig.Check(os.RemoveAll(n.folder))
}
