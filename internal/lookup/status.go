package lookup

import (
	"slices"
	"strings"
)

// StatusReserved is the status description of a name that its registry has reserved.
const StatusReserved = "reserved by the registry"

const (
	statusActive         = "active"
	statusRegistered     = "registered"
	statusNotDelegated   = "not delegated"
	statusExpired        = "expired"
	statusGrace          = "in the grace period after expiry"
	statusLocked         = "locked"
	statusHold           = "on hold"
	statusClientHold     = "put on hold by the registrar"
	statusServerHold     = "put on hold by the registry"
	statusRedemption     = "in redemption: only the last holder can restore it"
	statusRestoring      = "being restored"
	statusPendingDelete  = "about to be deleted"
	statusReleaseProcess = "in the registry's release process"
)

// statusDescriptions is keyed by the [NormalizeKey] form of a status, which is the same for
// EPP (RFC 5731, RFC 3915) and RDAP (RFC 8056). The other keys are registry-specific.
var statusDescriptions = map[string]string{
	"ok": statusActive, "active": statusActive, "actif": statusActive, "activo": statusActive, "activé": statusActive,
	"live": statusActive, "connect": statusActive, "connected": statusActive, "delegated": statusActive,
	"published": statusActive, "paidandinzone": statusActive, "domok": statusActive, "transferallowed": statusActive,

	"registered": statusRegistered, "enregistré": statusRegistered, "taken": statusRegistered, "busy": statusRegistered,
	"granted": statusRegistered, "notavailable": statusRegistered, "domainisregistered": statusRegistered,

	"inactive": statusNotDelegated, "notdelegated": statusNotDelegated, "failed": statusNotDelegated, "thedomainisntgeneratedinthezone": statusNotDelegated,
	"expired": statusExpired, "domexp": statusExpired, "renewalrequired": statusExpired, "graceperiod": statusExpired,
	"locked": statusLocked, "registrylock": statusLocked, "registrarlock": statusLocked, "frozen": statusLocked,

	"hold": statusHold, "onhold": statusHold, "suspended": statusHold, "suspendido": statusHold, "blocked": statusHold,
	"deactivated": statusHold, "administrativelyblocked": statusHold, "domheld": statusHold,
	"outofservice": statusHold, "thisregistrationhasbeensuspended": statusHold,
	"clienthold": statusClientHold, "registrarhold": statusClientHold,
	"serverhold": statusServerHold, "registryhold": statusServerHold,

	"redemptionperiod": statusRedemption, "redemption": statusRedemption, "quarantine": statusRedemption,
	"inquarantine": statusRedemption, "pendingrelease": statusRedemption, "pendingdeleterestorable": statusRedemption,
	"pendingrestore": statusRestoring,
	"pendingdelete":  statusPendingDelete, "tobereleased": statusPendingDelete, "tobedeleted": statusPendingDelete,
	"deleted": statusPendingDelete, "deletecandidate": statusPendingDelete, "pendingdeletescheduledforrelease": statusPendingDelete,
	"releaseprocesswaiting": statusReleaseProcess, "releaseprocessrunning": statusReleaseProcess, "releaseprocessinprogress": statusReleaseProcess,
	"competitivereleaseprocessrunning": statusReleaseProcess, "competitivereleaseprocessclosed": statusReleaseProcess,

	"reserved": StatusReserved, "notopen": StatusReserved, "notopened": StatusReserved,

	"pendingcreate": "being registered", "applicationpending": "being registered",
	"pendingrenew": "being renewed", "pendingupdate": "being updated",
	"pendingtransfer": "being transferred", "intransfer": "being transferred",
	"addperiod": "newly registered", "renewperiod": "recently renewed", "transferperiod": "recently transferred",
	"autorenewperiod": statusGrace, "autorenewgraceperiod": statusGrace, "autorenewgrace": statusGrace,

	"clienttransferprohibited": "transfer locked by the registrar", "servertransferprohibited": "transfer locked by the registry",
	"clientupdateprohibited": "changes locked by the registrar", "serverupdateprohibited": "changes locked by the registry",
	"clientdeleteprohibited": "deletion locked by the registrar", "serverdeleteprohibited": "deletion locked by the registry",
	"clientrenewprohibited": "renewal locked by the registrar", "serverrenewprohibited": "renewal locked by the registry",
	"transferprohibited": "transfer locked", "transferlocked": "transfer locked", "sponsoringregistrarchangeforbidden": "transfer locked",
	"updateprohibited": "changes locked", "updateforbidden": "changes locked", "clientupdtlock": "changes locked by the registrar",
	"deleteprohibited": "deletion locked", "deletionforbidden": "deletion locked", "renewprohibited": "renewal locked",
}

// AddStatuses adds the description of each status listed in text, and updates r.Phase. It
// ignores unknown statuses, and reports whether any was known.
func (r *Record) AddStatuses(text string) bool {
	text, _, _ = strings.Cut(text, "http")
	text, _, _ = strings.Cut(text, "(")
	anyKnown := false
	addStatus := func(status string) bool {
		description, ok := statusDescriptions[NormalizeKey(status)]
		if ok && !slices.Contains(r.Statuses, description) {
			r.Statuses = append(r.Statuses, description)
		}
		anyKnown = anyKnown || ok
		return ok
	}
	for status := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == ',' || c == '/' }) {
		if addStatus(status) {
			continue
		}
		// Codes may be listed with spaces, or be followed by an explanation.
		for word := range strings.FieldsSeq(status) {
			if !addStatus(word) {
				break
			}
		}
	}
	r.Phase = derivePhase(r.Statuses)
	return anyKnown
}

func derivePhase(statuses []string) Phase {
	hasStatus := func(status string) bool { return slices.Contains(statuses, status) }
	switch {
	// A name in redemption is "pending delete" as well (RFC 3915, section 2).
	case hasStatus(statusRedemption), hasStatus(statusRestoring):
		return Redemption
	case hasStatus(statusPendingDelete), hasStatus(statusReleaseProcess):
		return PendingDelete
	case hasStatus(statusHold), hasStatus(statusClientHold), hasStatus(statusServerHold):
		return Hold
	}
	return ""
}
