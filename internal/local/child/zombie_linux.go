package child

import (
	"bytes"
	"os"
	"strconv"
)

func zombie(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return false
	}
	// The state follows the command's name, which may itself hold brackets.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	const state, threads = 0, 17
	// The first thread can be a zombie while others still hold the process's ports and locks.
	return len(fields) > threads && bytes.ContainsAny(fields[state], "ZX") &&
		(string(fields[threads]) == "1" || string(fields[threads]) == "0")
}
