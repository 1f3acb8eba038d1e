package config

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/net/idna"
)

const zoneCategory = "Zone index"

var tldPattern = regexp.MustCompile(`^[a-z][a-z0-9-]+$`)

// Zones configures the zone index.
type Zones struct {
	// Directory holds the indexes. Empty means "zones" in the data directory.
	Directory string

	// TLDs are the zones to download. Empty means all that are accessible.
	TLDs                   []string
	CZDSUser, CZDSPassword string
}

// IsSyncEnabled reports whether the server is configured to download zones.
func (z Zones) IsSyncEnabled() bool {
	return len(z.TLDs) > 0 || z.CZDSUser != "" || z.CZDSPassword != ""
}

// ZoneDir returns the directory of the zone indexes, or "" if it cannot be determined.
func (c *Config) ZoneDir() string {
	if c.Zones.Directory != "" {
		return c.Zones.Directory
	}
	if c.Storage.Data != "" {
		return filepath.Join(c.Storage.Data, "zones")
	}
	if cacheDir := c.Storage.CacheDir(); cacheDir != "" {
		return filepath.Join(cacheDir, "zones")
	}
	return ""
}

// ZoneFlags returns the flags of commands that manage the zone index.
func (c *Config) ZoneFlags() []cli.Flag {
	return bindEnvironment(c.Zones.directoryFlags(), c.Storage.dataFlags())
}

// ZoneSyncFlags returns the flags of the command that downloads zones.
func (c *Config) ZoneSyncFlags() []cli.Flag {
	return bindEnvironment(c.Zones.syncFlags("tlds"), c.ZoneFlags())
}

func (z *Zones) directoryFlags() []cli.Flag {
	return []cli.Flag{&cli.StringFlag{Name: "zone-dir", Destination: &z.Directory, Category: zoneCategory, TakesFile: true,
		DefaultText: "zones, under --data or the user's cache directory",
		Usage:       "`DIR` of the zone indexes. It may be read-only unless this process downloads zones."}}
}

func (z *Zones) syncFlags(tldAliases ...string) []cli.Flag {
	return []cli.Flag{
		parseEachInto(&z.TLDs, parseTLD, &cli.StringSliceFlag{Name: "zone-tlds", Aliases: tldAliases, Category: zoneCategory,
			Usage: "`TLDS` whose zones to download. Without a CZDS account: se, nu or ee."}),
		&cli.StringFlag{Name: "czds-user", Destination: &z.CZDSUser, Category: zoneCategory,
			Usage: "`USER` of an ICANN CZDS account. Without --zone-tlds, every zone that it may access is downloaded, and se, nu and ee."},
		&cli.StringFlag{Name: "czds-password", Destination: &z.CZDSPassword, Category: zoneCategory,
			Usage: "The CZDS account's `PASSWORD`."},
	}
}

// parseTLD returns the ASCII form of a TLD such as ".COM" or "中国".
func parseTLD(text string) (string, error) {
	tld, err := idna.Lookup.ToASCII(strings.Trim(text, ". "))
	if err != nil || !tldPattern.MatchString(tld) {
		return "", fmt.Errorf("%q is not a TLD; try com,net", text)
	}
	return tld, nil
}
