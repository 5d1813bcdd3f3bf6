package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/drover/drover/api"
)

func startArgsOf(words ...string) (api.StartArgs, error) {
	command := &cobra.Command{}
	flags := flagsFor(command, api.Start)
	if err := command.ParseFlags(words); err != nil {
		return api.StartArgs{}, err
	}
	return flags.decode()
}

func TestFlagsBecomeArguments(t *testing.T) {
	file := filepath.Join(t.TempDir(), "headers.json")
	if err := os.WriteFile(file, []byte("\ufeff"+`{"X-Key":"k"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	args, err := startArgsOf("--max-bytes=1KiB", "--exclude-urls=/a,b", "--formats=html,links", "--webhook", `{"url":"u"}`,
		"--options", `{"mobile":true,"timeout":1000}`, "--timeout=2000", "--js-render", "--headers=@"+file)
	const want = `{"maxBytes":1024,"excludeUrls":["/a,b"],"formats":["html","links"],` +
		`"options":{"headers":{"X-Key":"k"},"mobile":true,"timeout":2000,"jsRender":{}},"webhook":{"url":"u"}}`
	if got := string(must(api.Encode(args))); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWrongFlagsAreRefused(t *testing.T) {
	for line, part := range map[string]string{
		"--mobile=perhaps":      "true or false",
		"--options=[] --mobile": "must be a JSON object",
		"--headers=@absent":     "absent",
	} {
		if _, err := startArgsOf(strings.Fields(line)...); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
