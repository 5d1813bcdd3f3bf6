package browser

import "errors"

func newPool(Config) Renderer            { return nil }
func newRemote(Config) (Renderer, error) { return nil, errors.New("no such renderer") }
