// Package servercard publishes the MCP Server Card (SEP-2127), which describes the endpoint to a
// client that has not connected, and the AI Catalog through which clients find the card.
package servercard

import (
	"bytes"
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	serverName = "namebeta-mcp"

	cardSuffix    = "/server-card"
	cardMediaType = "application/mcp-server-card+json"

	catalogPath      = "/.well-known/ai-catalog.json"
	catalogMediaType = "application/ai-catalog+json"
)

type card struct {
	Schema      string   `json:"$schema"`
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Description string   `json:"description"`
	WebsiteURL  string   `json:"websiteUrl"`
	Remotes     []remote `json:"remotes"`
}

type remote struct {
	Type             string   `json:"type"`
	URL              string   `json:"url"`
	ProtocolVersions []string `json:"supportedProtocolVersions"`
}

type catalog struct {
	SpecVersion string         `json:"specVersion"`
	Entries     []catalogEntry `json:"entries"`
}

type catalogEntry struct {
	Identifier string `json:"identifier"`
	Type       string `json:"type"`
	URL        string `json:"url"`
}

// Mount serves both documents on mux, for the MCP endpoint at the public URL endpoint.
func Mount(mux *http.ServeMux, endpoint *url.URL, version string) {
	publisher, namespace := deriveNamespace(endpoint.Hostname())
	mux.Handle(endpoint.Path+cardSuffix, newDocumentHandler(cardMediaType, card{
		Schema:      "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json",
		Name:        namespace + "/" + serverName,
		Version:     version,
		Description: "Tells whether a domain is available, and where it costs least.",
		WebsiteURL:  endpoint.Scheme + "://" + endpoint.Host,
		Remotes:     []remote{{"streamable-http", endpoint.String(), mcp.SupportedProtocolVersions()}},
	}))
	mux.Handle(catalogPath, newDocumentHandler(catalogMediaType, catalog{
		SpecVersion: "1.0",
		Entries:     []catalogEntry{{"urn:air:" + publisher + ":mcp:" + serverName, cardMediaType, endpoint.String() + cardSuffix}},
	}))
}

// deriveNamespace returns hostname in the characters that identifiers allow, and its reverse-DNS
// form. An IP address is not reversed.
func deriveNamespace(hostname string) (publisher, namespace string) {
	publisher = strings.NewReplacer(":", "-", "_", "-").Replace(hostname)
	labels := strings.Split(publisher, ".")
	if _, err := netip.ParseAddr(hostname); err != nil {
		slices.Reverse(labels)
	}
	return publisher, strings.Join(labels, ".")
}

// newDocumentHandler serves document with the CORS and cache headers that the specification lists.
func newDocumentHandler[T any](mediaType string, document T) http.Handler {
	body, err := json.Marshal(document)
	if err != nil {
		panic(err) // both documents hold only strings
	}
	etag := fmt.Sprintf(`"%x"`, sha256.Sum256(body))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Access-Control-Allow-Origin", "*")
		header.Set("Access-Control-Allow-Methods", http.MethodGet)
		header.Set("Access-Control-Allow-Headers", "Content-Type, If-None-Match")
		header.Set("Access-Control-Expose-Headers", "ETag")
		switch r.Method {
		case http.MethodGet, http.MethodHead:
			header.Set("Content-Type", mediaType)
			header.Set("Cache-Control", "public, max-age=3600")
			header.Set("ETag", etag)
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
		case http.MethodOptions:
			w.WriteHeader(http.StatusNoContent)
		default:
			header.Set("Allow", "GET, HEAD, OPTIONS")
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	})
}
