package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// RegistrarCheckFlags maps each registrar that has a batch call to the flags that configure it.
var RegistrarCheckFlags = map[string]string{
	"namecom":   "--namecom-user and --namecom-token",
	"vercel":    "--vercel",
	"namecheap": "--namecheap-user, --namecheap-key and --namecheap-ip",
	"spaceship": "--spaceship-key and --spaceship-secret",
	"godaddy":   "--godaddy-token",
}

// newRegistrarCheckFlag returns the flag that sets *ids.
func newRegistrarCheckFlag(ids *[]string, category string) cli.Flag {
	return parseEachInto(ids, parseRegistrarID, &cli.StringSliceFlag{Name: "registrar-check", Category: category,
		Usage: "`REGISTRARS` to ask, in order, about names that DNS does not find: namecom, vercel, namecheap, spaceship or godaddy. They receive those names."})
}

// parseRegistrarID ignores case, surrounding spaces and the dot of "Name.com".
func parseRegistrarID(text string) (string, error) {
	id := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), ".", "")
	if _, ok := RegistrarCheckFlags[id]; !ok {
		return "", fmt.Errorf("%q is not one of %s", text, strings.Join(slices.Sorted(maps.Keys(RegistrarCheckFlags)), ", "))
	}
	return id, nil
}
