package config

import (
	"fmt"
	"net/mail"
	"net/url"
	"strings"

	"github.com/urfave/cli/v3"
)

// Site describes the hosted service on its pages. An empty URL means no link.
type Site struct {
	Name                             string
	ContactURL, TermsURL, PrivacyURL string
}

func (s *Site) flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "service-name", Destination: &s.Name, Category: endpointCategory, DefaultText: Program,
			Usage: "The service's `NAME` on its pages."},
		parseInto(&s.ContactURL, parseContact, &cli.StringFlag{Name: "contact", Category: endpointCategory,
			Usage: "The operator's e-mail `ADDRESS` or URL, linked from every page."}),
		parseInto(&s.TermsURL, parseLink, &cli.StringFlag{Name: "terms-url", Category: endpointCategory,
			Usage: "`URL` of the terms of service, linked from every page."}),
		parseInto(&s.PrivacyURL, parseLink, &cli.StringFlag{Name: "privacy-url", Category: endpointCategory,
			Usage: "`URL` of the privacy policy, linked from every page."}),
	}
}

func parseContact(text string) (string, error) {
	if address, err := mail.ParseAddress(strings.TrimPrefix(text, "mailto:")); err == nil {
		return "mailto:" + address.Address, nil
	}
	if _, err := parseLink(text); err != nil {
		return "", fmt.Errorf("%q is neither an e-mail address nor an http or https URL", text)
	}
	return text, nil
}

func parseLink(text string) (string, error) {
	if u, err := url.Parse(text); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return "", fmt.Errorf("%q is not an http or https URL", text)
	}
	return text, nil
}
