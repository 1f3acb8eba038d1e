package main

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

// fetchAuthorizationCode replaces the browser: the sandbox approves each request with a redirect.
func fetchAuthorizationCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, args.URL, nil)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	redirectURL, err := resp.Location()
	if err != nil {
		return nil, err
	}
	query := redirectURL.Query()
	return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
}

const maxRetries = 3

// retryAfterTransport retries a request whose response has Retry-After, which the SDK leaves to
// the application.
type retryAfterTransport struct{}

func (retryAfterTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	for retryCount := 0; ; retryCount++ {
		resp, err := http.DefaultTransport.RoundTrip(req)
		if err != nil {
			return nil, err
		}
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After")) // zero if the header is absent
		if seconds <= 0 || retryCount == maxRetries || req.GetBody == nil {
			return resp, nil
		}
		resp.Body.Close()
		select {
		case <-time.After(time.Duration(seconds) * time.Second):
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
		req = req.Clone(req.Context())
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
}
