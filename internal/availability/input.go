package availability

import (
	"errors"
	"fmt"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/domain"
)

// ErrUnknownTLD is returned for a name under a TLD that does not exist.
var ErrUnknownTLD = errors.New("TLD does not exist")

// Parse returns the registrable name in input, or [ErrUnknownTLD] if its TLD does not exist.
func (c *Checker) Parse(input string) (domain.Name, error) {
	name, err := domain.Parse(input)
	topLevelDomain := name.TLD()
	if suffixErr, ok := errors.AsType[*domain.UnknownSuffixError](err); ok {
		topLevelDomain = suffixErr.Suggestion.TLD()
	} else if err != nil {
		return domain.Name{}, err
	}
	if _, ok := c.tlds.Lookup(topLevelDomain); !ok {
		return domain.Name{}, ErrUnknownTLD
	}
	return name, err
}

// NewInvalidResult returns the result for an input that [Checker.Parse] rejected with err.
func NewInvalidResult(err error) Result {
	result := Result{Status: Invalid, Source: Rules, CheckedAt: time.Now(), Reason: BadLabel}
	switch suffixErr, isSuffixErr := errors.AsType[*domain.UnknownSuffixError](err); {
	case isSuffixErr:
		result.Reason, result.Suggestion = UnknownSuffix, suffixErr.Suggestion.Unicode()
	case errors.Is(err, ErrUnknownTLD):
		result.Reason = UnknownTLD
	case errors.Is(err, domain.ErrEmpty):
		result.Reason = Empty
	case errors.Is(err, domain.ErrTooLong):
		result.Reason = TooLong
	case errors.Is(err, domain.ErrMultipleNames):
		result.Reason = MultipleNames
	}
	return result
}

// NewInvalidInputError returns the error of a call in which [Checker.Parse] rejected every input,
// with errs. Its text is the catalogue's, followed by the cause if an input looks valid.
func NewInvalidInputError(errs ...error) *nberrors.Error {
	toolErr := nberrors.New(nberrors.InvalidDomain, "")
	for _, err := range errs {
		switch result := NewInvalidResult(err); result.Reason {
		case MultipleNames:
			toolErr.Message += ": " + result.Reason.Explain()
			return toolErr
		case UnknownSuffix:
			toolErr.Message += fmt.Sprintf(": %s; did you mean %s?", result.Reason.Explain(), result.Suggestion)
			return toolErr
		default:
		}
	}
	return toolErr
}
