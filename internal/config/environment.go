package config

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// bindEnvironment concatenates groups, and makes each flag readable from its
// NAMEBETA_ environment variable.
func bindEnvironment(groups ...[]cli.Flag) []cli.Flag {
	flags := slices.Concat(groups...)
	for _, flag := range flags {
		key := "NAMEBETA_" + strings.ToUpper(strings.ReplaceAll(flag.Names()[0], "-", "_"))
		sources := cli.NewValueSourceChain(environmentVariable(key))
		switch f := flag.(type) {
		case *cli.StringFlag:
			f.Sources = sources
		case *cli.StringSliceFlag:
			f.Sources, f.Config.TrimSpace = sources, true
		case *cli.BoolFlag:
			f.Sources = sources
		case *cli.DurationFlag:
			f.Sources = sources
		case *cli.TextFlag:
			f.Sources = sources
		default:
			panic(fmt.Sprintf("config: bindEnvironment does not support %T", flag))
		}
	}
	return flags
}

// An environmentVariable is a [cli.ValueSource] that is unset when blank, because
// Compose and Claude Desktop pass omitted variables as empty strings. It trims
// whitespace, because a secrets file often ends in a newline.
type environmentVariable string

func (v environmentVariable) Lookup() (string, bool) {
	value := strings.TrimSpace(os.Getenv(string(v)))
	return value, value != ""
}

func (v environmentVariable) IsFromEnv() bool  { return true }
func (v environmentVariable) Key() string      { return string(v) }
func (v environmentVariable) String() string   { return string(v) }
func (v environmentVariable) GoString() string { return string(v) }
