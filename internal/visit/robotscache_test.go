package visit

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/drover/drover/internal/crawl/robots"
)

func TestHugeRobotsFilesPushOutOnlyEachOther(t *testing.T) {
	var huge strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&huge, "Disallow: /private/%d\n", i)
	}
	parse := func(rules string) *robotsCopy {
		return &robotsCopy{rules: robots.Parse([]byte("User-agent: *\n"+rules), robotsToken)}
	}
	large := parse(huge.String())
	cache := newRobotsCache(large.rules.Size() * 7 / 2)
	small := robotsKey{origin: "small"}
	cache.keep(cache.file(small), parse("Disallow: /a"))
	for i := range 10 {
		cache.keep(cache.file(robotsKey{origin: strconv.Itoa(i)}), large)
	}
	if cache.copyOf(small) == nil || cache.copyOf(robotsKey{origin: "9"}) == nil || cache.files.Len() != 4 || cache.size > cache.limit {
		t.Errorf("it holds %v, with %d bytes of %d", cache.files.Keys(), cache.size, cache.limit)
	}
}
