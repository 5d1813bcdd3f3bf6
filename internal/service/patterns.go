package service

import (
	"encoding/json"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/weburl"
)

const (
	// maxSpecBytes bounds a crawl's arguments besides its seeds, which are read again at every commit.
	maxSpecBytes = 256 << 10
	// maxRegexpSteps bounds the compiled expressions of a crawl. Matching a URL can take
	// a step of each for every byte, and cannot be interrupted.
	maxRegexpSteps = 25_000
)

func checkSize(spec crawl.Spec, hook *api.Webhook) error {
	encoded, err := json.Marshal(struct {
		crawl.Spec
		Hook *api.Webhook
	}{spec, hook})
	if err == nil && len(encoded) > maxSpecBytes {
		return invalid("the patterns, options and webhook take %d KiB, and the limit is %d; give fewer or shorter ones", len(encoded)>>10, maxSpecBytes>>10)
	}
	return err
}

func checkPatterns(args api.ScopeArgs) error {
	check := func(name api.Arg, patterns []string) error {
		for _, pattern := range patterns {
			if !strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "*") || len(pattern) > weburl.MaxLength {
				return invalid("%s: %q is not a path pattern; begin it with / or *, as in /docs/ or *.pdf$", name, oneline.Shorten(pattern, 80))
			}
		}
		return nil
	}
	if err := check("includeUrls", args.IncludeURLs); err != nil {
		return err
	}
	return check("excludeUrls", args.ExcludeURLs)
}

func compileRegexps(given api.RegexpArgs) (*api.Regexps, error) {
	room := maxRegexpSteps
	compile := func(name string, sources []string) (patterns []*regexp.Regexp, _ error) {
		for _, source := range sources {
			steps, err := countSteps(source)
			if err != nil {
				return nil, invalid("%s: %s", name, oneline.Shorten(err.Error(), 300))
			}
			room -= steps
			if room < 0 {
				return nil, invalid("%s: the expressions are too large together, at %q; give fewer, or smaller counts in {}", name, oneline.Shorten(source, 80))
			}
			patterns = append(patterns, regexp.MustCompile(source))
		}
		return patterns, nil
	}
	include, err := compile("includePaths", given.Include)
	if err != nil {
		return nil, err
	}
	exclude, err := compile("excludePaths", given.Exclude)
	return &api.Regexps{Include: include, Exclude: exclude, FullURL: given.FullURL}, err
}

// countSteps returns about how many instructions an expression compiles to, without compiling it.
func countSteps(source string) (int, error) {
	if len(source) > maxRegexpSteps {
		return len(source), nil
	}
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return 0, err
	}
	return stepsOf(parsed), nil
}

func stepsOf(expression *syntax.Regexp) int {
	steps := 1
	if expression.Op == syntax.OpLiteral {
		steps = len(expression.Rune)
	}
	for _, part := range expression.Sub {
		steps += stepsOf(part)
	}
	if expression.Op == syntax.OpRepeat {
		steps *= max(expression.Min, expression.Max, 1)
	}
	return steps
}
