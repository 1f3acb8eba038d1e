// Package account serves the pages on which people sign in, accept an invitation, see their usage,
// and manage their keys and connected hosts.
package account

import (
	"cmp"
	"embed"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/auth/login"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/web/hoststeps"
	"namebeta-mcp/internal/web/layout"
	"namebeta-mcp/quota"
)

// Paths relative to the public URL.
const (
	Path = "/account"

	// InvitationPath is followed by an invitation's secret.
	InvitationPath = "/invite/"
)

const maxFormBytes = 4 << 10

// requestLimit is per client IP. A whole office may share one address.
var requestLimit = ratelimit.Limit{Interval: 500 * time.Millisecond, Burst: 300}

//go:embed *.html style.css forms.js
var files embed.FS

var messagePage = newPage[message]("message.html")

// Options are the dependencies of the pages. Only those that say so may be zero.
type Options struct {
	PublicURL         *url.URL
	Records, Counters store.Store
	Accounts          *auth.Accounts
	History           *quota.History
	Plans             quota.Plans  // may be zero
	DefaultLimits     quota.Limits // may be zero
	ClientIPs         auth.ClientIPResolver

	// Login and AuthServer are nil if there is no login provider.
	Login      *login.Provider
	AuthServer *authserver.Server

	OnSignIn auth.SignInObserver // may be nil
	Logger   *slog.Logger        // may be nil
}

type server struct {
	Options
	keys           *auth.Keys
	invitations    *auth.Invitations
	connections    authserver.Connections
	sessions       store.Table[sessionRecord]
	sessionCookie  httpx.Cookie
	newKeyCookie   httpx.Cookie
	requestLimiter *auth.IPLimiter
	keyLimiter     *ratelimit.Limiter
	csrfProtection *http.CrossOriginProtection
}

// NewRoutes returns the handlers of the pages, by [http.ServeMux] pattern.
func NewRoutes(options Options) (map[string]http.Handler, error) {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	s := &server{
		Options:        options,
		keys:           auth.NewKeys(options.Records),
		invitations:    auth.NewInvitations(options.Records),
		connections:    authserver.NewConnections(options.Records),
		sessions:       store.NewTable[sessionRecord](options.Records, "session"),
		sessionCookie:  httpx.NewCookie(options.PublicURL, "namebeta-session", sessionTTL),
		newKeyCookie:   httpx.NewCookie(options.PublicURL, "namebeta-new-key", time.Minute),
		requestLimiter: auth.NewIPLimiter(options.Counters, "account", requestLimit),
		keyLimiter:     ratelimit.NewLimiter(options.Counters, "rate:key-create:", ratelimit.BasicEncoding),
		csrfProtection: http.NewCrossOriginProtection(),
	}
	routes := map[string]http.Handler{
		"GET " + Path:                         s.wrapHandler(s.serveOverview),
		"POST " + Path + "/sign-in":           s.wrapHandler(s.signInWithKey),
		"POST " + Path + "/sign-out":          s.wrapAction(s.signOut),
		"POST " + Path + "/keys/create":       s.wrapAction(s.createKey),
		"POST " + Path + "/keys/label":        s.wrapAction(s.labelKey),
		"POST " + Path + "/keys/revoke":       s.wrapAction(s.revokeKey),
		"POST " + Path + "/hosts/disconnect":  s.wrapAction(s.disconnectHost),
		"GET " + InvitationPath + "{secret}":  s.wrapHandler(s.serveInvitation),
		"POST " + InvitationPath + "{secret}": s.wrapHandler(s.acceptInvitation),
	}
	if options.Login != nil {
		routes["POST "+Path+"/login"] = s.wrapHandler(s.startProviderLogin)
		routes["GET "+login.CallbackPath] = s.wrapHandler(s.finishProviderLogin)
	}
	// Origin is otherwise compared with Host, which a proxy may rewrite.
	return routes, s.csrfProtection.AddTrustedOrigin(httpx.FormatOrigin(options.PublicURL))
}

func (s *server) mcpURL() string { return s.PublicURL.String() + config.MCPPath }

// A handlerFunc writes nothing if it returns an error.
type handlerFunc func(http.ResponseWriter, *http.Request) error

// wrapHandler applies the checks that every route needs, and renders the error of handle.
func (s *server) wrapHandler(handle handlerFunc) http.Handler {
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		err := s.checkRequest(w, r)
		if err == nil {
			err = handle(w, r)
		}
		if err != nil {
			s.writeError(w, r, err)
		}
	}), maxFormBytes)
}

func (s *server) checkRequest(w http.ResponseWriter, r *http.Request) error {
	if s.csrfProtection.Check(r) != nil {
		return message{http.StatusForbidden, "Request refused", "The form was sent from another site."}
	}
	if retryAfter := s.requestLimiter.Reserve(r.Context(), s.ClientIPs.GetClientIP(r)); retryAfter > 0 {
		httpx.SetRetryAfter(w.Header(), retryAfter)
		return message{http.StatusTooManyRequests, "Too many requests", "There were too many requests from your address. Try again in a few seconds."}
	}
	if r.ParseForm() != nil {
		return message{http.StatusBadRequest, "Request refused", "The form is malformed or too large."}
	}
	return nil
}

// A message is an error that is shown to the user as a page.
type message struct {
	Status      int
	Title, Text string
}

func (m message) Error() string { return m.Text }

// writeError shows a [message] or a rejection. The cause of any other error goes only to the log.
func (s *server) writeError(w http.ResponseWriter, r *http.Request, err error) {
	m, isMessage := errors.AsType[message](err)
	switch {
	case isMessage:
	case auth.IsTokenRejected(err):
		m = message{http.StatusForbidden, "Cannot sign in", err.Error()}
	default:
		s.Logger.Error("account request", "route", r.Pattern, "err", err)
		m = message{http.StatusServiceUnavailable, "Something failed", "The server's database or the identity provider did not respond as expected. Try again shortly."}
	}
	messagePage.Write(w, r, m.Status, m.Title, m)
}

// redirectToOverview applies Post/Redirect/Get. notice is a key of [notices], or "".
func redirectToOverview(w http.ResponseWriter, r *http.Request, notice string) {
	location := Path
	if notice != "" {
		location += "?notice=" + notice
	}
	http.Redirect(w, r, location, http.StatusSeeOther)
}

func newPage[T any](name string) layout.Page[T] {
	readFile := func(name string) string {
		content, err := files.ReadFile(name)
		if err != nil {
			panic(err)
		}
		return string(content)
	}
	return layout.NewWithAssets[T](readFile(name)+hoststeps.Template, layout.Assets{
		Style:  hoststeps.Assets.Style + readFile("style.css"),
		Script: hoststeps.Assets.Script + readFile("forms.js"),
	})
}
