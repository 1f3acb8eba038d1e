package simulator

import (
	"fmt"
	"net/http"
	"strings"
)

const rdapDomain = `{
  "rdapConformance": ["rdap_level_0"],
  "objectClassName": "domain",
  "ldhName": %q,
  "status": [%q],
  "events": [
    {"eventAction": "registration", "eventDate": "` + Created + `"},
    {"eventAction": "expiration", "eventDate": "` + Expires + `"}
  ],
  "entities": [{
    "objectClassName": "entity",
    "roles": ["registrar"],
    "vcardArray": ["vcard", [["version", {}, "text", "4.0"], ["fn", {}, "text", "` + Registrar + `"]]]
  }],
  "nameservers": [
    {"objectClassName": "nameserver", "ldhName": %q},
    {"objectClassName": "nameserver", "ldhName": %q}
  ],
  "secureDNS": {"delegationSigned": false}
}`

const rdapNotFound = `{"rdapConformance": ["rdap_level_0"], "errorCode": 404, "title": "Not Found", "description": [%q]}`

func (s *Server) serveRDAP(w http.ResponseWriter, r *http.Request) {
	name := normalizeHost(r.PathValue("name"))
	p := httpResponse{status: http.StatusNotFound, contentType: "application/rdap+json"}
	registered := func(status string) {
		p.status, p.body = http.StatusOK, fmt.Appendf(nil, rdapDomain, strings.ToUpper(name), status, nameServers[0], nameServers[1])
	}
	switch prefix, _ := matchPrefix(name); prefix {
	case Taken:
		registered("client transfer prohibited")
	case Held:
		registered("server hold")
	case Reserved:
		p.body = fmt.Appendf(nil, rdapNotFound, "This name is reserved by the registry.")
	default:
		p.body = fmt.Appendf(nil, rdapNotFound, "The requested domain was not found.")
	}
	s.writeResponse(w, r, Query{RDAP, name}, p)
}
