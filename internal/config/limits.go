package config

import (
	"fmt"
	"strconv"

	"github.com/urfave/cli/v3"
)

// The limits of an account, unless it or the server is configured with others.
const (
	DefaultCallsPerMinute = 60
	DefaultCallsPerDay    = 1000
)

// maxCalls is the largest integer that a RateLimit header can hold (RFC 9651, section 3.3.1).
const maxCalls = 999_999_999_999_999

// Limits are call quotas. Nil means that the flag is not set.
type Limits struct {
	PerMinute *Limit `toml:"per_minute"`
	PerDay    *Limit `toml:"per_day"`
}

// A Limit is a maximum number of calls, or no maximum.
type Limit struct {
	Calls     int64
	Unlimited bool
	IsDefault bool // the account's own limit is to be removed
}

// UnmarshalText parses a whole number or "unlimited".
func (l *Limit) UnmarshalText(text []byte) error {
	limit, err := parseLimit(string(text))
	if err == nil {
		*l = *limit
	}
	return err
}

func (l *Limits) defaultFlags() []cli.Flag {
	return []cli.Flag{
		parseInto(&l.PerMinute, parseLimit, &cli.StringFlag{Name: "default-per-minute", Category: accountCategory,
			Value: strconv.Itoa(DefaultCallsPerMinute),
			Usage: "`N` calls a minute, or unlimited, for accounts with no limit of their own."}),
		parseInto(&l.PerDay, parseLimit, &cli.StringFlag{Name: "default-per-day", Category: accountCategory,
			Value: strconv.Itoa(DefaultCallsPerDay),
			Usage: "`N` calls a UTC day, or unlimited, for accounts with no limit of their own."}),
	}
}

func (l *Limits) accountFlags() []cli.Flag {
	return []cli.Flag{
		parseInto(&l.PerMinute, parseAccountLimit, &cli.StringFlag{Name: "per-minute", Category: accountCategory,
			Usage: "`N` calls a minute, unlimited or default, for the account that a key or invite command names."}),
		parseInto(&l.PerDay, parseAccountLimit, &cli.StringFlag{Name: "per-day", Category: accountCategory,
			Usage: "`N` calls a UTC day, unlimited or default, for that account."}),
	}
}

func parseAccountLimit(text string) (*Limit, error) {
	if text == DefaultValue {
		return &Limit{IsDefault: true}, nil
	}
	return parseLimit(text)
}

func parseLimit(text string) (*Limit, error) {
	if text == "unlimited" {
		return &Limit{Unlimited: true}, nil
	}
	calls, err := strconv.ParseInt(text, 10, 64)
	if err != nil || calls < 0 || calls > maxCalls {
		return nil, fmt.Errorf(`%q is not a limit; try a whole number of up to 15 digits, or "unlimited"`, text)
	}
	return &Limit{Calls: calls}, nil
}
