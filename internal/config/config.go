// Package config defines every setting once, as a flag, a NAMEBETA_ environment
// variable and a row of docs/settings.md, and parses it into a typed value. No
// other package reads the environment.
//
// Each topic has a file with its struct, defaults and flags. This file assigns
// the topics to commands.
package config

import (
	"log/slog"

	"github.com/urfave/cli/v3"
)

// Program is the name of the binary and of its directories.
const Program = "namebeta-mcp"

// Config holds the parsed settings. A command populates the fields whose flags it accepts.
type Config struct {
	Storage Storage
	Lookups Lookups
	Prices  Prices
	Zones   Zones
	Address Address
	Server  Server
	OAuth   OAuth
	Site    Site
	Plans   Plans

	// DefaultLimits apply to accounts that have none of their own.
	DefaultLimits Limits

	// AccountLimits are the limits that a key command assigns to one account.
	AccountLimits Limits

	LogLevel slog.Level
}

// Flag categories shared by several topics.
const (
	endpointCategory = "Endpoint"
	accountCategory  = "Accounts and sign-in"
	storageCategory  = "Storage and logs"
)

// ToolFlags returns the flags of every command that runs a tool.
func (c *Config) ToolFlags() []cli.Flag {
	return bindEnvironment(
		c.Lookups.flags(),
		c.Prices.flags(),
		c.Zones.directoryFlags(),
		c.Storage.dataFlags(),
		c.logFlags(),
	)
}

// StoreFlags returns the flags of commands that open the store.
func (c *Config) StoreFlags() []cli.Flag {
	return bindEnvironment(c.Storage.dataFlags(), c.Storage.redisFlags())
}

// AccountFlags returns the flags of commands that set an account's limits.
func (c *Config) AccountFlags() []cli.Flag {
	return bindEnvironment(c.AccountLimits.accountFlags(), c.Plans.flags(), c.StoreFlags())
}

// InviteFlags returns the flags of the command that prints a link to the server.
func (c *Config) InviteFlags() []cli.Flag {
	return bindEnvironment([]cli.Flag{c.Address.newPublicURLFlag()}, c.AccountFlags())
}

// DoctorFlags returns the flags of every dependency that doctor checks.
func (c *Config) DoctorFlags() []cli.Flag {
	return bindEnvironment(c.ToolFlags(), c.Storage.redisFlags())
}

// ServeFlags returns the flags of the hosted endpoint.
func (c *Config) ServeFlags() []cli.Flag {
	return bindEnvironment(
		c.Address.flags(),
		c.Server.flags(),
		c.DefaultLimits.defaultFlags(),
		c.Plans.flags(),
		c.OAuth.flags(),
		c.OAuth.Login.flags(),
		c.Site.flags(),
		c.Zones.syncFlags(),
		c.DoctorFlags(),
	)
}

// SandboxFlags returns the flags of the sandbox.
func (c *Config) SandboxFlags() []cli.Flag {
	return bindEnvironment(c.Address.flags(), c.logFlags())
}

func (c *Config) logFlags() []cli.Flag {
	return []cli.Flag{&cli.TextFlag{Name: "log-level", Value: &c.LogLevel, Category: storageCategory, DefaultText: "info",
		Usage: "Minimum `LEVEL` to log: debug, info, warn or error."}}
}
