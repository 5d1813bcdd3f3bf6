package api

// WarningCode says to programs what a warning's sentence says to people.
type WarningCode string

// Codes of a page's warning.
const (
	// WarningChallenge is for a bot challenge in place of the page.
	WarningChallenge WarningCode = "CHALLENGE"
	// WarningNeedsBrowser is for an empty shell that a script fills in.
	WarningNeedsBrowser WarningCode = "NEEDS_BROWSER"
	// WarningSelectorUnmatched is for a targetSelector or includeTags that matched nothing, and was ignored.
	WarningSelectorUnmatched WarningCode = "SELECTOR_UNMATCHED"
	// WarningTruncated is for a page too large to convert whole.
	WarningTruncated WarningCode = "TRUNCATED"
	// WarningTooManyLinks is for a page whose links were not all read.
	WarningTooManyLinks WarningCode = "TOO_MANY_LINKS"
	// WarningTooDeep is for a page whose deepest structure was flattened.
	WarningTooDeep WarningCode = "TOO_DEEP"
	// WarningNoText is for a document without text, such as a scan.
	WarningNoText WarningCode = "NO_TEXT"
	// WarningUnreadable is for a page that version 0.1 stored though it could not convert it.
	WarningUnreadable WarningCode = "UNREADABLE"
)

// WarningIncomplete is for a Discovery or SiteMap that ran out of time.
const WarningIncomplete WarningCode = "INCOMPLETE"
