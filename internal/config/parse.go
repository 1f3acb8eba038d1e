package config

import (
	"context"
	"fmt"
	"time"

	"github.com/urfave/cli/v3"
)

// parseInto makes flag store its parsed value in target. The default is
// flag.Value, which also applies if the flag is set to "". Unlike a
// [cli.TextFlag], it does not echo a rejected value, which may hold a password.
func parseInto[T any](target *T, parse func(string) (T, error), flag *cli.StringFlag) cli.Flag {
	flag.Action = func(_ context.Context, _ *cli.Command, text string) (err error) {
		if text != "" {
			*target, err = parse(text)
		}
		return wrapFlagError(flag.Name, err)
	}
	if err := flag.Action(context.Background(), nil, flag.Value); err != nil {
		panic(fmt.Sprint("config: invalid default: ", err))
	}
	return flag
}

// parseEachInto is [parseInto] for a repeatable flag with no default.
func parseEachInto[T any](target *[]T, parse func(string) (T, error), flag *cli.StringSliceFlag) cli.Flag {
	flag.Action = func(_ context.Context, _ *cli.Command, texts []string) (err error) {
		*target = make([]T, len(texts))
		for i, text := range texts {
			if (*target)[i], err = parse(text); err != nil {
				return wrapFlagError(flag.Name, err)
			}
		}
		return nil
	}
	return flag
}

func wrapFlagError(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--%s: %w", name, err)
}

// requireRange returns a validator for durations from minimum to maximum inclusive.
func requireRange(minimum, maximum time.Duration) func(time.Duration) error {
	return func(d time.Duration) error {
		if d < minimum || d > maximum {
			return fmt.Errorf("the duration must be from %v to %v", minimum, maximum)
		}
		return nil
	}
}
