# Temporal's dynamic configuration. The file must exist; Drover needs nothing in it.
{}
