package account

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/quota"
)

var overviewPage = newPage[overview]("overview.html")

// overview holds the fields that overview.html reads by name.
type overview struct {
	Session     sessionRecord
	Account     auth.Account
	Plan        string
	Usage       usageView
	Keys        []auth.Key
	Connections []authserver.Connection
	MCPURL      string
	Notice      string
	NewKey      string // the secret of a key that was just created
}

// LapsesAt returns when a provider user's keys and connections stop working.
func (o overview) LapsesAt() time.Time { return o.Account.LastSignIn.Add(auth.SignInValidity) }

func (s *server) serveOverview(w http.ResponseWriter, r *http.Request) error {
	session, err := s.getSession(r)
	if errors.Is(err, errNoSession) {
		s.writeSignInPage(w, r)
		return nil
	}
	if err != nil {
		return err
	}
	data, err := s.loadOverview(r.Context(), session)
	if err != nil {
		return err
	}
	data.Notice = notices[r.FormValue("notice")]
	if secret := s.newKeyCookie.Get(r); secret != "" {
		s.newKeyCookie.Delete(w)
		if key, err := s.keys.Identify(r.Context(), secret); err == nil && key.Account == session.Account {
			data.NewKey = secret
		}
	}
	overviewPage.Write(w, r, http.StatusOK, "Your account", data)
	return nil
}

func (s *server) loadOverview(ctx context.Context, session sessionRecord) (overview, error) {
	data, name := overview{Session: session, MCPURL: s.mcpURL()}, session.Account
	var assignment quota.Assignment
	var report quota.Report
	var reads errgroup.Group
	reads.Go(func() (err error) { data.Account, err = s.Accounts.Get(ctx, name); return err })
	reads.Go(func() (err error) { data.Keys, err = s.listKeys(ctx, name); return err })
	reads.Go(func() (err error) { data.Connections, err = s.connections.List(ctx, name); return err })
	reads.Go(func() (err error) { assignment, err = quota.GetAssignment(ctx, s.Records, name); return err })
	reads.Go(func() (err error) { report, err = s.History.GetReport(ctx, name); return err })
	if err := reads.Wait(); err != nil {
		return overview{}, err
	}
	plan, limits := s.Plans.ResolveLimits(assignment, s.DefaultLimits)
	data.Plan, data.Usage = plan, newUsageView(report, limits)
	// A connection ends with the key that approved it.
	data.Connections = slices.DeleteFunc(data.Connections, func(c authserver.Connection) bool {
		return c.KeyID != "" && !slices.ContainsFunc(data.Keys, func(key auth.Key) bool { return key.ID == c.KeyID })
	})
	return data, nil
}
