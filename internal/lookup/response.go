// Package lookup defines the responses and errors of upstream queries about a name, and
// classifies the free text in them. Each subpackage implements one protocol or transport.
package lookup

import "time"

// A Protocol identifies the source of a result.
type Protocol string

// The lookup protocols.
const (
	DNS   Protocol = "dns"
	RDAP  Protocol = "rdap"
	WHOIS Protocol = "whois"
)

// A RegistrationState is a registry's definitive statement about a name. An inconclusive
// response is an [Error], and has the zero RegistrationState.
type RegistrationState int

// The registration states.
const (
	Registered RegistrationState = iota + 1 // in the registry's database, in any phase
	Reserved                                // reserved, blocked or prohibited
	NotFound                                // not in the registry's database
)

func (s RegistrationState) String() string {
	return [...]string{"none", "registered", "reserved", "not found"}[s]
}

// A Phase is a lifecycle stage in which a registered name may be absent from its zone.
type Phase string

// The phases. An ordinary registration has none.
const (
	Hold          Phase = "hold"
	Redemption    Phase = "redemption"
	PendingDelete Phase = "pending_delete"
)

// A Response is one registry's parsed response for one name.
type Response struct {
	State  RegistrationState
	Record Record // set for a registered name
}

// A Record holds the non-personal data of a registration. Fields that the
// registry omitted are zero.
//
// The JSON names are part of the storage format: cached results embed a Record.
type Record struct {
	Registrar   string      `json:"Registrar"`
	Created     time.Time   `json:"Created"`
	Expires     time.Time   `json:"Expires"`
	Updated     time.Time   `json:"Updated,omitzero"`
	Released    time.Time   `json:"Released,omitzero"` // when the registry says that it releases the name, unless renewed
	Statuses    []string    `json:"Statuses"`          // from a fixed vocabulary, never the registry's own text
	NameServers []string    `json:"NameServers"`
	DNSSEC      *bool       `json:"DNSSEC"`
	Phase       Phase       `json:"Phase"`
	DropWindow  *DropWindow `json:"DropWindow,omitzero"` // estimated by the checker, not by a parser
}
