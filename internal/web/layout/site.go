package layout

import (
	"cmp"
	"context"
	"net/http"

	"namebeta-mcp/internal/config"
)

// Site names the service in each page's header, and gives the links of its footer.
type Site = config.Site

type siteKey struct{}

// WithSite makes the pages that next writes show site.
func WithSite(site Site, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), siteKey{}, site)))
	})
}

func getSite(ctx context.Context) Site {
	site, _ := ctx.Value(siteKey{}).(Site)
	site.Name = cmp.Or(site.Name, config.Program)
	return site
}
