package main

import (
	"context"
	"fmt"
	"iter"

	"github.com/drover/drover/api"
)

// listing is a list of T, whose operation takes A and gives each part as R.
type listing[A, R, T any] struct {
	all  func(context.Context, A) iter.Seq2[T, error]
	part func(context.Context, A) (R, error)
	// items returns those of a part, and the cursor if more follow.
	items func(R) (items []T, cursor string)

	// add takes each item, and flush prints them.
	add   func(T)
	flush func() error
}

// print shows all of the list to a person who gave no limit. Otherwise it makes one call.
func (l listing[A, R, T]) print(ctx context.Context, a *app, args A, paging api.Paging) error {
	if paging.Limit == 0 && !a.json {
		for item, err := range l.all(ctx, args) {
			if err != nil {
				return err
			}
			l.add(item)
		}
		return l.flush()
	}
	part, err := l.part(ctx, args)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a.stdout, part)
	}
	items, cursor := l.items(part)
	for _, item := range items {
		l.add(item)
	}
	err = l.flush()
	if cursor != "" {
		fmt.Fprintln(a.stderr, "For more: --after-cursor", cursor)
	}
	return err
}

func cursorIf(more bool, cursor string) string {
	if more {
		return cursor
	}
	return ""
}
