package app

// A UsageError reports an invalid flag or argument, as opposed to a run-time failure.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
