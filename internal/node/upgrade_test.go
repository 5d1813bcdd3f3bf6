package node_test

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/testing/drovertest"
	"github.com/drover/drover/internal/testing/pgtest"
	site "github.com/drover/drover/internal/testing/testsite"
)

const (
	// A stored frontier names its site, so the port cannot be a free one.
	storedSite              = "127.0.0.1:19731"
	storedPages, storedPart = 12, 5
)

// handles are what a caller of the earlier version was given.
type handles struct{ Finished, Unfinished, Cursor, Ref, Token string }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each folder in testdata is a database as one version left it. None is ever recorded anew.
func TestStoredCrawlsOpenAndResume(t *testing.T) {
	s := site.New(site.Routes{"*": site.Tree(storedPages, 1)})
	check(t, s.Listener.Close())
	var err error
	s.Listener, err = net.Listen("tcp", storedSite)
	check(t, err)
	s.Start()
	defer s.Close()
	if folder := os.Getenv("DROVER_TEST_RECORD"); folder != "" {
		recordDatabase(t, s, folder)
	}
	dumps, _ := filepath.Glob("testdata/*/database.sql") // the pattern is valid
	if len(dumps) == 0 {
		t.Fatal("no database is recorded")
	}
	for _, dump := range dumps {
		t.Run(dump, func(t *testing.T) { reopen(t, s, filepath.Dir(dump)) })
	}
}

func reopen(t *testing.T, s *site.Site, folder string) {
	var given handles
	text, err := os.ReadFile(filepath.Join(folder, "handles"))
	check(t, err)
	check(t, json.Unmarshal(text, &given))
	dump, err := os.ReadFile(filepath.Join(folder, "database.sql"))
	check(t, err)
	url := pgtest.URL(t)
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	_, err = conn.Exec(t.Context(), string(dump))
	check(t, err)
	check(t, conn.Close(t.Context()))

	server := drovertest.StartOn(t, url, nil)
	u, before := user{t, server, server}.as(given.Token), len(s.Requests())
	equal(u, "finished rows", len(u.rows(u.status(given.Finished))), storedPages)
	u.contains("an old ref", u.text(given.Ref), site.TreeText(0))
	u.until("a search hit", func() bool {
		return len(do(u, api.Search, api.SearchArgs{CrawlID: given.Finished, Query: `"number 11"`}).Results) == 1
	})
	status := u.wait(do(u, api.Resume, api.ResumeArgs{CrawlID: given.Unfinished, BoundsArgs: api.BoundsArgs{MaxPages: 100}}))
	equal(u, "counts", status.Counts, api.Counts{Stored: storedPages})
	rest := do(u, api.Pages, api.PagesArgs{CrawlID: given.Unfinished, Paging: api.Paging{AfterCursor: given.Cursor}})
	equal(u, "rows after an old cursor", len(rest.Pages), storedPages-storedPart)
	withKey := 0
	for _, request := range s.Requests()[before:] {
		if request.Header.Get("Key") == private {
			withKey++
		}
	}
	equal(u, "requests with the stored credentials", withKey, storedPages-storedPart)
	equal(u, "a refresh", u.refresh(status, api.BoundsArgs{}).Counts, api.Counts{Stored: storedPages})
}

func recordDatabase(t *testing.T, s *site.Site, folder string) {
	url := pgtest.URL(t)
	server := drovertest.StartOn(t, url, nil)
	operator := user{t, server, server}
	token := do(operator, api.CreateToken, api.TokenArgs{Name: "earlier"}).Secret
	u := operator.as(token)
	finished := u.crawl(api.StartArgs{URL: s.URL})
	unfinished := u.crawl(api.StartArgs{URL: s.URL, BoundsArgs: api.BoundsArgs{MaxPages: storedPart},
		ContentArgs: api.ContentArgs{Options: api.Options{Headers: map[string]string{"Key": private}}}})
	u.until("the index", func() bool {
		return do(u, api.Search, api.SearchArgs{CrawlID: finished.CrawlID, Query: "page"}).IndexedPages == storedPages
	})
	text, err := json.Marshal(handles{Finished: finished.CrawlID, Unfinished: unfinished.CrawlID, Token: token,
		Cursor: do(u, api.Pages, api.PagesArgs{CrawlID: unfinished.CrawlID}).NextCursor, Ref: u.rows(finished)["/"].MarkdownRef})
	check(t, err)
	check(t, os.WriteFile(filepath.Join(folder, "handles"), text, 0o644))
	server.Node.Stop()
	dump, err := exec.Command("pg_dump", "--inserts", "--rows-per-insert=100", "--no-owner", url).Output()
	check(t, err)
	// Comments, and the lines that only psql understands.
	dump = regexp.MustCompile(`(?m)^(--.*|\\.*|)\n`).ReplaceAll(dump, nil)
	check(t, os.WriteFile(filepath.Join(folder, "database.sql"), dump, 0o644))
}
