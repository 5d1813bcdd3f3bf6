package term

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestCachesOfAllLanguagesStaySmall(t *testing.T) {
	for _, ending := range []string{"", "_a_b_c_d_e_f_g_h_i_j_k_l_m_n_o_p", strings.Repeat("ﷺ", 10)} {
		var analyzers Analyzers
		before, most, n := liveHeap(), 0, 0
		for language := range stemmers {
			for range 6000 / (1 + len(ending)/10) {
				n++
				Query{}.Match(analyzers.Of(language), fmt.Append(nil, "w", n, ending))
			}
			most = max(most, liveHeap()-before)
		}
		runtime.KeepAlive(analyzers)
		if most > cacheBytes*3/2 {
			t.Errorf("words that end in %q keep %d bytes", ending, most)
		}
	}
}
