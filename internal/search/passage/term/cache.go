package term

// cacheBytes bounds what the analyzers of one Analyzers remember between them.
const cacheBytes = 6 << 20

// Analyzers has an Analyzer for each language. The zero value is ready, for one goroutine.
type Analyzers struct {
	byLanguage map[Language]*Analyzer
	// cached is about how many bytes their caches take.
	cached int
}

// Of returns the Analyzer that stems words as the language does.
func (as *Analyzers) Of(language Language) *Analyzer {
	if as.byLanguage == nil {
		as.byLanguage = map[Language]*Analyzer{}
	}
	if as.byLanguage[language] == nil {
		as.byLanguage[language] = &Analyzer{language: language, cache: map[string][]string{}, group: as}
	}
	return as.byLanguage[language]
}

// remember keeps the terms of a word, and forgets all others if the caches are full.
func (a *Analyzer) remember(word string, terms []string) {
	const mapEntry, stringHeader = 80, 16
	size := mapEntry + len(word) + cap(terms)*stringHeader
	for _, t := range terms {
		size += len(t)
	}
	if a.group.cached+size > cacheBytes {
		for _, other := range a.group.byLanguage {
			other.cache = map[string][]string{} // clear would keep the table
		}
		a.group.cached = 0
	}
	a.group.cached += size
	a.cache[word] = terms
}
