package tld

import (
	"encoding/json/v2"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// ParseList reads IANA's tlds-alpha-by-domain.txt and returns the TLDs in lower case.
func ParseList(text []byte) ([]string, error) {
	var tlds []string
	for line := range strings.Lines(string(text)) {
		line = strings.ToLower(strings.TrimSpace(line))
		if line == "" || line[0] == '#' {
			continue
		}
		if !isASCIISuffix(line) || isMultiLabel(line) {
			return nil, fmt.Errorf("parse the TLD list: %.40q is not a TLD", line)
		}
		tlds = append(tlds, line)
	}
	return tlds, nil
}

// ParseBootstrap parses IANA's RDAP bootstrap file (RFC 9224) and returns the base URL of each
// TLD, preferring https.
func ParseBootstrap(text []byte) (map[string]string, error) {
	var file struct {
		Services [][2][]string `json:"services"` // pairs of TLDs and URLs
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("parse the RDAP bootstrap: %w", err)
	}
	baseURLs := map[string]string{}
	for _, service := range file.Services {
		tlds, urls := service[0], service[1]
		if len(urls) == 0 {
			continue
		}
		httpsIndex := slices.IndexFunc(urls, func(u string) bool { return strings.HasPrefix(u, "https:") })
		baseURL, err := parseBaseURL(urls[max(httpsIndex, 0)])
		if err != nil {
			return nil, fmt.Errorf("parse the RDAP bootstrap: %w", err)
		}
		for _, tld := range tlds {
			baseURLs[strings.ToLower(tld)] = baseURL
		}
	}
	return baseURLs, nil
}

// parseBaseURL validates an RDAP base URL and returns it with a trailing slash.
func parseBaseURL(s string) (string, error) {
	u, err := url.Parse(s)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || strings.ContainsAny(s, "?#") {
		return "", fmt.Errorf("%.80q is not an RDAP base URL", s)
	}
	return strings.TrimSuffix(s, "/") + "/", nil
}

// isASCIISuffix reports whether s consists of non-empty lower-case ASCII labels.
func isASCIISuffix(s string) bool {
	return !slices.Contains(strings.Split(s, "."), "") &&
		strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789-.") == ""
}
