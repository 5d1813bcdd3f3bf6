package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/internal/export"
)

func (a *app) export() *cobra.Command {
	var format, out string
	command := &cobra.Command{Use: "export ID", Short: "Write a whole crawl out", Args: cobra.ExactArgs(1)}
	command.Flags().StringVar(&format, "format", "jsonl", "One of: "+strings.Join(export.Formats, ", ")+".")
	command.Flags().StringVar(&out, "out", "", "Write to this file. With markdown, a folder or a path ending in / gets a file for each page.")
	command.RunE = func(command *cobra.Command, words []string) error {
		ctx, id, server := command.Context(), words[0], a.connect()
		if !slices.Contains(export.Formats, format) {
			return usagef("--format cannot be %q; use one of: %s", format, strings.Join(export.Formats, ", "))
		}
		if existing, err := os.Stat(out); err == nil && existing.IsDir() || strings.HasSuffix(out, "/") {
			if format != "markdown" {
				return usagef("--out %s is a folder; name a file, or use --format markdown", out)
			}
			folder, err := export.OpenFolder(out)
			if err != nil {
				return err
			}
			defer folder.Close()
			return a.writeFolder(ctx, server, id, folder, out)
		}
		return stream(ctx, server, id, format, func(r io.Reader) error {
			if out != "" {
				return replaceFile(out, r)
			}
			return a.printStream(r)
		})
	}
	return command
}

func stream(ctx context.Context, server *connection, id, format string, read func(io.Reader) error) error {
	client, err := server.open(ctx)
	if err != nil {
		return err
	}
	body, err := client.Export(ctx, id, format)
	if err != nil {
		return err
	}
	defer body.Close()
	err = read(body)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the export was cut short; check that the server runs and the crawl exists, and export again")
	}
	return err
}

func (a *app) printStream(r io.Reader) error {
	if terminal(a.stdout) == nil {
		_, err := io.Copy(a.stdout, r)
		return err
	}
	lines := bufio.NewReader(r)
	for {
		line, err := lines.ReadString('\n')
		if err := a.printContent(line); err != nil {
			return err
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// replaceFile leaves what is at path alone unless all of r can be written.
func replaceFile(path string, r io.Reader) error {
	existing, err := os.Lstat(path)
	// A device, pipe or link is written through, and not replaced.
	if err == nil && !existing.Mode().IsRegular() {
		file, err := os.Create(path)
		if err != nil {
			return unwritable(path, err)
		}
		return fill(file, r)
	}
	draft := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%s", filepath.Base(path), rand.Text()[:8]))
	file, err := createLike(draft, existing)
	if err != nil {
		return unwritable(path, err)
	}
	defer os.Remove(draft)
	if err := fill(file, r); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func unwritable(path string, err error) error {
	return fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
}

func fill(file *os.File, r io.Reader) error {
	_, err := io.Copy(file, r)
	return errors.Join(err, file.Close())
}

// createLike makes a new file with the mode, owner and group of model, which may be nil.
func createLike(path string, model fs.FileInfo) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if model == nil {
		return os.OpenFile(path, flags, 0o666)
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	copyOwner(file, model)
	_ = file.Chmod(model.Mode().Perm()) // some file systems have no modes
	return file, nil
}

// writeFolder writes a file for each page that has Markdown.
func (a *app) writeFolder(ctx context.Context, server *connection, id string, folder *export.Folder, name string) error {
	return stream(ctx, server, id, "jsonl", func(r io.Reader) error {
		files := 0
		pages := json.NewDecoder(r)
		for {
			var page struct {
				URL      string  `json:"url"`
				Markdown *string `json:"markdown"`
			}
			if err := pages.Decode(&page); errors.Is(err, io.EOF) {
				fmt.Fprintf(a.stderr, "Wrote %d files to %s\n", files, name)
				return nil
			} else if err != nil {
				return err
			}
			if page.Markdown == nil {
				continue
			}
			if err := folder.Add(page.URL, []byte(*page.Markdown)); err != nil {
				return fmt.Errorf("%w. The pages are stored: `drover export %s --format markdown --out DIR/` writes them", err, id)
			}
			files++
		}
	})
}
