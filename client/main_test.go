package client_test

import (
	"context"
	"io"
	"log"
	"os"
	"slices"
	"testing"

	"github.com/drover/drover/internal/testing/drovertest"
	"github.com/drover/drover/internal/testing/pgtest"
	site "github.com/drover/drover/internal/testing/testsite"
)

var serverURL, token, siteURL string

func TestMain(m *testing.M) { pgtest.Main(&suite{m: m}) }

// suite runs the tests beside one server. It stands in for a test, as examples have none to start that with.
type suite struct {
	testing.TB
	m        *testing.M
	cleanups []func()
}

func (s *suite) Run() int {
	defer func() {
		for _, cleanup := range slices.Backward(s.cleanups) {
			cleanup()
		}
	}()
	server := drovertest.Start(s, nil)
	serverURL = server.APIURL
	token = server.Token
	siteURL = site.Start(s, site.Routes{"/": site.Page("Harbour office", "/fees"), "/fees": site.Page("A berth costs 12 euros a night.")}).URL
	return s.m.Run()
}

func (s *suite) Cleanup(cleanup func())          { s.cleanups = append(s.cleanups, cleanup) }
func (*suite) Helper()                           {}
func (*suite) Context() context.Context          { return context.Background() }
func (*suite) Output() io.Writer                 { return os.Stderr }
func (*suite) Fatal(args ...any)                 { log.Panic(args...) }
func (*suite) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
func (*suite) Errorf(format string, args ...any) { log.Panicf(format, args...) }

func (s *suite) TempDir() string {
	folder := must(os.MkdirTemp("", "drover-client-"))
	s.Cleanup(func() { os.RemoveAll(folder) })
	return folder
}
