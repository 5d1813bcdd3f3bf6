package api

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func bracketed(e *Error) string {
	return e.Reword(func(m Mention) string { return "<" + string(m.Kind) + " " + m.Name + ">" })
}

func TestOnlyTypedNamesAreMentions(t *testing.T) {
	err := Errorf(CodeInvalidArgument, "%q is no %s; ask %s for %d", "é maxPages crawl_list", Arg("maxPages"), List, 5)
	if want := `"é maxPages crawl_list" is no maxPages; ask crawl_list for 5`; err.Message != want {
		t.Errorf("the message is %s", err.Message)
	}
	if got, want := bracketed(err), `"é maxPages crawl_list" is no <argument maxPages>; ask <operation crawl_list> for 5`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAQuotedErrorKeepsItsMentions(t *testing.T) {
	inner := Errorf(CodeTimeout, "raise %s", Arg("options.timeout"))
	got := bracketed(Errorf(CodeUnavailable, "%s: %v", Discover, inner))
	if want := "<operation discover>: TIMEOUT: raise <argument options.timeout>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := bracketed(inner); got != "raise <argument options.timeout>" {
		t.Errorf("the inner error became %s", got)
	}
}

func TestMentionsThatDoNotFitAreIgnored(t *testing.T) {
	err := &Error{Message: "one two", Mentions: []Mention{
		{Name: "one", Offset: -1}, {Name: "one", Offset: 1}, {Kind: MentionArgument, Name: "two", Offset: 4}, {Name: "one", Offset: 0}, {Name: "two", Offset: 99},
	}}
	if got := bracketed(err); got != "one <argument two>" {
		t.Errorf("got %s", got)
	}
}

func TestDetailsTravelOnlyInAFailure(t *testing.T) {
	sent := Errorf(CodeInvalidArgument, "%s > 5", Arg("maxPages"))
	sent.Ceiling = &Ceiling{Bound: StopMaxPages, Max: 5}
	encoded, err := Encode(Failure{Error: sent})
	var received Failure
	if err != nil || json.Unmarshal(encoded, &received) != nil || !reflect.DeepEqual(received.Error, sent) {
		t.Errorf("%s became %+v, %v", encoded, received.Error, err)
	}
	const brief = `"error":{"code":"INVALID_ARGUMENT","message":"maxPages > 5"}`
	for _, value := range []any{Page{Error: sent}, Failure{Error: sent.Brief()}} {
		if encoded, err := Encode(value); err != nil || !strings.Contains(string(encoded), brief) {
			t.Errorf("got %s, %v", encoded, err)
		}
	}
}

func TestDecodeMentionsTheArgument(t *testing.T) {
	for args, want := range map[string]string{
		`{"maxPages":0}`:            "<argument maxPages> must be at least 1",
		`{"options":{"timeout":5}}`: "<argument options.timeout> must be at least 1000",
		`[]`:                        "the arguments must be of type object, not array",
	} {
		_, err := Start.Decode(json.RawMessage(args))
		if got := bracketed(err.(*Error)); got != want { //nolint:errorlint // Decode returns it bare
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}
