# Sums a Go coverage profile by package, and fails if the total is under "least" percent.
# A block is listed once for each test binary that holds it, and counts if any ran it.
NR > 1 {
    statements[$1] = $2
    if ($3 > 0) ran[$1] = 1
}
END {
    for (block in statements) {
        package = block
        sub(/\/[^\/]*$/, "", package)
        sub(/^[^\/]*\/[^\/]*\/[^\/]*\//, "", package) # the module's path
        all[package] += statements[block]
        total += statements[block]
        if (block in ran) {
            covered[package] += statements[block]
            sum += statements[block]
        }
    }
    for (package in all) printf "%-44s %5.1f%%\n", package, 100 * covered[package] / all[package] | "sort"
    close("sort")
    printf "%-44s %5.1f%% of %d statements\n", "total", 100 * sum / total, total
    exit 100 * sum / total < least
}
