package config

import (
	"reflect"
	"strings"
	"testing"
)

func TestParseRedirectSchemes(t *testing.T) {
	for texts, expected := range map[string][]string{
		"Cursor://,zed:,com.example.app": {"cursor", "zed", "com.example.app"},
		"none":                           {},
		"cursor,javascript":              nil,
		"http":                           nil,
		"cursor://host/callback":         nil,
		"*":                              nil,
	} {
		actual, err := parseRedirectSchemes(strings.Split(texts, ","))
		if !reflect.DeepEqual(actual, expected) || (err != nil) != (expected == nil) {
			t.Errorf("parseRedirectSchemes(%q) = %#v, %v; expected %#v", texts, actual, err, expected)
		}
	}
}
