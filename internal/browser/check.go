package browser

import (
	"time"

	"github.com/drover/drover/api"
)

const (
	maxActions      = 100
	maxMilliseconds = 60_000
	// maxPauses bounds the time for which one page can be told to keep a tab.
	maxPauses = 5 * time.Minute
)

func milliseconds(n int) time.Duration { return time.Duration(n) * time.Millisecond }

// checkScript refuses a jsRender that no renderer could carry out.
func checkScript(script api.JSRender) error {
	if len(script.Actions) > maxActions {
		return api.Errorf(api.CodeInvalidArgument, "%s has %d actions, and the limit is %d; send fewer", api.Arg("options.jsRender"), len(script.Actions), maxActions)
	}
	if script.WaitFor < 0 || script.WaitFor > maxMilliseconds {
		return api.Errorf(api.CodeInvalidArgument, "options.jsRender.waitFor must be between 0 and %d milliseconds", maxMilliseconds)
	}
	for i, action := range script.Actions {
		if fault := actionFault(action); fault != "" {
			return actionError(api.CodeInvalidArgument, i, action, fault)
		}
	}
	if total := pauses(script); total > maxPauses {
		return api.Errorf(api.CodeInvalidArgument, "%s waits %v in all, and the limit is %v; use waitSelector to wait for content", api.Arg("options.jsRender"), total, maxPauses)
	}
	return nil
}

// pauses is the time that script spends in fixed waits.
func pauses(script api.JSRender) time.Duration {
	total := milliseconds(script.WaitFor)
	for _, action := range script.Actions {
		if action.Type == "wait" {
			total += milliseconds(action.Milliseconds)
		}
	}
	return total
}

func actionFault(action api.Action) string {
	need := func(given bool, fields string) string {
		if given {
			return ""
		}
		return "it needs " + fields
	}
	if action.Milliseconds < 0 || action.Milliseconds > maxMilliseconds {
		return "milliseconds must be between 0 and 60000"
	}
	switch action.Type {
	case "click", "waitSelector", "scrollTo":
		return need(action.Selector != "", "a selector")
	case "fill":
		return need(action.Selector != "" && action.Text != "", "a selector and text")
	case "wait":
		return need(action.Milliseconds > 0, "milliseconds")
	case "waitForRequestCompletion":
		return need(action.URLPattern != "", "a urlPattern")
	case "scrollX":
		return need(action.X != nil, "x")
	case "scrollY":
		return need(action.Y != nil, "y")
	case "execute":
		return need(action.Execute != "", "a script in execute")
	case "screenshot":
		return need(!action.FullScreenshot || action.ParticularScreenshot == "", "fullScreenshot or particularScreenshot, not both")
	}
	return "the type must be click, fill, wait, waitSelector, waitForRequestCompletion, scrollX, scrollY, scrollTo, execute or screenshot"
}

func actionError(code api.Code, index int, action api.Action, cause string) error {
	return api.Errorf(code, "options.jsRender.actions[%d] (%.40s): %s", index, action.Type, cause)
}
