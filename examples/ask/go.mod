module example.com/ask

go 1.26.8

require github.com/drover/drover v0.0.0

require github.com/google/jsonschema-go v0.4.4 // indirect

// This builds on the checkout that it lies in. A copy of it would name a release instead.
replace github.com/drover/drover => ../..
