package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/httpx"
)

// MCPPath is the path of the MCP endpoint under the public URL.
const MCPPath = "/mcp"

// Address configures where a server listens and how clients reach it.
type Address struct {
	Listen HostPort

	// PublicURL is a normalized origin. Nil means the listening address.
	PublicURL *url.URL

	AllowOrigins []string
	AllowHosts   []string
}

// A HostPort is a TCP listening address. An empty Host means every interface,
// and a zero Port any unused port.
type HostPort struct {
	Host string
	Port uint16
}

// String returns the address in the format of [net.Listen].
func (h HostPort) String() string { return net.JoinHostPort(h.Host, strconv.Itoa(int(h.Port))) }

func (a *Address) flags() []cli.Flag {
	return []cli.Flag{
		parseInto(&a.Listen, parseHostPort, &cli.StringFlag{Name: "listen", Category: endpointCategory, Value: "127.0.0.1:8080",
			Usage: "`ADDRESS` to listen on."}),
		a.newPublicURLFlag(),
		parseEachInto(&a.AllowOrigins, parseAllowedOrigin, &cli.StringSliceFlag{Name: "allow-origin", Category: endpointCategory,
			Usage: "Another `ORIGIN` whose pages may call the endpoint from a browser, in addition to claude.ai and chatgpt.com."}),
		parseEachInto(&a.AllowHosts, parseAllowedHost, &cli.StringSliceFlag{Name: "allow-host", Category: endpointCategory,
			Usage: "Another `HOST` name to accept, in addition to the public URL's and loopback."}),
	}
}

func (a *Address) newPublicURLFlag() cli.Flag {
	return parseInto(&a.PublicURL, parsePublicURL, &cli.StringFlag{Name: "public-url", Category: endpointCategory, DefaultText: "the listening address",
		Usage: "`URL` at which clients reach the server. It must be https unless it is loopback."})
}

func parseHostPort(text string) (HostPort, error) {
	host, portText, splitErr := net.SplitHostPort(text)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if splitErr != nil || portErr != nil {
		return HostPort{}, fmt.Errorf("%q is not host:port; try 127.0.0.1:8080", text)
	}
	return HostPort{Host: host, Port: uint16(port)}, nil
}

// parsePublicURL accepts an origin or the endpoint's full URL. It returns the
// normalized origin, because clients compare theirs with the OAuth metadata.
func parsePublicURL(text string) (*url.URL, error) {
	u, ok := httpx.ParseOrigin(strings.TrimSuffix(strings.TrimRight(text, "/"), MCPPath))
	if !ok || u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("the URL must be a scheme and an ASCII host with no path, such as https://domains.example.com")
	}
	return u, nil
}

// parseAllowedOrigin rejects a value that no Origin header could match.
func parseAllowedOrigin(text string) (string, error) {
	if _, ok := httpx.ParseOrigin(strings.TrimSuffix(text, "/")); !ok && text != "*" {
		return "", fmt.Errorf("%q is not an origin; try https://app.example.com, or * for all", text)
	}
	return text, nil
}

// parseAllowedHost rejects a value that no Host header could match.
func parseAllowedHost(text string) (string, error) {
	if _, ok := httpx.ParseOrigin("https://" + text); !ok {
		return "", fmt.Errorf("%q is not a host name; try domains.example.com", text)
	}
	return text, nil
}
